// Folding, and the rules that depend on the shape of a value.
//
//    vec4(a.xyz, 1.0).zy                               =>   a.zy
//    vec3(v.x, v.y, v.z)                               =>   v.xyz
//    add(s.xxx, t.xxx)                                 =>   add(s, t).xxx
//    matrix_multiply(matrix_multiply(a, b), v)         =>   a by the product of b and v
//
// A pattern in algebra_rules.inc has a fixed number of operands and no payload, so it cannot say
// these.

#include "compiler/passes/simplify.h"

#include "compiler/passes/rewrite.h"

#include <algorithm>

namespace tepui {
namespace {

ir_expression *swizzled(ir_builder &builder, ir_expression *value, ir_swizzle swizzle)
{
   ir_expression *result = builder.swizzle(value, swizzle);
   return result == value ? value : simplify(builder, result);
}

/// The model's operation and flags on other operands.
ir_expression *rebuilt(ir_builder &builder, const ir_expression &model, const ir_type *type,
                       operand_list operands)
{
   ir_expression *node = builder.node(model.op, type, operands, model.payload);
   node->is_precise = model.is_precise;
   node->is_relaxed = model.is_relaxed;
   return simplify(builder, node);
}

ir_expression *swizzle_of_construct(ir_builder &builder, const ir_expression &node)
{
   const ir_expression &whole = *node.operand(0);
   struct run {
      unsigned operand;
      ir_swizzle swizzle;
   };
   run runs[4] = {};
   unsigned run_count = 0;
   unsigned used = 0;
   for (unsigned i = 0; i < node.swizzle().count; i++) {
      unsigned component = node.swizzle().components[i];
      unsigned operand = 0;
      while (component >= whole.operand(operand)->type->rows)
         component -= whole.operand(operand++)->type->rows;
      if (run_count == 0 || runs[run_count - 1].operand != operand) {
         if (used >> operand & 1)
            return nullptr;
         used |= 1U << operand;
         runs[run_count++].operand = operand;
      }
      ir_swizzle &swizzle = runs[run_count - 1].swizzle;
      swizzle.components[swizzle.count++] = uint8_t(component);
   }

   ir_expression *parts[4];
   for (unsigned i = 0; i < run_count; i++)
      parts[i] = swizzled(builder, whole.operand(runs[i].operand), runs[i].swizzle);
   return run_count == 1 ? parts[0]
                         : rebuilt(builder, whole, node.type, std::span(parts, run_count));
}

/// Computes only the components that are wanted.
ir_expression *swizzle_of_operation(ir_builder &builder, const ir_expression &node)
{
   const ir_expression &operation = *node.operand(0);
   ir_expression *operands[4];
   for (unsigned i = 0; i < operation.operand_count; i++) {
      ir_expression *operand = operation.operand(i);
      operands[i] =
         operand->type->is_vector() ? swizzled(builder, operand, node.swizzle()) : operand;
   }
   return rebuilt(builder, operation, node.type, std::span(operands, operation.operand_count));
}

ir_expression *simplify_swizzle(ir_builder &builder, ir_expression &node)
{
   ir_expression *base = node.operand(0);
   if (base->op == opcode::swizzle)
      return simplify(builder, builder.swizzle(base, node.swizzle()));
   if (base->op == opcode::undefined)
      return builder.undefined(node.type);
   if (base->op == opcode::construct)
      return swizzle_of_construct(builder, node);
   // In SPIR-V a vector operation costs no more than a scalar one, and each swizzle does.
   if (builder.shader.is_lowered && base->has(property::per_component) &&
       node.type->rows < base->type->rows)
      return swizzle_of_operation(builder, node);

   bool is_identity = node.type == base->type;
   for (unsigned i = 0; i < node.swizzle().count; i++)
      is_identity &= node.swizzle().components[i] == i;
   return is_identity ? base : nullptr;
}

ir_expression *simplify_part(ir_builder &builder, ir_expression &node)
{
   ir_expression *base = node.operand(0);
   if (base->op == opcode::undefined)
      return builder.undefined(node.type);
   if (node.op == opcode::index && !node.operand(1)->is_constant())
      return nullptr;

   // An index out of bounds may give any value.
   uint64_t index = node.op == opcode::member ? node.member_index() : node.operand(1)->values()[0];
   if (index >= base->type->part_count())
      index = 0;
   if (base->type->is_vector())
      return swizzled(builder, base, ir_swizzle::range(index, 1));
   return base->op == opcode::construct ? base->operand(index) : nullptr;
}

/// One swizzle for two neighbours that pick from the same value, else null.
ir_expression *joined(ir_builder &builder, ir_expression *left, ir_expression *right)
{
   const auto base_of = [](ir_expression *node) {
      return node->op == opcode::swizzle ? node->operand(0) : node;
   };
   if (left->is_constant() || left->op == opcode::undefined ||
       !same_tree(*base_of(left), *base_of(right)))
      return nullptr;

   ir_swizzle both{};
   for (const ir_expression *node : {left, right}) {
      for (uint8_t i = 0; i < node->type->rows; i++)
         both.components[both.count++] =
            node->op == opcode::swizzle ? node->swizzle().components[i] : i;
   }
   return builder.swizzle(base_of(left), both);
}

ir_expression *simplify_vector(ir_builder &builder, ir_expression &node)
{
   ir_expression *parts[4];
   unsigned count = 0;
   bool is_changed = false;
   const auto append = [&](ir_expression *part) {
      ir_expression *both = count > 0 ? joined(builder, parts[count - 1], part) : nullptr;
      is_changed |= both != nullptr;
      count -= both != nullptr;
      parts[count++] = both ? both : part;
   };
   for (ir_expression *operand : node.operands()) {
      if (operand->op == opcode::construct) {
         std::ranges::for_each(operand->operands(), append);
         is_changed = true;
      } else {
         append(operand);
      }
   }

   if (count == 1)
      return parts[0];
   if (!is_changed)
      return nullptr;
   return builder.fold(builder.node(opcode::construct, node.type, std::span(parts, count)));
}

/// An aggregate or matrix that is rebuilt from all its own parts.
ir_expression *simplify_aggregate(const ir_expression &node)
{
   for (unsigned i = 0; i < node.operand_count; i++) {
      const ir_expression &part = *node.operand(i);
      const bool is_part =
         part.op == opcode::member
            ? part.member_index() == i
            : part.op == opcode::index && part.operand(1)->is_constant_of(double(i));
      if (!is_part || part.operand(0)->type != node.type ||
          (i > 0 && !same_tree(*part.operand(0), *node.operand(0)->operand(0))))
         return nullptr;
   }
   return node.operand(0)->operand(0);
}

bool is_reinterpretation(const ir_expression &node)
{
   if (node.op != opcode::convert)
      return node.op == opcode::bitcast;
   const ir_type &from = *node.operand(0)->type;
   return from.is_integer() && node.type->is_integer() &&
          bit_size(from.base) == bit_size(node.type->base);
}

ir_expression *simplify_conversion(ir_builder &builder, ir_expression &node)
{
   const ir_expression &inner = *node.operand(0);
   if (inner.op != opcode::convert && inner.op != opcode::bitcast)
      return nullptr;
   ir_expression *source = inner.operand(0);
   const base_type from = source->type->base;
   if (is_reinterpretation(node) && is_reinterpretation(inner))
      return source->type == node.type ? source : nullptr;
   if (node.op != opcode::convert || inner.op != opcode::convert)
      return nullptr;

   // Every number type holds a boolean, and a wider one of the same kind holds every value.
   if (from == base_type::boolean)
      return source->type == node.type ? source : rebuilt(builder, node, node.type, {source});
   const base_type middle = inner.type->base;
   const bool is_lossless = is_float(from) == is_float(middle) && bit_size(middle) > bit_size(from);
   return is_lossless && source->type == node.type ? source : nullptr;
}

/// A boolean that went through a number, as it does in memory.
ir_expression *simplify_comparison(ir_builder &builder, const ir_expression &node)
{
   const ir_expression &number = *node.operand(0);
   if (number.op != opcode::convert || !number.operand(0)->type->is_boolean())
      return nullptr;
   const bool is_zero = node.operand(1)->is_constant_of(0);
   if (!is_zero && !node.operand(1)->is_constant_of(1))
      return nullptr;
   if (is_zero == (node.op == opcode::not_equal))
      return number.operand(0);
   return simplify(builder, builder.node(opcode::logical_not, node.type, {number.operand(0)}));
}

/// Two products with a vector take a quarter of the work of a product of two 4x4 matrices.
ir_expression *simplify_matrix_product(ir_builder &builder, const ir_expression &node)
{
   const ir_expression &product = *node.operand(0);
   if (!node.operand(1)->type->is_vector() || product.op != opcode::matrix_multiply ||
       node.is_precise || product.is_precise)
      return nullptr;
   ir_expression *left = product.operand(0);
   ir_expression *right = product.operand(1);
   if (!left->type->is_matrix() || !right->type->is_matrix())
      return nullptr;

   ir_expression *vector = builder.variable(builder.store_temporary(node.operand(1)));
   const ir_type *column = vector_type(node.type->base, right->type->rows);
   return rebuilt(builder, node, node.type,
                  {left, rebuilt(builder, node, column, {right, vector})});
}

/// Whether all components are one scalar, which scalar_of() can give at no cost.
bool is_splat(const ir_expression &node)
{
   if (node.op == opcode::swizzle)
      return node.operand(0)->type->is_scalar();
   return node.is_constant() && std::ranges::count(node.values(), node.values()[0]) ==
                                   std::ptrdiff_t(node.values().size());
}

ir_expression *scalar_of(ir_builder &builder, ir_expression *splat)
{
   return builder.component(splat, 0);
}

ir_expression *simplify_splats(ir_builder &builder, const ir_expression &node)
{
   const unsigned rows = node.type->rows;
   const ir_type *scalar = scalar_type(node.type->base);
   if (std::ranges::all_of(node.operands(), [](auto *operand) { return is_splat(*operand); })) {
      ir_expression *operands[4];
      for (unsigned i = 0; i < node.operand_count; i++)
         operands[i] = scalar_of(builder, node.operand(i));
      const std::span scalars(operands, node.operand_count);
      return builder.splat(rebuilt(builder, node, scalar, scalars), rows);
   }

   // (v * s) * t is v * (s * t): one vector product less.
   const ir_expression &inner = *node.operand(0);
   if (node.op != opcode::multiply || inner.op != opcode::multiply || node.is_precise ||
       inner.is_precise || !is_splat(*node.operand(1)) || scalar->base == base_type::float16)
      return nullptr;
   const unsigned side = is_splat(*inner.operand(1));
   if (!is_splat(*inner.operand(side)) ||
       (inner.operand(side)->is_constant() && node.operand(1)->is_constant()))
      return nullptr;
   ir_expression *factor =
      rebuilt(builder, node, scalar,
              {scalar_of(builder, inner.operand(side)), scalar_of(builder, node.operand(1))});
   return rebuilt(builder, node, node.type,
                  {inner.operand(1 - side), builder.splat(builder.reuse(factor), rows)});
}

ir_expression *simplify_shape(ir_builder &builder, ir_expression &node)
{
   switch (node.op) {
   case opcode::swizzle: return simplify_swizzle(builder, node);
   case opcode::member:
   case opcode::index: return simplify_part(builder, node);
   case opcode::construct:
      return node.type->is_scalar_or_vector() ? simplify_vector(builder, node)
                                              : simplify_aggregate(node);
   case opcode::convert:
   case opcode::bitcast: return simplify_conversion(builder, node);
   case opcode::equal:
   case opcode::not_equal: return simplify_comparison(builder, node);
   case opcode::matrix_multiply: return simplify_matrix_product(builder, node);
   default:
      return node.type->is_vector() && node.has(property::per_component)
                ? simplify_splats(builder, node)
                : nullptr;
   }
}

} // namespace

ir_expression *simplify(ir_builder &builder, ir_expression *value)
{
   if (value->operand_count == 0)
      return value;
   if (value->operand(0)->is_constant()) {
      if (ir_expression *folded = builder.fold(value); folded != value)
         return folded;
   }
   if (ir_expression *simpler = simplify_shape(builder, *value))
      return simpler;
   ir_expression *simpler = apply_algebra_rules(builder, *value);
   return simpler ? simpler : value;
}

} // namespace tepui
