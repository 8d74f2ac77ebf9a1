test_sources += files('interpreter_test.cpp')
