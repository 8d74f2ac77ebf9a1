core_sources += files(
  'language.cpp',
  'token.cpp',
)
