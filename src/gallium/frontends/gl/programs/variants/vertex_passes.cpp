#include "compiler/glsl/link/declarations.h"
#include "compiler/ir/remap.h"
#include "gallium/frontends/gl/programs/variants/passes.h"

#include <algorithm>
#include <bit>

namespace tepui::gl {
namespace {

/// A built-in output, which SPIR-V keeps in a block. Null if there is none.
ir_expression *builtin_output(ir_builder &builder, builtin_variable builtin)
{
   for (ir_variable *output : builder.shader.variables) {
      if (output->mode != variable_mode::output)
         continue;
      if (output->qualifiers.builtin == builtin)
         return builder.variable(output);
      for (uint32_t i = 0; i < output->type->members.size(); i++) {
         if (output->type->members[i].qualifiers.builtin == builtin)
            return builder.member(builder.variable(output), i);
      }
   }
   return nullptr;
}

/// OpenGL 4.6 (compatibility), 13.7. GLSL 1.30 lets gl_Position stand in for gl_ClipVertex.
void clip_by_planes(ir_shader &shader, uint8_t enabled)
{
   using enum builtin_variable;
   ir_builder finder(shader);
   const ir_variable *eye = find_builtin(shader, variable_mode::output, clip_vertex);
   const bool is_in_eye_space = eye && eye->is_statically_written;
   const ir_expression *clipped = builtin_output(finder, is_in_eye_space ? clip_vertex : position);
   if (!clipped)
      return;
   if (ir_variable *unwritten = find_builtin(shader, variable_mode::output, clip_distance))
      make_local(*unwritten);

   const auto count = uint32_t(std::bit_width(enabled));
   ir_variable *planes =
      declare_state(shader, glsl::gl_state::clip_plane, shader.types.array(float_vector(4), count));
   ir_variable *distances = declare_builtin(shader, variable_mode::output, clip_distance,
                                            shader.types.array(float_vector(1), count));
   at_each_vertex(shader, [&](ir_builder &builder) {
      for (uint32_t i = 0; i < count; i++) {
         builder.assign(
            builder.part(builder.variable(distances), i),
            builder.operation(opcode::dot,
                              {builder.clone(clipped), builder.part(builder.variable(planes), i)}));
      }
   });
}

void clamp_color(ir_shader &shader, ir_variable &output)
{
   at_each_vertex(shader, [&](ir_builder &builder) {
      builder.assign(&output, saturate(builder, builder.variable(&output)));
   });
}

bool is_legacy_varying(const ir_variable &variable)
{
   return variable.qualifiers.builtin >= builtin_variable::clip_vertex;
}

bool is_placed(const ir_variable &variable)
{
   const std::span<const ir_member> members = variable.type->without_arrays()->members;
   return variable.qualifiers.location != glsl::unset ||
          (!members.empty() && members[0].qualifiers.location != glsl::unset);
}

uint32_t length_of(const ir_variable &varying, shader_stage stage)
{
   return glsl::interface_type(varying, stage)->location_count();
}

uint32_t end_of(const ir_variable &varying, shader_stage stage)
{
   int32_t last = varying.qualifiers.location;
   for (const ir_member &member : varying.type->without_arrays()->members)
      last = std::max(last, member.qualifiers.location);
   return last + length_of(varying, stage);
}

/// Makes the compatibility profile's varyings plain ones, named so that they find each other.
std::vector<ir_variable *> plain_varyings(ir_shader &shader, variable_mode mode, uint32_t &end)
{
   std::vector<ir_variable *> varyings;
   for (ir_variable *variable : shader.variables) {
      if (variable->mode != mode)
         continue;
      if (is_legacy_varying(*variable)) {
         variable->name = shader.memory().copy_string(
            fmt::format("gl_{}", tepui::name_of(variable->qualifiers.builtin)));
         variable->qualifiers.builtin = builtin_variable::none;
      }
      if (glsl::is_builtin(*variable))
         continue;
      varyings.push_back(variable);
      if (is_placed(*variable))
         end = std::max(end, end_of(*variable, shader.stage));
   }
   return varyings;
}

void copy_vertices(ir_builder &builder, const ir_shader &evaluation, uint32_t patch_vertices)
{
   ir_shader &shader = builder.shader;
   ir_remapper remapper(shader, ir_remapper::renew::everything);
   ir_variable *invocation = declare_builtin(
      shader, variable_mode::input, builtin_variable::invocation_id, scalar_type(base_type::int32));
   for (const ir_variable *wanted : evaluation.variables) {
      if (wanted->mode != variable_mode::input ||
          !glsl::is_per_vertex_array(*wanted, evaluation.stage))
         continue;
      ir_variable *input = remapper.variable(wanted);
      ir_variable *output = shader.create_variable(
         variable_mode::output, shader.types.array(input->type->element, patch_vertices), "");
      output->qualifiers = input->qualifiers;
      output->is_shared_output = true;
      output->is_statically_used = true;
      builder.assign(builder.index(builder.variable(output), builder.variable(invocation)),
                     builder.index(builder.variable(input), builder.variable(invocation)));
   }
}

} // namespace

void convert_vertex_inputs(ir_shader &shader, const shader_switches &switches)
{
   using enum builtin_variable;
   const ir_type *integer = scalar_type(base_type::int32);
   ir_builder builder = at_start(shader);
   const auto read = [&](builtin_variable builtin) {
      return builder.variable(declare_builtin(shader, variable_mode::input, builtin, integer));
   };
   const auto replace = [&](builtin_variable builtin, const auto &value) {
      ir_variable *input = find_builtin(shader, variable_mode::input, builtin);
      if (!input)
         return;
      make_local(*input);
      builder.assign(input, builder.convert(value(), input->type->base));
   };

   replace(vertex_id, [&] { return read(vertex_index); });
   replace(instance_id, [&] {
      return builder.operation(opcode::subtract,
                               {builder.convert(read(instance_index), base_type::int32),
                                builder.convert(read(base_instance), base_type::int32)});
   });
   // The device gives the first vertex of a draw that has no indices.
   if (!switches.has_base_vertex)
      replace(base_vertex, [&] { return builder.int_constant(0); });
}

void finish_vertices(ir_shader &shader, const shader_switches &switches)
{
   using enum builtin_variable;
   if (switches.clip_planes)
      clip_by_planes(shader, switches.clip_planes);
   ir_variable *eye = find_builtin(shader, variable_mode::output, clip_vertex);
   if (eye && eye->qualifiers.xfb_offset == glsl::unset)
      make_local(*eye);
   for (const builtin_variable builtin :
        {front_color, back_color, front_secondary_color, back_secondary_color}) {
      ir_variable *output = find_builtin(shader, variable_mode::output, builtin);
      if (output && switches.clamps_vertex_colors)
         clamp_color(shader, *output);
   }
}

ir_shader make_control_stage(const ir_shader &evaluation, uint32_t patch_vertices)
{
   ir_shader shader(shader_stage::tessellation_control);
   shader.modes.output_vertices = int32_t(patch_vertices);
   shader.entry = shader.create_function("main", &void_type);
   shader.entry->is_defined = true;
   ir_builder builder = at_end(shader);
   copy_vertices(builder, evaluation, patch_vertices);

   for (const uint16_t is_inner : {0, 1}) {
      const uint32_t count = is_inner ? 2 : 4;
      ir_variable *levels = declare_builtin(shader, variable_mode::output,
                                            is_inner ? builtin_variable::tess_level_inner
                                                     : builtin_variable::tess_level_outer,
                                            shader.types.array(float_vector(1), count));
      levels->qualifiers.is_patch = true;
      levels->is_shared_output = true;
      ir_variable *defaults =
         declare_state(shader, glsl::gl_state::tessellation_levels, float_vector(count), is_inner);
      for (uint32_t i = 0; i < count; i++)
         builder.assign(builder.part(builder.variable(levels), i),
                        builder.component(builder.variable(defaults), i));
   }
   return shader;
}

void place_varyings(ir_shader &producer, ir_shader *consumer)
{
   uint32_t next = 0;
   const std::vector<ir_variable *> outputs = plain_varyings(producer, variable_mode::output, next);
   std::vector<ir_variable *> inputs;
   if (consumer)
      inputs = plain_varyings(*consumer, variable_mode::input, next);

   for (ir_variable *input : inputs) {
      if (is_placed(*input))
         continue;
      const auto found = std::ranges::find_if(outputs, [&](const ir_variable *output) {
         return glsl::linking_name(*output) == glsl::linking_name(*input) &&
                !glsl::block_of(*output) == !glsl::block_of(*input);
      });
      ir_variable *output = found == outputs.end() ? nullptr : *found;
      if (output && is_placed(*output)) {
         glsl::inherit_layout(*input, *output);
         if (is_placed(*input))
            continue;
      }
      input->qualifiers.location = int32_t(next);
      next = end_of(*input, consumer->stage);
      if (output && !is_placed(*output)) {
         output->qualifiers.location = input->qualifiers.location;
         next = std::max(next, end_of(*output, producer.stage));
      }
   }
   for (ir_variable *output : outputs) {
      if (!is_placed(*output)) {
         output->qualifiers.location = int32_t(next);
         next = end_of(*output, producer.stage);
      }
   }
}

} // namespace tepui::gl
