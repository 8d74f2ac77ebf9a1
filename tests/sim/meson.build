simulator_environment = {'TEPUI_SIM_CHECK_BARRIERS': '1', 'MESA_SHADER_CACHE_DISABLE': 'true'}

simulator_tests = executable(
  'simulator-tests',
  'instruction_test.cpp',
  'raw_device.cpp',
  'strictness_test.cpp',
  include_directories: [source_includes, '..'],
  dependencies: [fmt, gtest, libdrm, dependency('libdrm_amdgpu')],
  override_options: ['optimization=0'],
)
test(
  'amd-simulator',
  tepui_run,
  args: ['--device=amd-sim', '--system-driver', simulator_tests],
  env: simulator_environment + {'TEPUI_SIM_INSTRUCTION_LIMIT': '100000'},
  depends: amd_simulator,
  suite: 'amd-sim',
  timeout: 300,
)

# What RADV offers, and the simulator lacks.
not_simulated = [
  'geometryShader',
  'tessellationShader',
  'pipelineStatisticsQuery',
  'storageInputOutput16',
  'VK_EXT_line_rasterization',
  'VK_EXT_primitives_generated_query',
  'VK_EXT_transform_feedback',
]
# RADV vouches for the simulator with the tests of shaders, images and draws. docs/simulators.md says
# why some of those are left out.
radv_suites = ['basics.*', 'device_loss.*', 'shader_*',  'fragments.*', 'sampling.*']
radv_aco_suites = [
  'attachments.*',
  'compressed.*',
  'coverage.*',
  'render_passes.*',
  'texels.*',
  'transfers.*',
]
radv_left_out = [
  'fragments.inputs_can_be_interpolated_elsewhere',
  'fragments.sample_shading_runs_at_each_sample',
  'shader_memory.arrays_of_buffers_take_any_index',
  'texels.arrays_may_be_longer_than_a_binding_table',
  'texels.every_format_is_loaded_and_stored_in_buffers',
  'transfers.layers_are_copied_to_slices_and_back',
]

vulkan_environment = simulator_environment + {
  'TEPUI_SIM_INSTRUCTION_LIMIT': '2000000',
  'TEPUI_TEST_NO_VALIDATION': '1',
}
radv_environment = vulkan_environment + {'TEPUI_TEST_WITHOUT': ','.join(not_simulated)}
# Each has tepui-run's options, its environment and its Vulkan tests.
simulated_drivers = {
  'tepui': [[], vulkan_environment, ['*']],
  'radv-aco': [['--system-driver'], radv_environment, radv_suites + radv_aco_suites],
  'radv-llvm': [['--system-driver'], radv_environment + {'RADV_DEBUG': 'llvm'}, radv_suites],
}
foreach name, driver : simulated_drivers
  left_out = name == 'tepui' ? [] : radv_left_out
  filter = '--gtest_filter=' + ':'.join(driver[2]) + '-' + ':'.join(left_out)
  programs = {'vulkan': [vulkan_tests, filter], 'random': [random_shaders, '--paths=driver', '--count=50']}
  foreach kind, command : programs
    test(
      'amd-@0@-@1@'.format(name, kind),
      tepui_run,
      args: ['--device=amd-sim'] + driver[0] + command,
      env: driver[1],
      depends: [amd_simulator, vulkan_driver, codegen_module],
      suite: 'amd-sim',
      timeout: 600,
    )
  endforeach
endforeach

# The other OpenGL tests need what the AMD device lacks, such as transform feedback.
test(
  'amd-tepui-gl',
  tepui_run,
  args: ['--device=amd-sim', gl_tests, '--gtest_filter=attributes.*:framebuffers.*'],
  env: {'TEPUI_GL_VERSION': '4.6'},
  depends: [amd_simulator, gl_drivers, codegen_module, egl_manifest_copy],
  suite: 'amd-sim',
)

subdir('intel')
