test_sources += files('text_test.cpp')
