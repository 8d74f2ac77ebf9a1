# Each vendor library for libglvnd has all of OpenGL in it, so a process loads only one.
gl_vendor_dependencies = [gallium, x11_winsys, dependency('x11-xcb'), dependency('libglvnd')]
gl_vendor_exports = meson.current_source_dir() / 'exports.map'

subdir('gl')
subdir('egl')
subdir('glx')
