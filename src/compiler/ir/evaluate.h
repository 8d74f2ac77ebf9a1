#pragma once

#include "compiler/ir/expression.h"

namespace tepui {

/// Whether the opcode table says how to compute it from the values of its operands.
bool can_evaluate(opcode op);

/// Computes a node from the flattened values of its operands. Folding and the interpreter share it,
/// so they agree. Correctly rounded operations give exact bits, and what is undefined gives some
/// value, never a trap.
void evaluate(const ir_expression &node, std::span<const ir_scalar *const> operands,
              ir_scalar *result);

} // namespace tepui
