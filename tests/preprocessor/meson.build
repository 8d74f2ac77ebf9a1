test_sources += files(
  'preprocessor_test.cpp',
)
