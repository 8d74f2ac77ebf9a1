python = find_program('python3')

foreach name : ['flags', 'files', 'costs', 'intel', 'cache', 'glslang', 'install', 'corpus', 'shader_runner', 'run', 'zink']
  test(
    name,
    python,
    args: ['-B', files(name + '_test.py')],
    env: {'TEPUI_BUILD_DIRECTORY': meson.project_build_root()},
    protocol: 'tap',
    suite: 'tools',
    timeout: 600,
  )
endforeach
