test_sources += files('ir_test.cpp')
