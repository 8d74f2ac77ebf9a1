#include "compiler/ir/visit.h"

#include "compiler/ir/builder.h"

namespace tepui {

bool is_place_operand(const ir_expression &parent, unsigned index)
{
   const ir_expression &operand = *parent.operand(index);
   if (operand.type->contains_opaque)
      return operand.is_path();
   switch (parent.op) {
   case opcode::call:
      return parent.callee()->parameters[index]->mode != variable_mode::parameter_in;
   case opcode::buffer_at: return index == 0 && !operand.type->is_scalar();
   case opcode::trace_ray:
   case opcode::execute_callable: return index + 1 == parent.operand_count;
   case opcode::emit_mesh_tasks: return index == 3;
   default: return index == 0 && parent.has(property::takes_path);
   }
}

void retype_paths(ir_shader &shader)
{
   for (ir_function *function : shader.functions) {
      walk_expressions(function->body, [&](ir_expression *&node) {
         if (node->op == opcode::variable)
            node->type = node->variable()->type;
         else if (node->op == opcode::member)
            node->type = node->operand(0)->type->part(node->member_index());
         else if (node->op == opcode::index)
            node->type = node->operand(0)->type->part(0);
         else if (node->op == opcode::array_length && node->operand(0)->type->length != 0)
            node = ir_builder(shader).uint_constant(node->operand(0)->type->length);
      });
   }
}

} // namespace tepui
