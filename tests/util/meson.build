test_sources += files(
  'diagnostics_test.cpp',
)
