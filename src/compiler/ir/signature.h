#pragma once

#include "compiler/ir/expression.h"

namespace tepui {

/// The type that a pure or effectful operation has on these operands, by the opcode table and the
/// rules of matrices, paths and calls. Null if they do not fit, or if they do not decide the type,
/// as for a conversion, constructor or texture lookup.
const ir_type *result_type(opcode op, std::span<ir_expression *const> operands, ir_payload payload);

/// Why the node does not fit its operands, or null if it does. It looks one level down, so a reader
/// of foreign code can check each node as it makes it.
const char *type_error(const ir_expression &node);

} // namespace tepui
