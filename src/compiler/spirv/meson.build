spirv_headers = dependency('SPIRV-Headers')
core_dependencies += spirv_headers
spirv_grammars = spirv_headers.get_variable('includedir') / 'spirv' / 'unified1'

spirv_grammar = custom_target(
  input: [
    spirv_grammars / 'spirv.core.grammar.json',
    spirv_grammars / 'extinst.glsl.std.450.grammar.json',
  ],
  output: 'spirv_grammar.inc',
  command: [find_program('generate_grammar.py'), '@INPUT@', '@OUTPUT@'],
)
core_dependencies += declare_dependency(sources: spirv_grammar)

core_sources += files(
  'disassembler.cpp',
  'grammar.cpp',
  'mapping.cpp',
)

subdir('reader')
subdir('writer')
