# The devices, which the Vulkan and OpenGL drivers share. Each folder adds a named list of files,
# so that a unity build never joins the files of two.
gallium_parts = {}
# Code for processors that not every machine has. It is linked after the rest.
gallium_wide_libraries = []
gallium_dependencies = [core, dependency('vulkan').partial_dependency(compile_args: true)]

subdir('device')
subdir('drivers')
subdir('winsys')

gallium_libraries = []
foreach name, sources : gallium_parts
  if sources.length() > 0
    gallium_libraries += static_library(name, sources, dependencies: gallium_dependencies)
  endif
endforeach

gallium_library = shared_library(
  'tepui-gallium',
  link_whole: gallium_libraries + gallium_wide_libraries,
  dependencies: gallium_dependencies,
  link_args: '-Wl,-Bsymbolic-functions',
  install: true,
  install_dir: private_directory,
  install_rpath: '$ORIGIN',
)
gallium = declare_dependency(link_with: gallium_library, dependencies: gallium_dependencies)

subdir('frontends')
