core_sources += files(
  'arena.cpp',
  'diagnostics.cpp',
  'disk_cache.cpp',
  'named_enum.cpp',
  'file.cpp',
  'source_map.cpp',
  'thread_pool.cpp',
)

# Apart from the rest, since it changes with every file.
build_key_sources = [
  files('build_key.cpp'),
  custom_target(
    output: 'build_key.inc',
    command: [
      find_program('generate_build_key.py'),
      '@OUTPUT@',
      meson.project_source_root() / 'src',
      llvm_config.version(),
    ],
    build_always_stale: true,
  ),
]

configure_file(
  input: 'version.h.in',
  output: 'version.h',
  configuration: {
    'numbers': meson.project_version().replace('.', ', '),
    'text': meson.project_version(),
  },
)
