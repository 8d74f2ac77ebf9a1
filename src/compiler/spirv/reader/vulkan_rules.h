#pragma once

#include "compiler/spirv/reader/translator.h"

/// What Vulkan asks of a module beyond SPIR-V's own rules (Vulkan 1.3, "Standalone SPIR-V
/// Validation" and "Shader Interfaces"), and where OpenGL differs (GL_ARB_gl_spirv). Later passes
/// and the writer take all of it for granted.
namespace tepui::spirv_reader {

namespace stages {
constexpr stage_mask vertex = stage_bit(shader_stage::vertex);
constexpr stage_mask control = stage_bit(shader_stage::tessellation_control);
constexpr stage_mask evaluation = stage_bit(shader_stage::tessellation_evaluation);
constexpr stage_mask geometry = stage_bit(shader_stage::geometry);
constexpr stage_mask task = stage_bit(shader_stage::task);
constexpr stage_mask mesh = stage_bit(shader_stage::mesh);
constexpr stage_mask fragment = stage_bit(shader_stage::fragment);
constexpr stage_mask compute = stage_bit(shader_stage::compute);
constexpr stage_mask ray_generation = stage_bit(shader_stage::ray_generation);
constexpr stage_mask intersection = stage_bit(shader_stage::intersection);
constexpr stage_mask any_hit = stage_bit(shader_stage::any_hit);
constexpr stage_mask closest_hit = stage_bit(shader_stage::closest_hit);
constexpr stage_mask miss = stage_bit(shader_stage::miss);
constexpr stage_mask callable = stage_bit(shader_stage::callable);

constexpr stage_mask tessellation = control | evaluation;
constexpr stage_mask feedback = vertex | tessellation | geometry;
constexpr stage_mask graphics = vertex | tessellation | geometry | task | mesh | fragment;
constexpr stage_mask workgroups = compute | task | mesh;
constexpr stage_mask hits = intersection | any_hit | closest_hit;
constexpr stage_mask tracers = ray_generation | closest_hit | miss;
constexpr stage_mask rays = hits | tracers | callable;
constexpr stage_mask all = graphics | compute | rays;
} // namespace stages

/// Fails unless the stage is among them. `what` is the subject of the message.
void require_stage(shader_stage stage, stage_mask allowed, std::string_view what);

void check_operation(const ir_shader &shader, const ir_expression &operation);
void check_execution_mode(shader_stage stage, uint32_t mode);
void check_modes(const ir_shader &shader, bool is_for_opengl);
void check_interface(module_index &module, const ir_shader &shader,
                     std::span<const declared_variable> variables, bool is_for_opengl);

} // namespace tepui::spirv_reader
