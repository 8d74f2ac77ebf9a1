# Tests that reach a driver only through libglvnd.
gl_tests = executable(
  'gl-tests',
  'calls_test.cpp',
  'drawing_test.cpp',
  'harness.cpp',
  'programs_test.cpp',
  'textures_test.cpp',
  'window_systems_test.cpp',
  dependencies: [gtest, dependency('egl'), dependency('gl'), dependency('x11')],
  override_options: ['unity=off', 'optimization=0'],
)
test(
  'gl',
  find_program('xvfb-run'),
  args: ['--auto-servernum', tepui_run, gl_tests],
  depends: [gl_drivers, codegen_module, egl_manifest_copy],
  protocol: 'gtest',
  timeout: 300,
)
test(
  'gl-refused-calls',
  gl_generator,
  args: [gl_registry, gl_extensions, '--check', gl_drivers[0], files('../../docs/opengl.md')],
)
