#pragma once

#include "compiler/glsl/builtins/state_slots.h"
#include "compiler/ir/builder.h"
#include "compiler/ir/visit.h"

/// Small tools for the passes that bring OpenGL's shaders to the device's terms. They expect a
/// shader that is one function with one exit.
namespace tepui::gl {

inline const ir_type *float_vector(unsigned components)
{
   return vector_type(base_type::float32, components);
}

/// Null if the shader has no such variable.
ir_variable *find_builtin(const ir_shader &shader, variable_mode mode, builtin_variable builtin);

/// The shader's own variable, or else a new one.
ir_variable *declare_builtin(ir_shader &shader, variable_mode mode, builtin_variable builtin,
                             const ir_type *type);

/// A new uniform for some state. The elements of an array have the indices from `first_index` on.
ir_variable *declare_state(ir_shader &shader, glsl::gl_state state, const ir_type *type,
                           uint16_t first_index = 0, uint8_t variant = 0);

/// Makes an input or output a local, with all its uses.
void make_local(ir_variable &variable);

/// Returns a new local that all reads of the input now go to, for the caller to assign at the
/// start. `interpolateAt` keeps the input.
ir_variable *stand_in_for(ir_shader &shader, const ir_variable &input);

inline ir_expression *saturate(ir_builder &builder, ir_expression *value)
{
   return builder.operation(
      opcode::clamp, {value, builder.zero(value->type), builder.constant_number(value->type, 1)});
}

inline ir_builder at_start(ir_shader &shader)
{
   return ir_builder(shader, {&shader.entry->body, shader.entry->body.first()});
}

inline ir_builder at_end(ir_shader &shader)
{
   return ir_builder(shader, {&shader.entry->body, nullptr});
}

/// Calls `visit(ir_statement &)` on every statement, with the cursor where its trees
/// are evaluated.
template <typename Visit>
void walk_with_cursor(ir_builder &builder, ir_list &list, Visit &&visit)
{
   for (ir_statement &statement : list) {
      for_each_list(statement, [&](ir_list &inner) { walk_with_cursor(builder, inner, visit); });
      builder.move_before(list, statement);
      if (auto *loop = statement.as<ir_loop>())
         builder.move_to_end(loop->continuing);
      visit(statement);
   }
}

/// Calls `add(ir_builder &)` at each place where a vertex's outputs are taken.
template <typename Add>
void at_each_vertex(ir_shader &shader, Add &&add)
{
   ir_builder builder = at_end(shader);
   if (shader.stage != shader_stage::geometry)
      return add(builder);
   walk_with_cursor(builder, shader.entry->body, [&](const ir_statement &statement) {
      const auto *effect = statement.as<ir_effect>();
      if (effect && effect->operation->op == opcode::emit_vertex)
         add(builder);
   });
}

} // namespace tepui::gl
