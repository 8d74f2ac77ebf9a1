core_sources += files(
  'declaration_parser.cpp',
  'expression_parser.cpp',
  'literals.cpp',
  'statement_parser.cpp',
  'token_stream.cpp',
)
