// What a stage's inputs and outputs need that no state changes.

#include "compiler/glsl/link/opengl_abi.h"
#include "compiler/glsl/link/steps.h"
#include "gallium/frontends/gl/programs/linking/steps.h"
#include "gallium/frontends/gl/programs/shader_editing.h"

#include <algorithm>

namespace tepui::gl {
namespace {

/// Generic and conventional.
constexpr uint32_t all_attributes = 2 * glsl::position_attribute;

ir_expression *captured_part(ir_builder &builder, const glsl::feedback_capture &capture)
{
   ir_expression *path = builder.variable(builder.shader.variables[capture.variable->id]);
   for (uint32_t offset = capture.first_component; path->type != capture.type;) {
      uint32_t part = path->type->part_count() - 1;
      while (path->type->part_offset(part) > offset)
         part--;
      offset -= path->type->part_offset(part);
      path = builder.part(path, part);
   }
   return path;
}

bool is_legacy(const ir_member &member)
{
   return member.qualifiers.builtin >= builtin_variable::clip_vertex;
}

void split_block(ir_shader &shader, ir_variable &instance)
{
   const ir_type *block = glsl::block_of(instance);
   std::vector<ir_member> kept;
   std::vector<uint32_t> new_indices;
   for (const ir_member &member : block->members) {
      new_indices.push_back(kept.size());
      if (!is_legacy(member))
         kept.push_back(member);
   }

   std::vector<ir_variable *> arrays(block->members.size());
   ir_builder builder(shader);
   walk_expressions(shader.entry->body, [&](ir_expression *&node) {
      if (node->op != opcode::member || node->root_variable() != &instance)
         return;
      const ir_member &member = block->members[node->member_index()];
      if (!is_legacy(member)) {
         node->payload.number = new_indices[node->member_index()];
         return;
      }
      ir_variable *&array = arrays[node->member_index()];
      if (!array) {
         array = shader.create_variable(
            instance.mode, shader.types.array(member.type, instance.type->length), member.name);
         array->qualifiers = member.qualifiers;
         array->is_shared_output = instance.is_shared_output;
         array->is_statically_used = true;
      }
      node = builder.index(builder.variable(array), node->operand(0)->operand(1));
   });
   if (kept.empty()) {
      instance.is_shared_output = false;
      return make_local(instance);
   }
   glsl::replace_members(instance, kept, shader);
   retype_paths(shader);
}

} // namespace

void qualify_captures(ir_shader &shader, std::span<const glsl::feedback_capture> captures)
{
   for (const glsl::feedback_capture &capture : captures)
      shader.variables[capture.variable->id]->qualifiers.xfb_offset = glsl::unset;

   for (const glsl::feedback_capture &capture : captures) {
      // A qualifier cannot name a part of a variable, so that is copied to an output of its own.
      ir_variable *output = shader.variables[capture.variable->id];
      if (capture.type != output->type) {
         output = shader.create_variable(variable_mode::output, capture.type, "");
         output->qualifiers.stream = capture.stream;
         output->qualifiers.interpolation = interpolation_mode::flat;
         at_each_vertex(shader, [&](ir_builder &builder) {
            builder.assign(output, captured_part(builder, capture));
         });
      }
      output->qualifiers.xfb_offset = int16_t(capture.offset);
      output->qualifiers.xfb_buffer = capture.buffer;
      output->qualifiers.has_xfb_buffer = true;
      output->is_statically_used = true;
   }
}

std::vector<placed_attribute> place_attributes(stage_in_link &stage, diagnostics &log)
{
   std::vector<ir_variable *> attributes;
   std::array<std::optional<placed_attribute>, all_attributes> slots;
   for (ir_variable *variable : stage.shader.variables) {
      if (variable->mode != variable_mode::input || !stage.is_live[variable->id])
         continue;
      ir_qualifiers &qualifiers = variable->qualifiers;
      if (const std::optional<uint32_t> attribute = glsl::conventional_attribute(*variable)) {
         qualifiers.builtin = builtin_variable::none;
         qualifiers.location = int32_t(*attribute);
      }
      if (glsl::is_builtin(*variable))
         continue;
      const uint32_t first = qualifiers.location;
      const uint32_t count = variable->type->location_count(true);
      const ir_type *element = variable->type->without_arrays();
      if (first >= all_attributes || count > all_attributes - first || element->is_structure())
         log.fatal(variable->declared_at, "the attribute at location {} does not fit", first);
      attributes.push_back(variable);
      for (uint32_t slot = first; slot < first + count; slot++) {
         if (!slots[slot])
            slots[slot] = {uint8_t(slot), 0, element->base, false};
         slots[slot]->is_wide |= bit_size(element->base) == 64 && element->rows > 2;
      }
   }

   std::vector<placed_attribute> inputs;
   uint32_t next = 0;
   for (std::optional<placed_attribute> &slot : slots) {
      if (!slot)
         continue;
      slot->location = uint8_t(next);
      next += slot->is_wide ? 2 : 1;
      inputs.push_back(*slot);
   }
   if (next > all_attributes)
      log.fatal(stage.shader.location, "the attributes take {} vectors, and the limit is {}", next,
                all_attributes);
   for (ir_variable *variable : attributes)
      variable->qualifiers.location = slots[variable->qualifiers.location]->location;
   return inputs;
}

void split_legacy_members(ir_shader &shader)
{
   for (size_t id = 0; id < shader.variables.size(); id++) {
      ir_variable &variable = *shader.variables[id];
      const ir_type *block = glsl::block_of(variable);
      if (block && variable.type->is_array() && std::ranges::any_of(block->members, is_legacy))
         split_block(shader, variable);
   }
}

} // namespace tepui::gl
