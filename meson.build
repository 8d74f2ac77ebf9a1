project(
  'tepui',
  ['c', 'cpp'],
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: [
    'buildtype=release',
    'b_ndebug=if-release',
    'c_std=c11',
    'cpp_std=c++20',
    'warning_level=2',
    # Headers take most of a file's time, so compile many files as one.
    'unity=on',
    'unity_size=24',
  ],
)

cpp = meson.get_compiler('cpp')
add_project_arguments(
  cpp.get_supported_arguments(
    # Constant folding must round after every operation, as a GPU does for `precise`.
    '-ffp-contract=off',
    '-fno-semantic-interposition',
    '-fvisibility-inlines-hidden',
    '-Wno-missing-field-initializers',
    # g++ takes the sources that a unity file includes for headers.
    '-Wno-subobject-linkage',
  ),
  language: 'cpp',
)

instrumentation = []
if get_option('sanitizers')
  instrumentation += ['-fsanitize=address,undefined', '-fno-sanitize-recover=all']
endif
if get_option('fuzzers')
  assert(cpp.get_id() == 'clang', 'the fuzzers need libFuzzer: set CC and CXX to clang')
  instrumentation += '-fsanitize=fuzzer-no-link'
endif
if instrumentation.length() > 0
  add_project_arguments(instrumentation, '-fno-omit-frame-pointer', language: ['c', 'cpp'])
  # clang links its run-time libraries into executables only.
  add_project_link_arguments(instrumentation, '-Wl,-z,undefs', language: ['c', 'cpp'])
endif

source_includes = include_directories('include', 'src')
private_directory = get_option('libdir') / 'tepui'

fmt = dependency('fmt')
threads = dependency('threads')

subdir('src')

# What users touch is at the top of the build folder, and finds the rest from wherever it is.
libtepui = shared_library(
  'tepui',
  c_api_sources,
  dependencies: core,
  gnu_symbol_visibility: 'hidden',
  link_args: '-Wl,--version-script=' + c_api_exports,
  link_depends: c_api_exports,
  version: meson.project_version(),
  install: true,
  install_rpath: '$ORIGIN/tepui',
)
tepui = declare_dependency(link_with: libtepui, include_directories: 'include')
meson.override_dependency('tepui', tepui)
install_headers('include/tepui/tepui.h', subdir: 'tepui')
import('pkgconfig').generate(
  name: 'Tepui',
  filebase: 'tepui',
  description: 'Compiles GLSL and SPIR-V to SPIR-V or GPU machine code',
  libraries: ['-L${libdir}', '-ltepui'],
)

installed_libraries = '$ORIGIN/..' / get_option('libdir')
tepuic = executable(
  'tepuic',
  tepuic_sources,
  dependencies: [tepui, core],
  install: true,
  install_rpath: installed_libraries + ':' + installed_libraries / 'tepui',
)
foreach name : get_option('compiler_links') ? ['glslc', 'glslangValidator'] : []
  install_symlink(name, pointing_to: 'tepuic', install_dir: get_option('bindir'))
endforeach
install_man('docs/tepuic.1')

vulkan_driver = shared_library(
  'vulkan_tepui',
  link_whole: vulkan_front_end,
  dependencies: vulkan_driver_dependencies,
  link_args: '-Wl,--version-script=' + vulkan_exports,
  link_depends: vulkan_exports,
  install: true,
  install_rpath: '$ORIGIN/tepui',
)
configure_file(
  input: vulkan_manifest_template,
  output: 'tepui_icd.json',
  configuration: {'library_directory': '.', 'api_version': vulkan_api_version},
)

gl_drivers = []
foreach name, front_end : {'EGL_tepui': egl_front_end, 'GLX_tepui': glx_front_end}
  gl_drivers += shared_library(
    name,
    link_whole: [front_end, gl_libraries],
    dependencies: gl_vendor_dependencies,
    # libglvnd unloads a vendor at exit, while the device's threads may still be running.
    link_args: ['-Wl,--version-script=' + gl_vendor_exports, '-Wl,-z,nodelete'],
    link_depends: gl_vendor_exports,
    soversion: 0,
    install: true,
    install_rpath: '$ORIGIN/tepui',
  )
endforeach
egl_manifest_copy = fs.copyfile(egl_manifest, 'tepui_egl.json')

tepui_run = executable(
  'tepui-run',
  tepui_run_sources,
  cpp_args: [
    '-DTEPUI_LIBRARY_DIRECTORY="@0@"'.format('..' / get_option('libdir')),
    '-DTEPUI_DATA_DIRECTORY="@0@"'.format('..' / get_option('datadir')),
  ],
  include_directories: source_includes,
  dependencies: fmt,
  install: true,
)

subdir('bench')
subdir('examples')
if get_option('tests')
  subdir('tests')
  subdir('bench/device')
endif
