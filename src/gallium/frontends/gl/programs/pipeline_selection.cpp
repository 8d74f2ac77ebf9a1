// Which executables a draw runs, and which variant of them.

#include "gallium/frontends/gl/compat/compatibility.h"
#include "gallium/frontends/gl/programs/pipeline_binding.h"

namespace tepui::gl {
namespace {

/// In the order of ir_modes::blend_equations.
constexpr GLenum advanced_equations[] = {
   GL_MULTIPLY,   GL_SCREEN,    GL_OVERLAY,        GL_DARKEN,    GL_LIGHTEN,
   GL_COLORDODGE, GL_COLORBURN, GL_HARDLIGHT,      GL_SOFTLIGHT, GL_DIFFERENCE,
   GL_EXCLUSION,  GL_HSL_HUE,   GL_HSL_SATURATION, GL_HSL_COLOR, GL_HSL_LUMINOSITY,
};

stage_programs valid_programs(context &gl)
{
   const program_state &state = *gl.programs;
   stage_programs programs{};
   for (unsigned stage = 0; stage < stage_count; stage++)
      programs[stage] = state.program_for(stage_index(stage));
   // An empty pipeline object leaves every stage to fixed functions.
   const bool is_pipeline_object =
      !state.current && state.pipeline &&
      !(gl.is_compatibility() && std::ranges::count(programs, nullptr) == stage_count);
   if (const std::string fault = pipeline_fault(gl, programs, is_pipeline_object); !fault.empty())
      fail(GL_INVALID_OPERATION, "{}", fault);
   return programs;
}

stage_index last_vertex_stage(const stage_array &stages)
{
   return stages[geometry_stage]     ? geometry_stage
          : stages[evaluation_stage] ? evaluation_stage
                                     : vertex_stage;
}

void summarize_primitives(const stage_array &stages, pipeline_summary &summary)
{
   if (stages[evaluation_stage]) {
      const ir_modes &modes = stages[evaluation_stage]->shader.modes;
      const bool makes_lines = modes.input_primitive == primitive_kind::isolines;
      summary.has_tessellation = true;
      summary.tessellation_output = modes.is_point_mode ? GL_POINTS
                                    : makes_lines       ? GL_LINES
                                                        : GL_TRIANGLES;
   }
   if (stages[geometry_stage]) {
      const ir_modes &modes = stages[geometry_stage]->shader.modes;
      summary.geometry_input = primitive_enumerant(modes.input_primitive);
      summary.geometry_output = modes.output_primitive == primitive_kind::points ? GL_POINTS
                                : modes.output_primitive == primitive_kind::line_strip
                                   ? GL_LINES
                                   : GL_TRIANGLES;
   }
}

void summarize_attributes(const executable &linked, pipeline_summary &summary)
{
   for (const placed_attribute &attribute : linked.attributes) {
      const uint32_t bit = 1U << attribute.attribute;
      summary.attributes |= bit;
      if (bit_size(attribute.base) == 64)
         summary.long_attributes |= bit;
      else if (is_integer(attribute.base))
         summary.integer_attributes |= bit;
   }
}

uint8_t advanced_equation(const context &gl, const executable_stage *fragment, uint8_t draw_buffers)
{
   for (unsigned buffer = 0; buffer < limits::max_draw_buffers; buffer++) {
      const GLenum equation = gl.color.buffers[buffer].color_equation;
      if (!is_advanced_equation(equation) || !((gl.color.blended & draw_buffers) >> buffer & 1))
         continue;
      const auto bit = std::ranges::find(advanced_equations, equation) - advanced_equations;
      check_operation(draw_buffers == 1, "an advanced blend equation needs a single draw buffer");
      check_operation(fragment && fragment->shader.modes.blend_equations >> bit & 1,
                      "the fragment shader does not declare support for the blend equation");
      return uint8_t(bit + 1);
   }
   return 0;
}

/// The switches that only the compatibility profile has.
void add_fixed_switches(const context &gl, const draw_inputs &inputs, const executable_stage &last,
                        const executable_stage *fragment, shader_switches &switches)
{
   using enum builtin_variable;
   const compatibility_state &fixed = *gl.compatibility;
   const auto clamps = [&](GLenum mode) {
      return mode == GL_TRUE || (mode == GL_FIXED_ONLY && !inputs.has_float_color);
   };
   const bool has_back = last.outputs.has(back_color) || last.outputs.has(back_secondary_color);
   if (!last.outputs.has(clip_distance))
      switches.clip_planes = uint8_t(gl.raster.clip_distances);
   switches.clamps_vertex_colors =
      (has_back || last.outputs.has(front_color) || last.outputs.has(front_secondary_color)) &&
      clamps(gl.color.clamps_vertices);
   if (!fragment)
      return;

   if (fragment->inputs.has(color) || fragment->inputs.has(secondary_color)) {
      switches.is_flat = fixed.shade_model == GL_FLAT;
      switches.is_two_sided =
         has_back && inputs.primitive == GL_TRIANGLES &&
         (fixed.has_program_two_sides || !gl.programs->program_for(vertex_stage));
   }
   if (fragment->inputs.has(primitive_id) && inputs.mode >= GL_QUADS && inputs.mode <= GL_POLYGON &&
       last.shader.stage == shader_stage::vertex)
      switches.primitive_shift = inputs.mode == GL_POLYGON ? 31 : 1;
   if (fixed.point.is_sprite && inputs.primitive == GL_POINTS) {
      for (unsigned unit = 0; unit < fixed.units.size(); unit++)
         switches.sprite_coordinates |= fixed.units[unit].replaces_coordinate << unit;
      switches.sprite_coordinates &= fragment->coordinates_read;
   }
   if (fixed.tests_alpha && !fragment->has_integer_color)
      switches.alpha_test = alpha_comparison(fixed.alpha_comparison - GL_NEVER);
   // A fixed-point attachment clamps what it is given anyway.
   switches.clamps_fragment_colors =
      clamps(gl.color.clamps_fragments) &&
      (inputs.has_float_color || switches.alpha_test != alpha_comparison::always);
}

shader_switches switches_for(const context &gl, const draw_inputs &inputs,
                             const stage_array &stages)
{
   const executable_stage *fragment = stages[fragment_stage];
   shader_switches switches;
   for (unsigned buffer = 0; buffer < inputs.color_formats.size(); buffer++)
      switches.draw_buffers |= (inputs.color_formats[buffer] != VK_FORMAT_UNDEFINED) << buffer;
   if (stages[evaluation_stage] && !stages[control_stage])
      switches.patch_vertices = uint8_t(gl.assembly.patch_vertices);
   switches.has_base_vertex =
      inputs.is_indexed && stages[vertex_stage]->inputs.has(builtin_variable::base_vertex);
   if (gl.color.blended)
      switches.advanced_equation = advanced_equation(gl, fragment, switches.draw_buffers);
   if (gl.compatibility)
      add_fixed_switches(gl, inputs, *stages[last_vertex_stage(stages)], fragment, switches);
   switches.flips_point_coordinate =
      fragment && gl.raster.sprite_origin == GL_UPPER_LEFT &&
      (switches.sprite_coordinates || fragment->inputs.has(builtin_variable::point_coord));
   return switches;
}

variant_key key_of(const stage_array &stages)
{
   variant_key key;
   for (unsigned stage = 0; stage < stage_count; stage++)
      key.stages[stage] = stages[stage] ? stages[stage]->serial : 0;
   return key;
}

/// Returns dirty_program if the variant is another than before, and otherwise 0.
uint32_t select_variant(context &gl, bound_pipeline &bound, const variant_key &key,
                        stage_index owner)
{
   if (bound.variant && key == bound.key)
      return 0;
   const std::shared_ptr<linked_program> &vertex = bound.programs[vertex_stage];
   bound.variant = bound.programs[owner]->variants.find(
      gl, key, stages_of(bound), vertex ? vertex->attributes : std::span<const placed_attribute>());
   bound.key = key;
   return dirty_program;
}

} // namespace

const pipeline_summary *summarize_pipeline(context &gl)
{
   program_state &state = *gl.programs;
   const stage_programs programs = valid_programs(gl);
   bound_pipeline &bound = state.graphics;
   stage_array stages{};
   for (unsigned stage = 0; stage < compute_stage; stage++) {
      if (programs[stage])
         stages[stage] = &*programs[stage]->linked->stages[stage];
      // A fixed-function fragment stage depends on textures, so the draw chooses it.
      if (programs[stage] || stage != fragment_stage || !gl.compatibility)
         bound.programs[stage] = programs[stage] ? programs[stage]->linked : nullptr;
   }
   if (gl.compatibility && !programs[vertex_stage]) {
      bound.programs[vertex_stage] = fixed_vertex_program(gl, stages);
      stages[vertex_stage] = &*bound.programs[vertex_stage]->stages[vertex_stage];
   }
   if (!stages[vertex_stage] || (stages[control_stage] && !stages[evaluation_stage]))
      return nullptr;

   pipeline_summary &summary = state.summary = {};
   summarize_attributes(*bound.programs[vertex_stage], summary);
   summarize_primitives(stages, summary);
   const stage_index last = last_vertex_stage(stages);
   summary.writes_point_size = stages[last]->outputs.has(builtin_variable::point_size);
   summary.has_fixed_point_size = summary.writes_point_size && !programs[last];
   summary.color_outputs = stages[fragment_stage] ? stages[fragment_stage]->color_outputs
                           : gl.compatibility     ? UINT8_MAX
                                                  : 0;
   summary.feedback_strides = bound.programs[last]->feedback_strides;
   summary.feedback_streams = bound.programs[last]->feedback_streams;
   summary.feedback_program = programs[last];
   return &summary;
}

void bind_graphics_pipeline(context &gl, const draw_inputs &inputs)
{
   constexpr uint32_t key_dependencies = dirty_program | dirty_fixed_function |
                                         dirty_vertex_arrays | dirty_framebuffer | dirty_assembly |
                                         dirty_raster | dirty_multisample | dirty_blend;
   program_state &state = *gl.programs;
   bound_pipeline &bound = state.graphics;
   uint32_t dirty = gl.dirty;
   const bool has_fixed_fragments = gl.compatibility && !state.program_for(fragment_stage);
   if (dirty & (key_dependencies | (has_fixed_fragments ? uint32_t(dirty_textures) : 0))) {
      if (has_fixed_fragments)
         bound.programs[fragment_stage] = gl.raster.discards ? nullptr : fixed_fragment_program(gl);
      const stage_array stages = stages_of(bound);
      variant_key key = key_of(stages);
      for (const placed_attribute &attribute : bound.programs[vertex_stage]->attributes)
         key.attributes[attribute.attribute] = inputs.attributes[attribute.attribute];
      key.color_formats = inputs.color_formats;
      key.switches = switches_for(gl, inputs, stages);
      key.shades_samples = gl.multisample.is_enabled && gl.multisample.shades_samples &&
                           gl.multisample.min_shading * float(inputs.samples) > 1;
      // A variant lasts as long as one of its programs: the application's, if there is one.
      const bool is_fragment_owner = stages[fragment_stage] && !state.program_for(vertex_stage);
      dirty |= select_variant(gl, bound, key, is_fragment_owner ? fragment_stage : vertex_stage);
   }
   bind_pipeline(gl, bound, VK_PIPELINE_BIND_POINT_GRAPHICS, dirty, inputs);
}

void bind_compute_pipeline(context &gl)
{
   bound_pipeline &bound = gl.programs->compute;
   if (gl.dirty_for_compute & dirty_program) {
      const program_object *program = valid_programs(gl)[compute_stage];
      check_operation(program != nullptr, "no compute program is current");
      bound.programs[compute_stage] = program->linked;
      select_variant(gl, bound, key_of(stages_of(bound)), compute_stage);
   }
   bind_pipeline(gl, bound, VK_PIPELINE_BIND_POINT_COMPUTE, gl.dirty_for_compute, {});
}

} // namespace tepui::gl
