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
  'intel_threads.cpp',
  'main.cpp',
  'paths.cpp',
  '../support/compilation.cpp',
  '../support/files.cpp',
  '../support/vulkan_runner.cpp',
  include_directories: '..',
  link_with: [random_generator, test_support],
  dependencies: [core, intel_shaders, shaderc, dependency('vulkan')],
)
test(
  'random',
  random_shaders,
  args: '--count=100',
  depends: [vulkan_driver, codegen_module],
  timeout: 600,
)
test(
  'random-findings',
  random_shaders,
  # Debian 12's lavapipe crashes on a specialized choice between arrays.
  args: ['--no-lavapipe', meson.current_source_dir() / 'shaders'],
  depends: [vulkan_driver, codegen_module],
)
foreach lanes : ['4', '8']
  test(
    'random-@0@-lanes'.format(lanes),
    random_shaders,
    args: ['--first=@0@00'.format(lanes), '--count=40', '--paths=cpu'],
    env: {'TEPUI_CPU_LANES': lanes},
    depends: [vulkan_driver, codegen_module],
    timeout: 600,
  )
endforeach
