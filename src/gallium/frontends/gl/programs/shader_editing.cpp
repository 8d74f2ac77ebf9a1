#include "gallium/frontends/gl/programs/shader_editing.h"

namespace tepui::gl {

ir_variable *find_builtin(const ir_shader &shader, variable_mode mode, builtin_variable builtin)
{
   for (ir_variable *variable : shader.variables) {
      if (variable->mode == mode && variable->qualifiers.builtin == builtin)
         return variable;
   }
   return nullptr;
}

ir_variable *declare_builtin(ir_shader &shader, variable_mode mode, builtin_variable builtin,
                             const ir_type *type)
{
   ir_variable *variable = find_builtin(shader, mode, builtin);
   if (!variable) {
      variable = shader.create_variable(mode, type, tepui::name_of(builtin));
      variable->qualifiers.builtin = builtin;
   }
   variable->is_statically_used = true;
   return variable;
}

ir_variable *declare_state(ir_shader &shader, glsl::gl_state state, const ir_type *type,
                           uint16_t first_index, uint8_t variant)
{
   const std::span<const ir_state_slot> from_zero =
      glsl::make_state_slots(state, variant, type, shader.memory());
   std::vector<ir_state_slot> slots(from_zero.begin(), from_zero.end());
   for (ir_state_slot &slot : slots)
      slot.tokens[1] += first_index;
   ir_variable *uniform =
      shader.create_variable(variable_mode::uniform, type, tepui::name_of(state));
   uniform->set_state_slots(shader.memory(), slots);
   return uniform;
}

void make_local(ir_variable &variable)
{
   variable.mode = variable_mode::local;
   variable.qualifiers = ir_qualifiers();
   variable.initializer = nullptr;
}

ir_variable *stand_in_for(ir_shader &shader, const ir_variable &input)
{
   ir_variable *local = shader.create_variable(variable_mode::local, input.type,
                                               tepui::name_of(input.qualifiers.builtin));
   walk_expressions(shader.entry->body, [&](ir_expression *node) {
      if (node->op == opcode::variable && node->variable() == &input)
         node->payload.variable = local;
      if (node->op < opcode::interpolate_at_centroid || node->op > opcode::interpolate_at_offset)
         return;
      while (node->op != opcode::variable)
         node = node->operand(0);
      if (node->variable() == local)
         node->payload.variable = shader.variables[input.id];
   });
   return local;
}

} // namespace tepui::gl
