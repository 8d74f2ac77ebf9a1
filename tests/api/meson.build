test_sources += files('c_api_test.cpp')
test_dependencies += tepui

test('c-example', c_example, args: 'gfx1030')
