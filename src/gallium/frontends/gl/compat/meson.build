gl_parts += {
  'compat': files(
    'client_arrays.cpp',
    'fixed_fragment_stage.cpp',
    'fixed_vertex_stage.cpp',
    'immediate_mode.cpp',
    'lighting_calls.cpp',
    'matrix.cpp',
    'matrix_calls.cpp',
    'parameter.cpp',
    'state_uniforms.cpp',
    'texture_environment.cpp',
  ),
}
