#include "compiler/passes/lower/matrices.h"

#include <bit>

namespace tepui::lowering_steps {
namespace {

/// A vector or matrix from `make_part(index)`.
template <typename Make>
ir_expression *construct_each(ir_builder &builder, const ir_type *type, Make &&make_part)
{
   ir_expression *parts[4];
   for (unsigned i = 0; i < type->part_count(); i++)
      parts[i] = make_part(i);
   return builder.construct(type, std::span(parts, type->part_count()));
}

/// The columns, each scaled by a component of the vector, and summed: a chain that fuses.
ir_expression *transform(ir_builder &builder, const matrix_columns &matrix, ir_reusable vector)
{
   ir_expression *sum = nullptr;
   for (unsigned i = 0; i < matrix.type->columns; i++) {
      ir_expression *term =
         builder.operation(opcode::multiply, {matrix.columns[i], builder.component(vector, i)});
      sum = sum ? builder.operation(opcode::add, {sum, term}) : term;
   }
   return sum;
}

ir_expression *matrix_product(ir_builder &builder, const ir_type *type, const matrix_columns &left,
                              const matrix_columns &right)
{
   if (right.type->is_vector())
      return transform(builder, left, right.columns[0]);
   return construct_each(builder, type, [&](unsigned i) {
      if (right.type->is_scalar())
         return builder.operation(opcode::multiply, {left.columns[i], right.columns[0]});
      if (left.type->is_vector())
         return builder.operation(opcode::dot, {left.columns[0], right.columns[i]});
      return transform(builder, left, right.columns[i]);
   });
}

/// Laplace expansion. The minors of an inverse overlap, so each is computed once.
class minor_table {
public:
   minor_table(ir_builder &builder, const matrix_columns &matrix)
      : builder(builder), matrix(matrix), all((1U << matrix.type->columns) - 1)
   {
   }

   ir_expression *determinant() { return minor_of(all, all); }

   ir_expression *cofactor(unsigned column, unsigned row)
   {
      ir_expression *value = minor_of(all & ~(1U << column), all & ~(1U << row));
      return (column + row) % 2 ? builder.operation(opcode::negate, {value}) : value;
   }

private:
   /// Of the columns and rows whose bits are set.
   ir_expression *minor_of(unsigned columns, unsigned rows)
   {
      const unsigned first = std::countr_zero(columns);
      if (std::has_single_bit(columns))
         return builder.component(matrix.columns[first], std::countr_zero(rows));
      std::optional<ir_reusable> &known = minors[columns][rows];
      if (known)
         return *known;

      ir_expression *sum = nullptr;
      const ir_swizzle each = ir_swizzle::of_mask(rows);
      for (unsigned i = 0; i < each.count; i++) {
         const unsigned row = each.components[i];
         ir_expression *term = builder.operation(
            opcode::multiply, {builder.component(matrix.columns[first], row),
                               minor_of(columns & ~(1U << first), rows & ~(1U << row))});
         sum = sum ? builder.operation(i % 2 ? opcode::subtract : opcode::add, {sum, term}) : term;
      }
      return known.emplace(builder.reuse(sum));
   }

   ir_builder &builder;
   const matrix_columns &matrix;
   const unsigned all;
   std::optional<ir_reusable> minors[16][16];
};

ir_expression *matrix_inverse(ir_builder &builder, const matrix_columns &matrix)
{
   minor_table minors(builder, matrix);
   ir_expression *one = builder.constant_number(scalar_type(matrix.type->base), 1);
   const ir_reusable scale =
      builder.reuse(builder.operation(opcode::divide, {one, minors.determinant()}));
   return construct_each(builder, matrix.type, [&](unsigned column) {
      ir_expression *adjugate = construct_each(
         builder, matrix.type->part(0), [&](unsigned row) { return minors.cofactor(row, column); });
      return builder.operation(opcode::multiply, {adjugate, scale});
   });
}

} // namespace

ir_expression *expand_matrix_operation(ir_builder &builder, const ir_expression &operation,
                                       const matrix_columns &left, const matrix_columns &right)
{
   const ir_type *type = operation.type;
   switch (operation.op) {
   case opcode::matrix_multiply: return matrix_product(builder, type, left, right);
   case opcode::outer_product:
      return construct_each(builder, type, [&](unsigned column) {
         return builder.operation(opcode::multiply,
                                  {left.columns[0], builder.component(right.columns[0], column)});
      });
   case opcode::transpose:
      return construct_each(builder, type, [&](unsigned column) {
         return construct_each(builder, type->part(0), [&](unsigned row) {
            return builder.component(left.columns[row], column);
         });
      });
   case opcode::determinant: return minor_table(builder, left).determinant();
   default: return matrix_inverse(builder, left);
   }
}

} // namespace tepui::lowering_steps
