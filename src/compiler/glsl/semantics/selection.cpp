#include "compiler/glsl/semantics/selection.h"

#include "compiler/glsl/semantics/conversions.h"

namespace tepui::glsl {
namespace {

/// The operations that are worth doing for nothing, to save a branch.
constexpr int speculation_budget = 12;

bool may_fault(const ir_expression &node)
{
   switch (node.op) {
   case opcode::index: {
      const ir_type *base = node.operand(0)->type;
      return !node.operand(1)->is_constant() || base->length_constant || node.type->is_block;
   }
   case opcode::divide:
   case opcode::remainder:
      return node.type->is_integer() &&
             !(node.operand(1)->is_constant() && node.type->is_scalar() &&
               node.operand(1)->integer_value() > 0);
   case opcode::array_length: return true;
   default: return node.type->contains_opaque;
   }
}

bool fits_budget(const ir_expression &node, int &budget)
{
   if (node.operand_count == 0)
      return true;
   if (!node.has(property::path_step) && node.op != opcode::swizzle)
      budget -= node.op == opcode::matrix_multiply || node.op == opcode::inverse ? 8 : 1;
   if (budget < 0 || may_fault(node))
      return false;
   for (const ir_expression *operand : node.operands()) {
      if (!fits_budget(*operand, budget))
         return false;
   }
   return true;
}

bool may_always_evaluate(const lazy_operand &operand)
{
   int budget = speculation_budget;
   return operand.statements.is_empty() && (operand.content.level != constness::variable ||
                                            fits_budget(*operand.content.tree, budget));
}

ir_variable *create_result(context &state, const ir_type *type)
{
   return type->is_void() ? nullptr : state.shader.create_variable(variable_mode::local, type);
}

/// Appends an operand's statements to a list, and then stores its value.
void evaluate_into(context &state, ir_list &list, lazy_operand &operand, ir_variable *result)
{
   list.splice_before(nullptr, operand.statements);
   if (result)
      state.builder.within(list, [&] { state.builder.assign(result, operand.content.tree); });
}

/// Joins the arms from the last to the first. A few nest as if-else; the rest share one block,
/// which each leaves with its value, so that the depth stays bounded.
class conditional_builder {
public:
   conditional_builder(context &state, lazy_operand &last)
      : state(state), builder(state.builder), rest(last)
   {
   }

   void prepend(conditional_arm &arm)
   {
      value joined = arm.condition.content;
      joined.precision = precision_level::none;
      if (!unify(arm) || joined.is_error()) {
         rest.content = state.invalid(joined.at);
         return;
      }
      joined.absorb(arm.chosen.content);
      joined.absorb(rest.content);
      ir_list &list = arm.condition.statements;
      builder.within(list, [&] { joined = state.result(joined, join(arm)); });
      rest = {list, joined};
   }

private:
   void convert(lazy_operand &operand, const ir_type *type)
   {
      builder.within(operand.statements, [&] {
         operand.content = convert_implicitly(state, operand.content, type, "'?:'");
      });
   }

   bool unify(conditional_arm &arm)
   {
      const ir_type *first = arm.chosen.content.type();
      const ir_type *second = rest.content.type();
      if (first->is_error() || second->is_error())
         return false;
      if (first == second)
         return first->is_void() || require_whole_value(state, first, arm.at, "chosen by '?:'");
      if (converts(state.dialect, first, second)) {
         convert(arm.chosen, second);
      } else if (converts(state.dialect, second, first)) {
         convert(rest, first);
         shared_block = nullptr;
      } else {
         state.log.error(arm.at, "the operator '?:' cannot choose between '{}' and '{}'",
                         type_name(first), type_name(second));
         return false;
      }
      return true;
   }

   ir_expression *join(conditional_arm &arm)
   {
      ir_expression *condition = arm.condition.content.tree;
      const ir_type *type = rest.content.type();
      if (condition->is_constant()) {
         lazy_operand &taken = condition->integer_value() != 0 ? arm.chosen : rest;
         builder.cursor.list->splice_before(nullptr, taken.statements);
         shared_block = &taken == &rest ? shared_block : nullptr;
         return taken.content.tree;
      }
      if (type->is_scalar_or_vector() && may_always_evaluate(arm.chosen) &&
          may_always_evaluate(rest))
         return builder.operation(opcode::select,
                                  {condition, arm.chosen.content.tree, rest.content.tree});

      if (++branch_count <= 2) {
         result = create_result(state, type);
         ir_if *branch = builder.emit_if(condition);
         evaluate_into(state, branch->then_body, arm.chosen, result);
         evaluate_into(state, branch->else_body, rest, result);
      } else {
         join_in_block(arm);
      }
      return result ? builder.variable(result) : rest.content.tree;
   }

   void join_in_block(conditional_arm &arm)
   {
      if (shared_block) {
         rest.statements.remove(shared_block);
         shared_block->body.splice_before(shared_block->body.first(), rest.statements);
         builder.cursor.list->push_back(shared_block);
      } else {
         result = create_result(state, rest.content.type());
         shared_block = builder.emit_block();
         evaluate_into(state, shared_block->body, rest, result);
      }
      builder.cursor = {&shared_block->body, shared_block->body.first()};
      ir_if *branch = builder.emit_if(arm.condition.content.tree);
      evaluate_into(state, branch->then_body, arm.chosen, result);
      builder.move_to_end(branch->then_body);
      builder.emit_break(shared_block);
   }

   context &state;
   ir_builder &builder;
   lazy_operand &rest;
   /// If not null, the last of the statements in `rest`.
   ir_block *shared_block = nullptr;
   ir_variable *result = nullptr;
   uint32_t branch_count = 0;
};

} // namespace

value apply_short_circuit(context &state, token_kind operation, value left, lazy_operand &right)
{
   if (left.is_error() || right.content.is_error())
      return state.invalid(left.at);
   ir_builder &builder = state.builder;
   const bool is_and = operation == token_kind::and_and;
   left.absorb(right.content);
   if (may_always_evaluate(right))
      return state.result(left,
                          builder.operation(is_and ? opcode::logical_and : opcode::logical_or,
                                            {left.tree, right.content.tree}),
                          1);

   ir_variable *result = create_result(state, left.type());
   builder.assign(result, left.tree);
   ir_expression *goes_on = builder.variable(result);
   if (!is_and)
      goes_on = builder.operation(opcode::logical_not, {goes_on});
   evaluate_into(state, builder.emit_if(goes_on)->then_body, right, result);
   return state.result(left, builder.variable(result));
}

value apply_conditional(context &state, std::span<conditional_arm> arms, lazy_operand &last)
{
   conditional_builder chain(state, last);
   for (size_t i = arms.size(); i-- > 0;)
      chain.prepend(arms[i]);
   state.builder.cursor.list->splice_before(nullptr, last.statements);
   return last.content;
}

} // namespace tepui::glsl
