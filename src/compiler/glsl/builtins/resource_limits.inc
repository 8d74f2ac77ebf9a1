// What a shader or program may use. The values are at least what GLSL 4.60 and ES 3.20 promise.
//
// LIMIT(name in C++, name in GLSL, value, availability in variable_table.h)
// LIMIT3 is for an ivec3, and HIDDEN_LIMIT for one that shaders cannot name.

#ifndef LIMIT
#define LIMIT(name, glsl, value, when)
#endif
#ifndef LIMIT3
#define LIMIT3(name, glsl, x, y, z, when)
#endif
#ifndef HIDDEN_LIMIT
#define HIDDEN_LIMIT(name, value)
#endif

// clang-format off
LIMIT(max_vertex_attribs, gl_MaxVertexAttribs, 16, everywhere)
LIMIT(max_vertex_texture_image_units, gl_MaxVertexTextureImageUnits, 32, everywhere)
LIMIT(max_combined_texture_image_units, gl_MaxCombinedTextureImageUnits, 192, everywhere)
LIMIT(max_texture_image_units, gl_MaxTextureImageUnits, 32, everywhere)
LIMIT(max_draw_buffers, gl_MaxDrawBuffers, 8, everywhere)
LIMIT(max_dual_source_draw_buffers, gl_MaxDualSourceDrawBuffersEXT, 1, dual_source)
LIMIT(max_vertex_uniform_components, gl_MaxVertexUniformComponents, 16384, desktop)
LIMIT(max_fragment_uniform_components, gl_MaxFragmentUniformComponents, 16384, desktop)
LIMIT(max_vertex_uniform_vectors, gl_MaxVertexUniformVectors, 4096, vector_limits)
LIMIT(max_fragment_uniform_vectors, gl_MaxFragmentUniformVectors, 4096, vector_limits)
LIMIT(max_varying_vectors, gl_MaxVaryingVectors, 32, varying_vectors)
LIMIT(max_vertex_output_vectors, gl_MaxVertexOutputVectors, 32, es_300)
LIMIT(max_fragment_input_vectors, gl_MaxFragmentInputVectors, 32, es_300)
LIMIT(max_varying_floats, gl_MaxVaryingFloats, 128, before_420)
LIMIT(max_varying_components, gl_MaxVaryingComponents, 128, desktop_130)
LIMIT(max_vertex_output_components, gl_MaxVertexOutputComponents, 128, desktop_150)
LIMIT(max_fragment_input_components, gl_MaxFragmentInputComponents, 128, desktop_150)
LIMIT(min_program_texel_offset, gl_MinProgramTexelOffset, -8, texel_offsets)
LIMIT(max_program_texel_offset, gl_MaxProgramTexelOffset, 7, texel_offsets)
LIMIT(max_clip_distances, gl_MaxClipDistances, 8, clip_distance)
LIMIT(max_cull_distances, gl_MaxCullDistances, 8, cull_distance)
LIMIT(max_combined_clip_and_cull_distances, gl_MaxCombinedClipAndCullDistances, 8, cull_distance)
LIMIT(max_viewports, gl_MaxViewports, 16, viewports)
LIMIT(max_samples, gl_MaxSamples, 4, max_samples)

LIMIT(max_lights, gl_MaxLights, 8, compatibility)
LIMIT(max_clip_planes, gl_MaxClipPlanes, 8, compatibility)
LIMIT(max_texture_units, gl_MaxTextureUnits, 8, compatibility)
LIMIT(max_texture_coords, gl_MaxTextureCoords, 8, compatibility)

LIMIT(max_geometry_input_components, gl_MaxGeometryInputComponents, 128, geometry)
LIMIT(max_geometry_output_components, gl_MaxGeometryOutputComponents, 128, geometry)
LIMIT(max_geometry_texture_image_units, gl_MaxGeometryTextureImageUnits, 32, geometry)
LIMIT(max_geometry_output_vertices, gl_MaxGeometryOutputVertices, 1024, geometry)
LIMIT(max_geometry_total_output_components, gl_MaxGeometryTotalOutputComponents, 1024, geometry)
LIMIT(max_geometry_uniform_components, gl_MaxGeometryUniformComponents, 16384, geometry)
LIMIT(max_geometry_varying_components, gl_MaxGeometryVaryingComponents, 128, desktop_150)

LIMIT(max_patch_vertices, gl_MaxPatchVertices, 32, tessellation)
LIMIT(max_tess_gen_level, gl_MaxTessGenLevel, 64, tessellation)
LIMIT(max_tess_patch_components, gl_MaxTessPatchComponents, 120, tessellation)
LIMIT(max_tess_control_input_components, gl_MaxTessControlInputComponents, 128, tessellation)
LIMIT(max_tess_control_output_components, gl_MaxTessControlOutputComponents, 128, tessellation)
LIMIT(max_tess_control_texture_image_units, gl_MaxTessControlTextureImageUnits, 32, tessellation)
LIMIT(max_tess_control_uniform_components, gl_MaxTessControlUniformComponents, 16384, tessellation)
LIMIT(max_tess_control_total_output_components, gl_MaxTessControlTotalOutputComponents, 4096, tessellation)
LIMIT(max_tess_evaluation_input_components, gl_MaxTessEvaluationInputComponents, 128, tessellation)
LIMIT(max_tess_evaluation_output_components, gl_MaxTessEvaluationOutputComponents, 128, tessellation)
LIMIT(max_tess_evaluation_texture_image_units, gl_MaxTessEvaluationTextureImageUnits, 32, tessellation)
LIMIT(max_tess_evaluation_uniform_components, gl_MaxTessEvaluationUniformComponents, 16384, tessellation)

LIMIT3(max_compute_work_group_count, gl_MaxComputeWorkGroupCount, 65535, 65535, 65535, compute)
LIMIT3(max_compute_work_group_size, gl_MaxComputeWorkGroupSize, 1024, 1024, 1024, compute)
LIMIT(max_compute_uniform_components, gl_MaxComputeUniformComponents, 16384, compute)
LIMIT(max_compute_texture_image_units, gl_MaxComputeTextureImageUnits, 32, compute)
LIMIT(max_compute_image_uniforms, gl_MaxComputeImageUniforms, 32, compute)
LIMIT(max_compute_atomic_counters, gl_MaxComputeAtomicCounters, 4096, compute)
LIMIT(max_compute_atomic_counter_buffers, gl_MaxComputeAtomicCounterBuffers, 16, compute)

LIMIT(max_vertex_atomic_counters, gl_MaxVertexAtomicCounters, 4096, counters)
LIMIT(max_tess_control_atomic_counters, gl_MaxTessControlAtomicCounters, 4096, tessellation_counters)
LIMIT(max_tess_evaluation_atomic_counters, gl_MaxTessEvaluationAtomicCounters, 4096, tessellation_counters)
LIMIT(max_geometry_atomic_counters, gl_MaxGeometryAtomicCounters, 4096, geometry_counters)
LIMIT(max_fragment_atomic_counters, gl_MaxFragmentAtomicCounters, 4096, counters)
LIMIT(max_combined_atomic_counters, gl_MaxCombinedAtomicCounters, 4096, counters)
LIMIT(max_atomic_counter_bindings, gl_MaxAtomicCounterBindings, 48, counters)
LIMIT(max_vertex_atomic_counter_buffers, gl_MaxVertexAtomicCounterBuffers, 16, counters)
LIMIT(max_tess_control_atomic_counter_buffers, gl_MaxTessControlAtomicCounterBuffers, 16, tessellation_counters)
LIMIT(max_tess_evaluation_atomic_counter_buffers, gl_MaxTessEvaluationAtomicCounterBuffers, 16, tessellation_counters)
LIMIT(max_geometry_atomic_counter_buffers, gl_MaxGeometryAtomicCounterBuffers, 16, geometry_counters)
LIMIT(max_fragment_atomic_counter_buffers, gl_MaxFragmentAtomicCounterBuffers, 16, counters)
LIMIT(max_combined_atomic_counter_buffers, gl_MaxCombinedAtomicCounterBuffers, 48, counters)
LIMIT(max_atomic_counter_buffer_size, gl_MaxAtomicCounterBufferSize, 16384, counters)

LIMIT(max_image_units, gl_MaxImageUnits, 192, image_limits)
LIMIT(max_combined_image_units_and_fragment_outputs, gl_MaxCombinedImageUnitsAndFragmentOutputs, 280, desktop_images)
LIMIT(max_combined_shader_output_resources, gl_MaxCombinedShaderOutputResources, 280, output_resources)
LIMIT(max_image_samples, gl_MaxImageSamples, 4, desktop_images)
LIMIT(max_vertex_image_uniforms, gl_MaxVertexImageUniforms, 32, image_limits)
LIMIT(max_tess_control_image_uniforms, gl_MaxTessControlImageUniforms, 32, tessellation_images)
LIMIT(max_tess_evaluation_image_uniforms, gl_MaxTessEvaluationImageUniforms, 32, tessellation_images)
LIMIT(max_geometry_image_uniforms, gl_MaxGeometryImageUniforms, 32, geometry_images)
LIMIT(max_fragment_image_uniforms, gl_MaxFragmentImageUniforms, 32, image_limits)
LIMIT(max_combined_image_uniforms, gl_MaxCombinedImageUniforms, 192, image_limits)

LIMIT(max_transform_feedback_buffers, gl_MaxTransformFeedbackBuffers, 4, enhanced_layouts)
LIMIT(max_transform_feedback_interleaved_components, gl_MaxTransformFeedbackInterleavedComponents, 128, enhanced_layouts)

HIDDEN_LIMIT(max_transform_feedback_separate_components, 128)
HIDDEN_LIMIT(min_program_texture_gather_offset, -32)
HIDDEN_LIMIT(max_program_texture_gather_offset, 31)
HIDDEN_LIMIT(max_vertex_streams, 4)
HIDDEN_LIMIT(max_geometry_shader_invocations, 32)
HIDDEN_LIMIT(max_compute_work_group_invocations, 1024)
HIDDEN_LIMIT(max_compute_shared_memory_size, 65536)
HIDDEN_LIMIT(max_mesh_output_vertices, 256)
HIDDEN_LIMIT(max_mesh_output_primitives, 256)
HIDDEN_LIMIT(max_mesh_work_group_invocations, 1024)

// These bind OpenGL alone. In Vulkan they are the device's business.
HIDDEN_LIMIT(max_uniform_locations, 98304)
HIDDEN_LIMIT(max_uniform_buffer_bindings, 90)
HIDDEN_LIMIT(max_stage_uniform_blocks, 15)
HIDDEN_LIMIT(max_uniform_block_size, 65536)
HIDDEN_LIMIT(max_storage_buffer_bindings, 80)
HIDDEN_LIMIT(max_stage_storage_blocks, 16)
HIDDEN_LIMIT(max_storage_block_size, 134217728)
HIDDEN_LIMIT(max_subroutines, 256)
HIDDEN_LIMIT(max_subroutine_uniform_locations, 1024)
// clang-format on

#undef LIMIT
#undef LIMIT3
#undef HIDDEN_LIMIT
