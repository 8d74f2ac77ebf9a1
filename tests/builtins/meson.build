test_sources += files('builtins_test.cpp')
test_dependencies += dependency('SPIRV-Tools')
