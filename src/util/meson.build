core_sources += files(
  'arena.cpp',
  'diagnostics.cpp',
  'named_enum.cpp',
  'source_map.cpp',
)
