#include "compiler/glsl/semantics/constants.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

bool is_specialization_node(const ir_expression &node)
{
   using enum opcode;
   switch (node.op) {
   case constant: return true;
   case variable: return node.variable()->mode == variable_mode::specialization_constant;
   case construct: return !node.type->is_reference();
   case member:
   case swizzle:
   case select: return true;
   case index: return node.operand(1)->is_constant();
   case convert:
      return !node.type->is_reference() && !node.type->is_matrix() &&
             node.type->is_float() == node.operand(0)->type->is_float();
   case negate:
   case add:
   case subtract:
   case multiply:
   case divide:
   case remainder:
   case less:
   case less_equal:
   case equal:
   case not_equal:
   case logical_not:
   case logical_and:
   case logical_or:
   case bit_not:
   case bit_and:
   case bit_or:
   case bit_xor:
   case shift_left:
   case shift_right: return !node.operand(0)->type->is_float();
   default: return false;
   }
}

} // namespace

bool is_specialization_tree(const ir_expression &tree)
{
   return is_specialization_node(tree) &&
          std::ranges::all_of(tree.operands(), [](const ir_expression *operand) {
             return is_specialization_tree(*operand);
          });
}

ir_variable *specialization_constants::create(std::string_view name, int32_t id,
                                              ir_expression *default_value, source_location at)
{
   ir_variable *created = state.shader.create_variable(variable_mode::specialization_constant,
                                                       default_value->type, name);
   created->number = id;
   created->initializer = default_value;
   created->declared_at = at;
   return created;
}

ir_variable *specialization_constants::derive(std::optional<std::string_view> name,
                                              ir_expression *tree, source_location at)
{
   if (tree->op == opcode::variable)
      return tree->variable();
   ir_variable *created = create(name.value_or(""), ir_variable::unset, tree, at);
   ir_expression *computed = default_value(*tree);
   defaults.resize(state.shader.variables.size());
   defaults[created->id] = computed;
   return created;
}

ir_expression *specialization_constants::default_value(const ir_expression &tree)
{
   if (tree.op == opcode::variable) {
      const ir_variable *constant = tree.variable();
      return constant->number == ir_variable::unset ? defaults[constant->id]
                                                    : constant->initializer;
   }
   ir_expression *copy = state.builder.node(tree.op, tree.type, tree.operands(), tree.payload);
   for (ir_expression *&operand : copy->operands())
      operand = default_value(*operand);
   return copy->is_constant() ? copy : state.builder.fold(copy);
}

bool specialization_constants::claim_id(int32_t id)
{
   const auto place = std::ranges::lower_bound(claimed_ids, id);
   if (place != claimed_ids.end() && *place == id)
      return false;
   claimed_ids.insert(place, id);
   return true;
}

std::optional<int64_t> constant_integer(context &state, const value &operand, std::string_view what)
{
   if (operand.is_error())
      return {};
   if (!operand.type()->is_integer() || !operand.type()->is_scalar())
      state.log.error(operand.at, "{} must be an integer, not '{}'", what,
                      type_name(operand.type()));
   else if (operand.level == constness::specialized)
      state.log.error(operand.at, "{} cannot depend on a specialization constant", what);
   else if (!operand.is_constant())
      state.log.error(operand.at, "{} must be a constant expression", what);
   else
      return operand.tree->integer_value();
   return {};
}

} // namespace tepui::glsl
