core_sources += files('abi.cpp')

# In the code-generation module.
host_sources = files(
  'arithmetic.cpp',
  'compute_stage.cpp',
  'descriptors.cpp',
  'fragment_stage.cpp',
  'generator.cpp',
  'geometry_stage.cpp',
  'host_stage.cpp',
  'lane_access.cpp',
  'lane_builder.cpp',
  'lane_patterns.cpp',
  'lane_storage.cpp',
  'lanes.cpp',
  'masked_flow.cpp',
  'memory.cpp',
  'needless_passes.cpp',
  'subgroups.cpp',
  'tessellation_stages.cpp',
  'transcendentals.cpp',
  'vertex_outputs.cpp',
  'vertex_stage.cpp',
)
llvm_sources += files('machine.cpp')
subdir('images')
