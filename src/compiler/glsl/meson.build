core_sources += files(
  'language.cpp',
  'preprocessor/dialect_directives.cpp',
  'preprocessor/directives.cpp',
  'preprocessor/expander.cpp',
  'preprocessor/expression.cpp',
  'preprocessor/lexer.cpp',
  'preprocessor/macros.cpp',
  'preprocessor/preprocessor.cpp',
  'preprocessor/printer.cpp',
  'token.cpp',
)
