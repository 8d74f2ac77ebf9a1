# Each folder adds its files to the shared core, which the C API and the drivers all use.
core_sources = []
core_dependencies = [fmt, threads]

subdir('util')
subdir('compiler/ir')
subdir('compiler/glsl')
subdir('compiler/spirv')
subdir('compiler/analysis')
subdir('compiler/passes')
subdir('compiler/api')
subdir('tools')

core_library = shared_library(
  'tepui-core',
  core_sources,
  include_directories: source_includes,
  dependencies: core_dependencies,
  link_args: '-Wl,-Bsymbolic-functions',
  install: true,
  install_dir: private_directory,
)
core = declare_dependency(
  link_with: core_library,
  include_directories: source_includes,
  dependencies: core_dependencies,
)
