#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// Calls `visit(ir_expression *&)` on the root of each tree that the statement itself holds. For a
/// loop that is its exit condition, which is evaluated after its lists; all others come before.
template <typename Visit>
void for_each_tree(ir_statement &statement, Visit &&visit)
{
   if (auto *assign = statement.as<ir_assign>()) {
      visit(assign->value);
      visit(assign->target);
   } else if (auto *effect = statement.as<ir_effect>()) {
      visit(effect->operation);
   } else if (auto *branch = statement.as<ir_if>()) {
      visit(branch->condition);
   } else if (auto *choice = statement.as<ir_switch>()) {
      visit(choice->selector);
   } else if (auto *loop = statement.as<ir_loop>(); loop && loop->exit_condition) {
      visit(loop->exit_condition);
   } else if (auto *exit = statement.as<ir_return>(); exit && exit->value) {
      visit(exit->value);
   }
}

/// Calls `visit(ir_list &)` on each list directly within the statement, in order.
template <typename Visit>
void for_each_list(ir_statement &statement, Visit &&visit)
{
   if (auto *block = statement.as<ir_block>()) {
      visit(block->body);
   } else if (auto *branch = statement.as<ir_if>()) {
      visit(branch->then_body);
      visit(branch->else_body);
   } else if (auto *choice = statement.as<ir_switch>()) {
      for (ir_case &label : choice->cases)
         visit(label.body);
   } else if (auto *loop = statement.as<ir_loop>()) {
      visit(loop->body);
      visit(loop->continuing);
   }
}

/// Calls `visit(ir_statement &)` on every statement at any depth, before those within it.
template <typename Visit>
void walk_statements(const ir_list &list, Visit &&visit)
{
   for (ir_statement &statement : list) {
      visit(statement);
      for_each_list(statement, [&](ir_list &inner) { walk_statements(inner, visit); });
   }
}

/// Calls `visit(ir_expression *&)` on every node of a tree, operands first. It may replace the
/// node.
template <typename Visit>
void walk_tree(ir_expression *&node, Visit &&visit)
{
   for (ir_expression *&operand : node->operands())
      walk_tree(operand, visit);
   visit(node);
}

/// walk_tree on every tree of every statement.
template <typename Visit>
void walk_expressions(const ir_list &list, Visit &&visit)
{
   walk_statements(list, [&](ir_statement &statement) {
      for_each_tree(statement, [&](ir_expression *&tree) { walk_tree(tree, visit); });
   });
}

/// Calls `visit(ir_expression *&)` on the values that a path computes with: its indices, addresses,
/// offsets and coordinates.
template <typename Visit>
void for_each_path_value(ir_expression &path, Visit &&visit)
{
   const bool continues = path.operand_count > 0 && path.op != opcode::pointee &&
                          path.op != opcode::shared_at &&
                          !(path.op == opcode::buffer_at && path.operand(0)->type->is_scalar());
   if (continues)
      for_each_path_value(*path.operand(0), visit);
   for (ir_expression *&operand : path.operands().subspan(continues))
      visit(operand);
}

/// Whether an operand names a place, which must stay as it is apart from its indices: a path that
/// the opcode takes, anything opaque, a payload, or the argument for an `out` or `inout` parameter.
bool is_place_operand(const ir_expression &parent, unsigned index);

/// Recomputes the types along all paths, after variables were given new ones, as when implicit
/// arrays get their size.
void retype_paths(ir_shader &shader);

} // namespace tepui
