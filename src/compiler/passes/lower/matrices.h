#pragma once

#include "compiler/ir/builder.h"

namespace tepui::lowering_steps {

/// A matrix as its columns. A vector or scalar has one.
struct matrix_columns {
   const ir_type *type = nullptr;
   ir_reusable columns[4];
};

/// Computes matrix_multiply, outer_product, transpose, determinant or inverse from vectors. A
/// result that is a matrix is a `construct` of its columns, or a constant.
ir_expression *expand_matrix_operation(ir_builder &builder, const ir_expression &operation,
                                       const matrix_columns &left, const matrix_columns &right);

} // namespace tepui::lowering_steps
