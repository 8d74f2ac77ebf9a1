#pragma once

#include "compiler/llvm/shader_target.h"

#include <bitset>

namespace tepui {

/// The operations that neither the emitter nor LLVM has, for lowering_options. A target takes out
/// those that its `arithmetic` provides.
std::bitset<opcode_count> operations_to_expand();

/// Builds a lowered shader as the one function of the target's builder. Blocks are in tree order.
void emit_shader(const ir_shader &shader, shader_target &target);

/// One component of a per-component operation. `base` is that of its last operand of type T.
llvm_value emit_arithmetic(shader_target &target, opcode op, base_type base, value_list operands);

llvm_value emit_conversion(llvm_builder &build, llvm_value value, base_type from, base_type to);

/// The scalars of a vector of `count` elements.
components split_vector(llvm_builder &build, llvm_value vector, unsigned count);

} // namespace tepui
