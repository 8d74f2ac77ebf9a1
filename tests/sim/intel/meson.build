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
  args: ['--device=intel-sim', '--system-driver', intel_simulator_tests],
  env: vulkan_environment + {'TEPUI_SIM_INSTRUCTION_LIMIT': '100000'},
  depends: [intel_simulator, codegen_module],
  suite: 'intel-sim',
  timeout: 300,
)

# docs/simulators.md says why.
anv_left_out = [
  'descriptors.immutable_samplers_outlast_writes_and_copies',
  'dispatches.timestamps_round_one_are_copied_as_the_host_reads_them',
  'pipelines.executables_have_statistics_and_listings',
  'resources.stencil_has_a_usage_of_its_own',
  'shader_features.subgroups_*',
  'synchronization.the_second_commands_order_work_too',
  'texels.null_descriptors_are_zeros',
  'transfers.every_format_is_cleared',
]
too_long = ['transfers.large_ones_are_whole']
anv_tests = [vulkan_tests, '--gtest_filter=-' + ':'.join(anv_left_out + too_long)]

tepui_driver = [[], {}]
# ANV copies and clears with compute shaders only on a queue that cannot draw.
anv_driver = [['--system-driver'], {'ANV_QUEUE_OVERRIDE': 'gc=0,c=1'}]
fused = {'TEPUI_SIM_FUSED_THREADS': '1'}
spilling = fused + {'TEPUI_REGISTER_LIMIT': '8'}
first_seeds = [random_shaders, '--count=30']
later_seeds = first_seeds + ['--first=30']
# Each has its driver, its environment and its command.
intel_runs = {
  'anv-vulkan': [anv_driver, {}, anv_tests],
  'anv-simd32': [anv_driver, {'INTEL_DEBUG': 'do32'}, [vulkan_tests, '--gtest_filter=*.subgroups_*']],
  'anv-random': [anv_driver, {}, first_seeds + ['--paths=driver']],
  'anv-random-fused': [anv_driver, fused, later_seeds + ['--paths=driver']],
  'tepui-vulkan': [tepui_driver, {}, [vulkan_tests, '--gtest_filter=-' + ':'.join(too_long)]],
  'tepui-vulkan-spilling': [tepui_driver, spilling, [vulkan_tests, '--gtest_filter=shader_*:texels.arrays_*']],
  'tepui-random': [tepui_driver, {}, first_seeds + ['--paths=driver,tgl']],
  'tepui-random-spilling': [tepui_driver, spilling, later_seeds + ['--paths=driver,tgl']],
}
foreach name, run : intel_runs
  test(
    'intel-' + name,
    tepui_run,
    args: ['--device=intel-sim'] + run[0][0] + run[2],
    env: vulkan_environment + {'TEPUI_SIM_INSTRUCTION_LIMIT': '200000'} + run[0][1] + run[1],
    depends: [intel_simulator, vulkan_driver, codegen_module],
    suite: 'intel-sim',
    timeout: 600,
  )
endforeach
