test_sources += files('lowering_test.cpp')
