#pragma once

#include "compiler/llvm/builder.h"

namespace tepui {

// These are about the registers that hold a value for each invocation. Integers that come from
// constants and `inreg` parameters alone are taken to be in others.

/// About the most 32-bit values that are alive at once.
uint32_t estimate_register_pressure(llvm_builder &build);

/// Moves arithmetic up to where its operands are made, wherever that frees more than it takes.
void reduce_register_pressure(llvm_builder &build);

} // namespace tepui
