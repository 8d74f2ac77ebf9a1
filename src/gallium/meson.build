# The devices, which the Vulkan and OpenGL drivers share. Each folder adds a named list of files,
# so that a unity build never joins the files of two.
gallium_parts = {}
gallium_dependencies = [core, dependency('vulkan').partial_dependency(compile_args: true)]

subdir('device')
subdir('drivers')
subdir('winsys/x11')

gallium_libraries = []
foreach name, sources : gallium_parts
  if sources.length() > 0
    gallium_libraries += static_library(name, sources, dependencies: gallium_dependencies)
  endif
endforeach

gallium_library = shared_library(
  'tepui-gallium',
  link_whole: gallium_libraries,
  dependencies: gallium_dependencies,
  link_args: '-Wl,-Bsymbolic-functions',
  override_options: ['b_lundef=false'],
  install: true,
  install_dir: private_directory,
  install_rpath: '$ORIGIN',
)
gallium = declare_dependency(link_with: gallium_library, dependencies: gallium_dependencies)

subdir('frontends')
