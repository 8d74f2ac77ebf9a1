#pragma once

#include "compiler/glsl/builtins/condition.h"
#include "compiler/glsl/builtins/name_table.h"
#include "compiler/glsl/builtins/resource_limits.h"
#include "compiler/glsl/builtins/state_slots.h"
#include "compiler/glsl/builtins/variables.h"

namespace tepui::glsl {

struct variable_type {
   static constexpr int8_t unsized = -1;

   /// `structure` stands for that of the row's state, and `none` for the row's block.
   base_type base = base_type::none;
   uint8_t rows = 1;
   uint8_t columns = 1;
   /// 0 if it is no array.
   int8_t length = 0;

   constexpr variable_type operator[](int8_t count) const { return {base, rows, columns, count}; }
};

struct variable_row {
   condition available;
   variable_type type;
   variable_mode mode = variable_mode::constant;
   builtin_variable builtin = builtin_variable::none;
   builtin_block block = builtin_block::none;
   /// In GLSL ES.
   precision_level precision = precision_level::highp;
   bool is_medium_in_es_100 = false;
   bool is_patch = false;
   bool is_alias = false;
   builtin_view view = builtin_view::itself;
   uint8_t redeclarations = 0;
   int8_t location = ir_qualifiers::unset;
   gl_state state = gl_state::none;
   uint8_t variant = 0;
   int32_t values[3] = {};

   bool is_block_instance() const { return !is_alias && type.base == base_type::none; }

   template <typename Field>
   constexpr variable_row set(Field variable_row::*field, Field value) const
   {
      variable_row copy = *this;
      copy.*field = value;
      return copy;
   }

   constexpr variable_row of(builtin_block value) const { return set(&variable_row::block, value); }
   constexpr variable_row at(precision_level value) const
   {
      return set(&variable_row::precision, value);
   }
   constexpr variable_row at_location(int8_t value) const
   {
      return set(&variable_row::location, value);
   }
   constexpr variable_row redeclared(uint8_t value) const
   {
      return set(&variable_row::redeclarations, value);
   }
   constexpr variable_row per_patch() const { return set(&variable_row::is_patch, true); }
   constexpr variable_row medium_in_es_100() const
   {
      return set(&variable_row::is_medium_in_es_100, true);
   }
};

/// The words of variables.inc and resource_limits.inc.
namespace variable_words {

using namespace when;
using id = builtin_variable;

constexpr builtin_block per_vertex_in = builtin_block::per_vertex_in;
constexpr builtin_block per_vertex_out = builtin_block::per_vertex_out;
constexpr builtin_block per_fragment = builtin_block::per_fragment;
constexpr builtin_block mesh_vertex = builtin_block::mesh_vertex;
constexpr builtin_block mesh_primitive = builtin_block::mesh_primitive;

constexpr int8_t unsized = variable_type::unsized;
constexpr variable_type bool_{base_type::boolean};
constexpr variable_type int_{base_type::int32};
constexpr variable_type ivec2{base_type::int32, 2};
constexpr variable_type ivec3{base_type::int32, 3};
constexpr variable_type uint_{base_type::uint32};
constexpr variable_type uvec2{base_type::uint32, 2};
constexpr variable_type uvec3{base_type::uint32, 3};
constexpr variable_type uvec4{base_type::uint32, 4};
constexpr variable_type float_{base_type::float32};
constexpr variable_type vec2{base_type::float32, 2};
constexpr variable_type vec3{base_type::float32, 3};
constexpr variable_type vec4{base_type::float32, 4};
constexpr variable_type mat3{base_type::float32, 3, 3};
constexpr variable_type mat4{base_type::float32, 4, 4};
constexpr variable_type mat4x3{base_type::float32, 3, 4};
constexpr variable_type structure{base_type::structure};
constexpr variable_type instance{base_type::none};
constexpr variable_type planes = vec4[resource_limits::max_texture_coords];

constexpr condition in_fragment = everywhere.in(stages::fragment);
constexpr condition in_mesh = everywhere.in(stages::mesh);
constexpr condition in_workgroups = compute.in(stages::with_workgroups);
constexpr condition at_object = ray_tracing.in(stages::at_object);
constexpr condition attributes = compatibility.in(stages::vertex);
constexpr condition legacy_outputs = compatibility.in(stages::vertex_processing);
constexpr condition legacy_inputs = compatibility.in(stages::fragment);
constexpr condition legacy_colors = in_fragment.only(lifetime::before_420);
constexpr condition density = by(EXT_fragment_invocation_density).in(stages::fragment);
constexpr condition instancing =
   from(140, 300, ARB_draw_instanced, EXT_draw_instanced, EXT_gpu_shader4);
constexpr condition draw_parameters = by(ARB_shader_draw_parameters).in(stages::vertex);
constexpr condition clip_distance = from(130, never, EXT_clip_cull_distance);
constexpr condition cull_distance = from(450, never, ARB_cull_distance, EXT_clip_cull_distance);
constexpr condition viewports = from(410, never, ARB_viewport_array, OES_viewport_array);
constexpr condition sample_shading =
   from(400, 320, ARB_sample_shading, OES_sample_variables).in(stages::fragment);
constexpr condition barycentrics = by(EXT_fragment_shader_barycentric).in(stages::fragment);
constexpr condition shading_rate = by(EXT_fragment_shading_rate);
constexpr condition dual_source = by(EXT_blend_func_extended);
constexpr condition legacy_dual_source =
   dual_source.in(stages::fragment).only(lifetime::deprecated);
constexpr condition framebuffer_fetch =
   by(EXT_shader_framebuffer_fetch, EXT_shader_framebuffer_fetch_non_coherent)
      .in(stages::fragment)
      .only(lifetime::before_integers);
constexpr condition rays = by(EXT_ray_tracing, EXT_ray_query);

constexpr condition before_420 = desktop.only(lifetime::before_420);
constexpr condition desktop_130 = from(130, never);
constexpr condition desktop_150 = from(150, never);
constexpr condition es_300 = from(never, 300);
constexpr condition vector_limits = from(410, 100);
constexpr condition varying_vectors = vector_limits.only(lifetime::not_in_es_300);
constexpr condition texel_offsets = from(130, 300, ARB_shading_language_420pack);
constexpr condition max_samples = from(450, 320, OES_sample_variables, ARB_ES3_1_compatibility);
constexpr condition geometry = from(150, 320, OES_geometry_shader);
constexpr condition tessellation = from(400, 320, ARB_tessellation_shader, OES_tessellation_shader);
constexpr condition geometry_if_es = from(110, 320, OES_geometry_shader);
constexpr condition tessellation_if_es = from(110, 320, OES_tessellation_shader);
constexpr condition geometry_counters = counters.with(geometry_if_es);
constexpr condition tessellation_counters = counters.with(tessellation_if_es);
constexpr condition image_limits = from(420, 310, ARB_shader_image_load_store, KHR_vulkan_glsl);
constexpr condition desktop_images = image_limits.with(desktop);
constexpr condition geometry_images = image_limits.with(geometry_if_es);
constexpr condition tessellation_images = image_limits.with(tessellation_if_es);
constexpr condition output_resources = from(430, 310, ARB_ES3_1_compatibility);
constexpr condition enhanced_layouts = from(440, never, ARB_enhanced_layouts);

constexpr variable_row input(variable_type type, id builtin, condition available)
{
   return {available, type, variable_mode::input, builtin};
}

constexpr variable_row output(variable_type type, id builtin, condition available)
{
   return {available, type, variable_mode::output, builtin};
}

constexpr variable_row declared_constant(variable_type type, id builtin, condition available)
{
   return {available, type, variable_mode::constant, builtin};
}

constexpr variable_row alias(condition available, builtin_view view = builtin_view::itself)
{
   return {.available = available, .is_alias = true, .view = view};
}

constexpr variable_row state(variable_type type, gl_state which, uint8_t variant = 0,
                             condition available = compatibility)
{
   return {.available = available,
           .type = type,
           .mode = variable_mode::uniform,
           .state = which,
           .variant = variant};
}

constexpr variable_row constant(variable_type type, condition available, int32_t x, int32_t y = 0,
                                int32_t z = 0)
{
   return {.available = available, .type = type, .values = {x, y, z}};
}

constexpr named_row<variable_row> rows[] = {
#include "compiler/glsl/builtins/variables.inc"
};

} // namespace variable_words
} // namespace tepui::glsl
