random_generator = static_library(
  'random-generator',
  'buffers.cpp',
  'expression_rules.cpp',
  'expressions.cpp',
  'generator.cpp',
  'program.cpp',
  'shrinker.cpp',
  'value_types.cpp',
  include_directories: [source_includes, '..'],
  dependencies: fmt,
)
test_sources += files('generator_test.cpp', 'varyings_test.cpp')
test_dependencies += declare_dependency(link_with: random_generator)

random_shaders = executable(
  'random-shaders',
  'main.cpp',
  'paths.cpp',
  '../support/compilation.cpp',
  '../support/files.cpp',
  '../support/vulkan_runner.cpp',
  include_directories: '..',
  link_with: [random_generator, test_support],
  dependencies: [core, shaderc, dependency('vulkan')],
)
test(
  'random',
  random_shaders,
  args: ['--count=100', meson.current_source_dir() / 'shaders'],
  timeout: 600,
)
