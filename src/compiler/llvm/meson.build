emitter_sources = files(
  'control_flow_emitter.cpp',
  'emit_arithmetic.cpp',
  'expression_emitter.cpp',
  'variable_storage.cpp',
)

# These include LLVM's C++ headers.
llvm_sources = files(
  'builder.cpp',
  'code_pipeline.cpp',
  'float_algebra.cpp',
  'frame_passes.cpp',
  'line_table.cpp',
  'register_pressure.cpp',
  'scalar_passes.cpp',
)
