egl_front_end = static_library(
  'egl',
  'configs.cpp',
  'contexts.cpp',
  'displays.cpp',
  'surfaces.cpp',
  'sync.cpp',
  'vendor.cpp',
  dependencies: gl_vendor_dependencies,
  gnu_symbol_visibility: 'hidden',
)

egl_manifest = files('manifest.json')
install_data(
  egl_manifest,
  rename: '60_tepui.json',
  install_dir: get_option('datadir') / 'glvnd/egl_vendor.d',
)
