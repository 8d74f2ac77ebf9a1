gtest = dependency('gtest', main: true)

# Tests must compile what they run, and leave the user's cache alone.
add_test_setup('uncached', env: {'TEPUI_CACHE_MEGABYTES': '0'}, is_default: true)

# One executable, so that shared support code is compiled and linked once.
test_sources = []
test_dependencies = [core, gtest, dependency('vulkan')]
test_arguments = [
  '-DTEPUI_SOURCE_DIRECTORY="@0@"'.format(meson.project_source_root()),
  '-DTEPUI_BUILD_DIRECTORY="@0@"'.format(meson.project_build_root()),
]

test_support = static_library(
  'test-paths',
  'support/paths.cpp',
  cpp_args: test_arguments,
  include_directories: source_includes,
)
test_sources += files('support/compilation.cpp', 'support/files.cpp', 'support/vulkan_runner.cpp')

# Runs Tepui's vertex and fragment kernels on the simulated Tiger Lake.
intel_shaders = declare_dependency(
  link_with: [
    static_library(
      'intel-shaders',
      'support/intel_shader.cpp',
      dependencies: [core, tepui],
      override_options: ['optimization=0'],
    ),
    simulated_xe,
  ],
  dependencies: [core, tepui],
)

subdir('util')
subdir('ir')
subdir('ir_text')
subdir('formats')
subdir('preprocessor')
subdir('interpreter')
subdir('random')
subdir('fuzz')
subdir('passes')
subdir('lowering')
subdir('glsl')
subdir('api')
subdir('tools')
subdir('codegen')
subdir('spirv_reader')
subdir('builtins')
subdir('linker')
subdir('spirv_writer')
subdir('vulkan')
subdir('gl')
subdir('sim')

unit_tests = executable(
  'unit-tests',
  test_sources,
  link_with: test_support,
  dependencies: test_dependencies,
  # The test files are few, and free to give their helpers any names. Their time goes in the core.
  override_options: ['unity=off', 'optimization=0'],
)
test('unit', unit_tests, protocol: 'gtest', timeout: 900)
