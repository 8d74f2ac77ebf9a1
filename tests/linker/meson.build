test_sources += files('linker_test.cpp')
