emitter_sources = files(
  'emit_arithmetic.cpp',
  'emit_control_flow.cpp',
  'expression_emitter.cpp',
  'variable_storage.cpp',
)

# These include LLVM's C++ headers.
llvm_sources = files(
  'builder.cpp',
  'code_pipeline.cpp',
  'float_algebra.cpp',
  'register_pressure.cpp',
  'scalar_passes.cpp',
)
