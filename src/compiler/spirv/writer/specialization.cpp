// OpSpecConstantOp has little beyond integer and boolean operations. A constant that is derived by
// any other becomes a private variable, which the entry point computes before all else.

#include "compiler/ir/visit.h"
#include "compiler/spirv/writer/expressions.h"

#include <algorithm>

namespace tepui::spirv_output {
namespace {

using namespace spv;

bool has_constant_instruction(const ir_expression &node)
{
   const ir_type *first = node.operand(0)->type;
   switch (node.op) {
   case opcode::member:
   case opcode::swizzle:
   case opcode::construct:
   case opcode::select:
   case opcode::quantize_to_half: return true;
   case opcode::index: return node.operand(1)->is_constant();
   case opcode::convert: return first->is_boolean() || first->is_float() == node.type->is_float();
   case opcode::bitcast:
      return first->is_integer() && node.type->is_integer() && first->rows == node.type->rows;
   default: break;
   }
   const opcode op = node.op;
   return !first->is_float() && ((op >= opcode::negate && op <= opcode::modulo) ||
                                 (op >= opcode::less && op <= opcode::logical_or) ||
                                 (op >= opcode::bit_not && op <= opcode::shift_right));
}

} // namespace

bool expression_writer::is_specializable(const ir_expression &node)
{
   if (types.contains(node.type, base_type::reference))
      return false;
   if (node.op == opcode::variable) {
      const ir_variable &variable = *node.variable();
      return variable.mode == variable_mode::constant ||
             variable.qualifiers.builtin == builtin_variable::workgroup_size ||
             (variable.mode == variable_mode::specialization_constant &&
              !bindings[variable.id].is_pointer);
   }
   if (node.operand_count == 0)
      return node.is_constant();
   return has_constant_instruction(node) &&
          std::ranges::all_of(node.operands(),
                              [&](const ir_expression *part) { return is_specializable(*part); });
}

spirv_id expression_writer::constant_value(const ir_expression &node)
{
   if (!is_specializable(node))
      return 0;
   const bool was_specializing = std::exchange(code.is_specializing, true);
   const spirv_id id = value(node);
   code.is_specializing = was_specializing;
   return id;
}

void expression_writer::declare_specialization_constant(const ir_variable &variable)
{
   binding &bound = bindings[variable.id];
   if (variable.declared_at.is_known())
      module.location = variable.declared_at;
   if (variable.number == ir_variable::unset) {
      const spirv_id first_new = module.id_bound();
      bound.id = constant_value(*variable.initializer);
      if (bound.id >= first_new)
         module.name(bound.id, variable.name);
   } else {
      const ir_scalar bits = variable.initializer->values()[0];
      const spirv_id type = types.of(variable.type);
      word_list literal(module.memory, 2);
      Op op = bits ? OpSpecConstantTrue : OpSpecConstantFalse;
      if (!variable.type->is_boolean()) {
         op = OpSpecConstant;
         type_table::add_literal(literal, variable.type->base, bits);
      }
      bound.id = module.new_id();
      module.add(section::declarations, op, {type, bound.id}, literal);
      module.decorate(bound.id, DecorationSpecId, {uint32_t(variable.number)});
      module.name(bound.id, variable.name);
      effects.push_back(bound.id);
   }
   if (bound.id == 0) {
      bound = {.id = interface.add_variable(StorageClassPrivate, types.of(variable.type)),
               .is_pointer = true,
               .storage = StorageClassPrivate};
      interface.describe(variable, bound.id, true);
      remaining_constants.push_back(&variable);
   }
   bound.is_bound = true;
}

void expression_writer::declare_specialization_constants()
{
   // A chain of constants may be long, so this is a search with a stack of its own.
   std::vector<const ir_variable *> stack;
   const auto push = [&](const ir_variable *variable) {
      if (variable && variable->mode == variable_mode::specialization_constant &&
          !bindings[variable->id].is_bound)
         stack.push_back(variable);
   };
   const auto declare_with_dependencies = [&](const ir_variable *root) {
      for (push(root); !stack.empty();) {
         const ir_variable &variable = *stack.back();
         const size_t size = stack.size();
         ir_expression *initializer = variable.initializer;
         walk_tree(initializer, [&](const ir_expression *node) {
            push(node->op == opcode::variable ? node->variable() : node->type->length_constant);
         });
         if (stack.size() != size)
            continue;
         stack.pop_back();
         if (!bindings[variable.id].is_bound)
            declare_specialization_constant(variable);
      }
   };
   for (const ir_variable *variable : shader.modes.workgroup_size_constants)
      declare_with_dependencies(variable);
   for (const ir_variable *variable : shader.variables)
      declare_with_dependencies(variable);
}

void expression_writer::compute_remaining_constants()
{
   for (const ir_variable *variable : remaining_constants)
      code.add(OpStore, {bindings[variable->id].id, value(*variable->initializer)});
}

} // namespace tepui::spirv_output
