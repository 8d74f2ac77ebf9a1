# Apart from the unit tests, since these link LLVM.
codegen_tests = executable(
  'codegen-tests',
  'cpu_runner.cpp',
  'host_target.cpp',
  'host_test.cpp',
  'intel_test.cpp',
  'intel_validator_test.cpp',
  'isa_test.cpp',
  'lane_shaders.cpp',
  'lane_test.cpp',
  'machine_test.cpp',
  'operation_shaders.cpp',
  '../support/compilation.cpp',
  '../support/files.cpp',
  link_with: [test_support, emitter_library, codegen_module, random_generator],
  include_directories: '..',
  dependencies: [core, gtest, intel_shaders, llvm],
  override_options: ['unity=off', 'optimization=0'],
)
test('codegen', codegen_tests, protocol: 'gtest', timeout: 900)
test(
  'codegen-fused',
  codegen_tests,
  args: '--gtest_filter=xe.*:-xe.*operation*',
  env: {'TEPUI_SIM_FUSED_THREADS': '1'},
  timeout: 900,
)
foreach lanes : ['4', '8']
  test(
    'codegen-@0@-lanes'.format(lanes),
    codegen_tests,
    args: '--gtest_filter=lanes.*',
    env: {'TEPUI_CPU_LANES': lanes},
    timeout: 900,
  )
endforeach
