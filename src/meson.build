# Each folder adds its files to the shared core, which the C API and the drivers all use.
core_sources = []
core_dependencies = [fmt, threads, dependency('libxxhash')]

# Meson 1.0's own LLVM dependency does not know the name llvm-config-19.
llvm_config = find_program('llvm-config-19', 'llvm-config', version: ['>= 19', '< 20'])

subdir('util')
subdir('compiler/ir')
subdir('compiler/ir/text')
subdir('compiler/formats')
subdir('compiler/glsl')
subdir('compiler/spirv')
subdir('compiler/analysis')
subdir('compiler/passes')
subdir('compiler/llvm')
subdir('compiler/machine')
subdir('compiler/targets')
subdir('compiler/api')
subdir('tools')

# A library for each folder, so that a unity build never joins the files of two.
fs = import('fs')
core_folders = {}
foreach source : core_sources
  folder = fs.name(fs.parent(source))
  core_folders += {folder: core_folders.get(folder, []) + [source]}
endforeach
core_parts = []
foreach folder, sources : core_folders
  core_parts += static_library(
    folder,
    sources,
    include_directories: source_includes,
    dependencies: core_dependencies,
  )
endforeach

core_library = shared_library(
  'tepui-core',
  build_key_sources,
  include_directories: source_includes,
  link_whole: core_parts,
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

# All that needs LLVM is a module, which the core loads from its own folder on first use.
llvm_paths = run_command(llvm_config, '--includedir', '--libdir', check: true).stdout().split('\n')
llvm = declare_dependency(
  compile_args: '-isystem' + llvm_paths[0],
  dependencies: cpp.find_library('LLVM-19', dirs: llvm_paths[1]),
)
# The module has its own copy of the parts that it uses: that loads in a quarter of the time.
llvm_parts = [dependency('libzstd'), dependency('zlib')]
llvm_archives = run_command(
  llvm_config,
  ['--link-static', '--libfiles', 'native', 'orcjit', 'amdgpucodegen', 'amdgpudisassembler'],
  check: true,
).stdout().split()
llvm_headers = llvm.partial_dependency(compile_args: true)
llvm_parts += [llvm_headers, declare_dependency(link_args: llvm_archives)]
llvm_library = static_library(
  'tepui-llvm',
  llvm_sources,
  dependencies: [core, llvm_headers],
  gnu_symbol_visibility: 'hidden',
)
emitter_library = static_library(
  'tepui-emitter',
  emitter_sources,
  link_with: llvm_library,
  dependencies: core,
  gnu_symbol_visibility: 'hidden',
)
host_library = static_library(
  'tepui-host',
  host_sources,
  link_with: emitter_library,
  dependencies: core,
  gnu_symbol_visibility: 'hidden',
)
intel_parts = []
foreach name, sources : intel_sources
  intel_parts += static_library(
    'tepui-intel-' + name,
    sources,
    dependencies: [core, llvm_headers],
    gnu_symbol_visibility: 'hidden',
  )
endforeach
codegen_module = shared_library(
  'tepui-codegen',
  codegen_sources,
  link_with: [host_library, intel_parts, emitter_library],
  dependencies: [core, llvm_parts],
  link_args: [
    '-Wl,--exclude-libs,ALL',
    '-Wl,--gc-sections',
    '-Wl,--wrap=__cxa_atexit',
    # LLVM's tables need over 100,000 relocations, which every process reads.
    cpp.get_supported_link_arguments('-Wl,-z,pack-relative-relocs'),
  ],
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: private_directory,
  install_rpath: '$ORIGIN',
)

subdir('gallium')
subdir('vulkan')
subdir('sim')
