# Tests that reach a driver only through the Vulkan loader.
vulkan_features = custom_target(
  input: dependency('vulkan').get_variable('prefix') / 'share/vulkan/registry/vk.xml',
  output: ['vulkan_features.inc', 'vulkan_structure_types.inc'],
  command: [find_program('harness/generate_features.py'), '@INPUT@', '@OUTPUT@'],
)
vulkan_workbench = declare_dependency(
  link_with: static_library(
    'vulkan-workbench',
    'harness/commands.cpp',
    'harness/gpu.cpp',
    'harness/pipelines.cpp',
    'harness/resources.cpp',
    vulkan_features,
    include_directories: '..',
    dependencies: [tepui, fmt, dependency('vulkan')],
  ),
  sources: vulkan_features[1],
  include_directories: '..',
  dependencies: [tepui, fmt, dependency('vulkan')],
)

vulkan_tests = executable(
  'vulkan-tests',
  'api/descriptors_test.cpp',
  'api/device_test.cpp',
  'api/dynamic_state_test.cpp',
  'api/pipelines_test.cpp',
  'api/render_passes_test.cpp',
  'api/resources_test.cpp',
  'api/swapchains_test.cpp',
  'api/synchronization_test.cpp',
  'assembly_test.cpp',
  'basics_test.cpp',
  'geometry_shader_test.cpp',
  'harness.cpp',
  'tessellation_test.cpp',
  'vertex_input_test.cpp',
  'images/compressed_test.cpp',
  'images/fixture.cpp',
  'images/reference_formats.cpp',
  'images/reference_sampling.cpp',
  'images/sampling_test.cpp',
  'images/texels_test.cpp',
  'images/transfers_test.cpp',
  link_with: test_support,
  dependencies: [vulkan_workbench, core, gtest, dependency('x11-xcb')],
  override_options: ['unity=off', 'optimization=0'],
)
test(
  'vulkan',
  find_program('xvfb-run'),
  args: ['--auto-servernum', tepui_run, vulkan_tests],
  depends: [vulkan_driver, codegen_module],
  protocol: 'gtest',
  timeout: 900,
)
