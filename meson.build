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
  ),
  language: 'cpp',
)

source_includes = include_directories('include', 'src')
private_directory = get_option('libdir') / 'tepui'

fmt = dependency('fmt')
threads = dependency('threads')

subdir('src')
if get_option('tests')
  subdir('tests')
endif
