core_sources += files(
  'attributes.cpp',
  'declarations.cpp',
  'parse_code.cpp',
  'parse_declarations.cpp',
  'printer.cpp',
  'scanner.cpp',
  'spelling.cpp',
)
