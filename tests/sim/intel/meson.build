intel_simulator_tests = executable(
  'intel-simulator-tests',
  'compute_test.cpp',
  'raw_device.cpp',
  'stage_runners.cpp',
  'stage_test.cpp',
  'strictness_test.cpp',
  '../../vulkan/harness.cpp',
  dependencies: [gtest, intel_shaders, libdrm, vulkan_workbench],
  override_options: ['optimization=0'],
)

# The tests of threads draw, and the simulator runs their threads in the draw's place.
test(
  'intel-simulator',
  tepui_run,
  args: ['--device=intel-sim', '--system-driver', intel_simulator_tests, '--gtest_filter=-*tepui*'],
  env: vulkan_environment + {'TEPUI_SIM_INSTRUCTION_LIMIT': '100000'},
  depends: [intel_simulator, codegen_module],
  suite: 'intel-sim',
  timeout: 300,
)

# ANV copies and clears with compute shaders only on a queue that cannot draw.
anv_environment = vulkan_environment + {
  'ANV_QUEUE_OVERRIDE': 'gc=0,c=1',
  'TEPUI_SIM_INSTRUCTION_LIMIT': '200000',
}
# docs/simulators.md says why some tests are left out.
anv_suites = [
  'basics.dispatch*',
  'compressed.*',
  'descriptors.*',
  'device_loss.*',
  'sampling.*',
  'shader_*',
  'spirv_extensions.*',
  'synchronization.*',
  'texels.*',
]
anv_left_out = [
  'descriptors.immutable_samplers_outlast_writes_and_copies',
  'sampling.fragments_*',
  'shader_features.subgroups_*',
  'synchronization.the_second_commands_order_work_too',
  'texels.null_descriptors_are_zeros',
  '*.every_format_is_sampled:*.every_format_is_reduced:*.every_format_is_fetched:*.every_depth*:*.borders_take*',
]
random_on_driver = [random_shaders, '--paths=driver']
# Each has its environment and its command.
anv_runs = {
  'vulkan': [{}, [vulkan_tests, '--gtest_filter=' + ':'.join(anv_suites) + '-' + ':'.join(anv_left_out)]],
  'simd32': [{'INTEL_DEBUG': 'do32'}, [vulkan_tests, '--gtest_filter=shader_features.subgroups_*']],
  'random': [{}, random_on_driver + ['--count=30']],
  'random-fused': [{'TEPUI_SIM_FUSED_THREADS': '1'}, random_on_driver + ['--first=30', '--count=30']],
}
foreach name, run : anv_runs
  test(
    'intel-anv-' + name,
    tepui_run,
    args: ['--device=intel-sim', '--system-driver'] + run[1],
    env: anv_environment + run[0],
    depends: intel_simulator,
    suite: 'intel-sim',
    timeout: 600,
  )
endforeach
