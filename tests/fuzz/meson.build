fuzz_targets = declare_dependency(
  link_with: static_library(
    'fuzz-targets',
    'targets.cpp',
    include_directories: '..',
    dependencies: core,
  ),
  dependencies: [core, dependency('SPIRV-Tools')],
)
test_sources += files('findings_test.cpp')
test_dependencies += fuzz_targets

if get_option('fuzzers')
  foreach name : ['preprocessor', 'parser', 'reader']
    executable(
      'fuzz-' + name,
      'entry.cpp',
      cpp_args: '-DFUZZ_TARGET=fuzz_' + name,
      link_args: '-fsanitize=fuzzer',
      include_directories: '..',
      dependencies: fuzz_targets,
    )
  endforeach
endif
