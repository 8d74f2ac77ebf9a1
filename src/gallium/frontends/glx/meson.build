glx_front_end = static_library(
  'glx',
  'configs.cpp',
  'contexts.cpp',
  'vendor.cpp',
  dependencies: gl_vendor_dependencies,
  gnu_symbol_visibility: 'hidden',
)
