core_sources += files(
  'isa/encoding.cpp',
  'isa/printer.cpp',
  'metadata.cpp',
)
