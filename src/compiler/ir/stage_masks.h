#pragma once

#include "compiler/ir/stage.h"

/// Sets of stages, for tables that say where something exists.
namespace tepui::stages {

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
constexpr stage_mask vertex_processing = vertex | tessellation | geometry;
constexpr stage_mask graphics = vertex_processing | task | mesh | fragment;
constexpr stage_mask with_workgroups = compute | task | mesh;
constexpr stage_mask at_hit = any_hit | closest_hit;
constexpr stage_mask at_object = at_hit | intersection;
constexpr stage_mask with_ray = at_object | miss;
constexpr stage_mask ray_tracing = with_ray | ray_generation | callable;
constexpr stage_mask tracers = ray_generation | closest_hit | miss;
constexpr stage_mask all = graphics | compute | ray_tracing;

} // namespace tepui::stages
