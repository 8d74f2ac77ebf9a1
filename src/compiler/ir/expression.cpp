#include "compiler/ir/expression.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace tepui {

bool ir_expression::is_constant_of(double value) const
{
   if (!is_constant() || type->rows == 0)
      return false;
   return std::ranges::all_of(values(),
                              [&](ir_scalar bits) { return to_double(bits, type->base) == value; });
}

ir_expression *ir_expression::texture_operand(texture_role role) const
{
   assert(info(op).payload == payload_kind::roles);
   const unsigned bit = 1U << unsigned(role);
   return payload.roles & bit ? operand(std::popcount(payload.roles & (bit - 1))) : nullptr;
}

bool ir_expression::is_path() const
{
   const ir_expression *node = this;
   while (node->op == opcode::member || node->op == opcode::index)
      node = node->operand(0);
   return node->has(property::path_step);
}

bool ir_expression::is_in_memory() const
{
   const ir_expression *node = root();
   switch (node->op) {
   case opcode::variable: return node->variable()->is_memory();
   case opcode::buffer_at:
      return node->operand(0)->type->is_scalar() || node->operand(0)->is_in_memory();
   default: return node->has(property::path_step);
   }
}

bool same_payload(const ir_expression &left, const ir_expression &right)
{
   const ir_payload &a = left.payload;
   const ir_payload &b = right.payload;
   switch (info(left.op).payload) {
   case payload_kind::none: return true;
   case payload_kind::values:
      return a.values == b.values || std::ranges::equal(left.values(), right.values());
   case payload_kind::variable: return a.variable == b.variable;
   case payload_kind::function: return a.function == b.function;
   case payload_kind::text: return std::strcmp(a.text, b.text) == 0;
   case payload_kind::number: return a.number == b.number;
   case payload_kind::swizzle:
      return std::memcmp(a.swizzle.components, b.swizzle.components, a.swizzle.count) == 0;
   case payload_kind::roles: return a.roles == b.roles;
   case payload_kind::order:
      return a.order.execution == b.order.execution && a.order.memory == b.order.memory &&
             a.order.semantics == b.order.semantics;
   case payload_kind::reduction:
      return a.reduction.operation == b.reduction.operation &&
             a.reduction.cluster_size == b.reduction.cluster_size;
   case payload_kind::access:
      return a.access.alignment == b.access.alignment && a.access.flags == b.access.flags;
   case payload_kind::words: return a.words == b.words;
   }
   return false;
}

bool same_tree(const ir_expression &left, const ir_expression &right)
{
   if (left.op != right.op || left.type != right.type ||
       left.operand_count != right.operand_count || left.is_precise != right.is_precise ||
       left.is_nonuniform != right.is_nonuniform || left.is_relaxed != right.is_relaxed ||
       !same_payload(left, right))
      return false;
   for (unsigned i = 0; i < left.operand_count; i++) {
      if (!same_tree(*left.operand(i), *right.operand(i)))
         return false;
   }
   return true;
}

const ir_layout *layout_at(const ir_expression &path)
{
   if (path.op == opcode::pointee)
      return path.operand(0)->type->layout;
   if (path.op == opcode::member || path.op == opcode::index || path.op == opcode::swizzle) {
      const ir_expression &base = *path.operand(0);
      if (const ir_layout *outer = layout_at(base)) {
         if (path.op == opcode::member)
            return outer->members[path.member_index()].layout;
         return base.type->is_array() ? outer->element : outer;
      }
   }
   const bool is_block_variable = path.type->is_block && path.root_variable() &&
                                  !path.root_variable()->belongs_to_function() &&
                                  path.root_variable()->mode != variable_mode::global;
   return is_block_variable ? path.type->layout : nullptr;
}

uint8_t access_at(const ir_expression &path)
{
   switch (path.op) {
   case opcode::variable: return path.variable()->qualifiers.access;
   case opcode::member:
      return path.operand(0)->type->members[path.member_index()].qualifiers.access |
             access_at(*path.operand(0));
   case opcode::index:
   case opcode::swizzle:
   case opcode::texel: return access_at(*path.operand(0));
   case opcode::buffer_at:
   case opcode::shared_at: return path.payload.access.flags;
   default: return 0;
   }
}

} // namespace tepui
