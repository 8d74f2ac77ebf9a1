core_sources += files(
  'amd/data_formats.cpp',
  'amd/object_reader.cpp',
  'descriptor_layout.cpp',
  'listing.cpp',
  'pipeline_state.cpp',
)

# The rest is in the code-generation module.
codegen_sources = files(
  'amd/compute_stage.cpp',
  'amd/cube_coordinates.cpp',
  'amd/descriptors.cpp',
  'amd/fragment_exports.cpp',
  'amd/fragment_stage.cpp',
  'amd/generator.cpp',
  'amd/images.cpp',
  'amd/listing.cpp',
  'amd/live_registers.cpp',
  'amd/memory.cpp',
  'amd/memory_order.cpp',
  'amd/needless_passes.cpp',
  'amd/object_file.cpp',
  'amd/primitive_shader.cpp',
  'amd/shader_usage.cpp',
  'amd/stage_target.cpp',
  'amd/subgroups.cpp',
  'amd/vertex_fetch.cpp',
  'amd/vertex_stage.cpp',
  'gpu_common.cpp',
  'module.cpp',
)
llvm_sources += files('amd/scalar_copies.cpp', 'amd/shape_loads.cpp')

subdir('cpu')
subdir('intel')
