core_sources += files(
  'compact.cpp',
  'specialize.cpp',
)
