#include "compiler/passes/rewrite.h"

#include <algorithm>

namespace tepui {

code_size measure(const ir_list &list)
{
   code_size size{.depth = 1};
   for (ir_statement &statement : list) {
      size.nodes++;
      for_each_tree(statement, [&](ir_expression *&tree) {
         walk_tree(tree, [&](const ir_expression *) { size.nodes++; });
      });
      for_each_list(statement, [&](const ir_list &inner) {
         const code_size within = measure(inner);
         size.nodes += within.nodes;
         size.depth = std::max(size.depth, within.depth + 1);
      });
   }
   return size;
}

uint32_t instruction_cost(const ir_expression &tree)
{
   uint32_t cost = 0;
   uint32_t width = tree.type->rows * tree.type->columns;
   for (const ir_expression *operand : tree.operands()) {
      cost += instruction_cost(*operand);
      width = std::max<uint32_t>(width, operand->type->rows * operand->type->columns);
   }

   switch (tree.op) {
   case opcode::constant:
   case opcode::undefined:
   case opcode::variable:
   case opcode::member:
   case opcode::swizzle:
   case opcode::construct:
   case opcode::combine:
   case opcode::bitcast:
   case opcode::negate:
   case opcode::abs: return cost;
   case opcode::index: return cost + !tree.operand(1)->is_constant();
   case opcode::buffer_at:
   case opcode::shared_at:
   case opcode::load: return cost + 1;
   case opcode::divide:
   case opcode::remainder:
   case opcode::modulo: return cost + width * (tree.type->is_float() ? 2 : 8);
   default: return cost + std::max(width, 1U);
   }
}

variable_part variable_part::step(const ir_expression &node) const
{
   if (!is_exact)
      return *this;
   uint64_t index = UINT64_MAX;
   if (node.op == opcode::member)
      index = node.member_index();
   else if (node.operand(1)->is_constant() && !type->length_constant)
      index = node.operand(1)->values()[0];
   if (index >= type->part_count())
      return {variable, type, offset, false};
   return {variable, node.type, offset + type->part_offset(index), true};
}

variable_part locate(const ir_expression &path)
{
   if (path.op == opcode::variable)
      return {path.variable(), path.type, 0, true};
   if (path.op == opcode::member || path.op == opcode::index)
      return locate(*path.operand(0)).step(path);
   return {};
}

unsigned cut_deep_tree(ir_builder &builder, ir_expression &tree)
{
   unsigned deepest = 0;
   for (unsigned i = 0; i < tree.operand_count; i++) {
      ir_expression *&operand = tree.operands()[i];
      unsigned depth = cut_deep_tree(builder, *operand);
      if (depth >= rewriting_depth && !operand->type->contains_opaque && !operand->is_in_memory() &&
          !names_place(tree, i) && !(i == 0 && tree.is_path() && operand->is_path())) {
         operand = builder.variable(builder.store_temporary(operand));
         depth = 1;
      }
      deepest = std::max(deepest, depth);
   }
   return deepest + 1;
}

bool keep_in_bounds(ir_builder &builder, ir_expression &node)
{
   if (node.op != opcode::index || !node.operand(1)->is_constant())
      return false;
   // Arrays in buffers are often declared too short.
   const ir_type &type = *node.operand(0)->type;
   if (node.operand(1)->values()[0] < type.part_count() || type.length_constant ||
       type.is_unsized_array() || (type.is_array() && layout_at(*node.operand(0))))
      return false;
   node.operands()[1] = builder.int_constant(int32_t(type.part_count() - 1));
   return true;
}

bool keep_path_in_bounds(ir_builder &builder, ir_expression &path)
{
   if (path.operand_count == 0 || !path.has(property::path_step))
      return false;
   const bool is_changed = keep_in_bounds(builder, path);
   return keep_path_in_bounds(builder, *path.operand(0)) || is_changed;
}

void retarget_breaks(const ir_list &list, const ir_statement &from, ir_statement &to)
{
   walk_statements(list, [&](ir_statement &statement) {
      if (auto *exit = statement.as<ir_break>(); exit && exit->target == &from)
         exit->target = &to;
   });
}

ir_statement *replace_statement(ir_list &list, ir_statement &statement, ir_list &replacement)
{
   ir_statement *following = replacement.is_empty() ? statement.next : replacement.first();
   list.splice_before(&statement, replacement);
   list.remove(&statement);
   return following;
}

} // namespace tepui
