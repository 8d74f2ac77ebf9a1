core_sources += files(
  'analysis.cpp',
  'code_module.cpp',
  'compile.cpp',
  'include_search.cpp',
  'options.cpp',
  'reflection.cpp',
  'result_cache.cpp',
  'specialization_values.cpp',
)

# These are in libtepui.so, not in the core.
c_api_sources = files(
  'c_api.cpp',
  'c_options.cpp',
)
c_api_exports = meson.current_source_dir() / 'exports.map'
