#pragma once

#include "compiler/llvm/builder.h"

namespace tepui {

// Passes on the emitter's scalar code. The tree's own passes cannot see single components, and
// LLVM's InstCombine and ADCE take longer than all that they would save.

/// Removes what no side effect depends on, cycles of phis included.
void remove_dead_code(llvm_builder &build);

} // namespace tepui
