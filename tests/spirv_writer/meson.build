test_sources += files('writer_test.cpp')
test_dependencies += dependency('SPIRV-Tools')
