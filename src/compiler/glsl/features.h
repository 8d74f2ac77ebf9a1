#pragma once

#include "compiler/glsl/language.h"

/// The features of the language proper that more than one part of the front end asks about.
namespace tepui::glsl::features {

using enum extension;

constexpr gate nowhere{never, never};
constexpr gate desktop{110, never};
constexpr gate glsl_120{120, 300};
constexpr gate glsl_130{130, 300};
constexpr gate integers{130, 300, {EXT_gpu_shader4}};
constexpr gate precision{130, 100};
constexpr gate doubles{400, never, {ARB_gpu_shader_fp64}};
constexpr gate int64{
   never, never, {ARB_gpu_shader_int64, EXT_shader_explicit_arithmetic_types_int64}};
constexpr gate int16{never, never, {EXT_shader_explicit_arithmetic_types_int16}};
constexpr gate int8{never, never, {EXT_shader_explicit_arithmetic_types_int8}};
constexpr gate float16{never, never, {EXT_shader_explicit_arithmetic_types_float16}};
constexpr gate arrays_of_arrays{430, 310, {ARB_arrays_of_arrays}};
/// Initialiser lists, scalar swizzles, and constants that are not constant expressions.
constexpr gate pack_420{420, never, {ARB_shading_language_420pack}};
constexpr gate free_qualifier_order{420, 310, {ARB_shading_language_420pack}};
constexpr gate gpu_shader5{400, 320, {ARB_gpu_shader5, OES_gpu_shader5}};
constexpr gate enhanced_layouts{440, never, {ARB_enhanced_layouts}};
constexpr gate uniform_blocks{140, 300, {ARB_uniform_buffer_object}};
constexpr gate storage_blocks{430, 310, {ARB_shader_storage_buffer_object}};
constexpr gate io_blocks{150, 320, {OES_shader_io_blocks}};
constexpr gate images{420, 310, {ARB_shader_image_load_store}};
constexpr gate atomic_counters{420, 310, {ARB_shader_atomic_counters}};
constexpr gate geometry{150, 320, {OES_geometry_shader}};
constexpr gate tessellation{400, 320, {ARB_tessellation_shader, OES_tessellation_shader}};
constexpr gate compute{430, 310, {ARB_compute_shader}};
constexpr gate mesh{never, never, {EXT_mesh_shader}};
constexpr gate ray_tracing{never, never, {EXT_ray_tracing}};
constexpr gate framebuffer_fetch{
   never, never, {EXT_shader_framebuffer_fetch, EXT_shader_framebuffer_fetch_non_coherent}};
constexpr gate references{never, never, {EXT_buffer_reference}};
constexpr gate reference_arithmetic{never, never, {EXT_buffer_reference2}};

} // namespace tepui::glsl::features
