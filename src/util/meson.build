core_sources += files(
  'arena.cpp',
  'diagnostics.cpp',
  'named_enum.cpp',
  'file.cpp',
  'source_map.cpp',
  'thread_pool.cpp',
)
