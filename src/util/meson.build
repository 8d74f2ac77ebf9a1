core_sources += files(
  'arena.cpp',
  'diagnostics.cpp',
  'source_map.cpp',
)
