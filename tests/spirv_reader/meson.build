test_sources += files(
  'assembly.cpp',
  'random_flow_test.cpp',
  'reader_test.cpp',
)
test_dependencies += dependency('SPIRV-Tools')
