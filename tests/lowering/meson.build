test_sources += files('geometry_stages_test.cpp', 'lowering_test.cpp')
