# Apart from the devices' library, so that only the front ends that show pictures load xcb.
x11_dependencies = [gallium_dependencies, dependency('xcb')]
x11_winsys = declare_dependency(
  link_with: static_library(
    'x11-winsys',
    'window.cpp',
    dependencies: x11_dependencies,
    gnu_symbol_visibility: 'hidden',
  ),
  dependencies: x11_dependencies,
)
