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
  timeout: 300,
)
