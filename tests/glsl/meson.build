test_sources += files('diagnostics_test.cpp', 'execution_test.cpp')
