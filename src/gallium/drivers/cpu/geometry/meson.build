gallium_parts += {
  'cpu-geometry': files(
    'assembly.cpp',
    'feedback.cpp',
    'geometry_runner.cpp',
    'geometry_unit.cpp',
    'job_runner.cpp',
    'patch_runner.cpp',
    'primitive_sink.cpp',
    'records.cpp',
    'tessellator.cpp',
    'vertex_fetch.cpp',
  ),
}
