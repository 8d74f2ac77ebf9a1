test_sources += files(
  'algebra_test.cpp',
  'program_test.cpp',
  'before_after_test.cpp',
)
