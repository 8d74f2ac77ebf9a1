#pragma once

#include "compiler/llvm/builder.h"

namespace tepui {

// Passes on the emitter's scalar code. The tree's own passes cannot see single components, and
// LLVM's InstCombine and ADCE take longer than all that they would save.

/// Removes what no side effect depends on, cycles of phis included.
void remove_dead_code(llvm_builder &build);

/// Removes blocks that only lead on, but none that is or leads to the header of a loop. Given two
/// edges back to a header, LLVM would make two nested loops, in which invocations meet at other
/// times.
void remove_empty_blocks(llvm_builder &build);

/// Cuts up blocks so long that scheduling them whole, which takes quadratic time, would be felt.
/// Returns whether there were any; passes that join blocks must then be left out.
bool split_long_blocks(llvm_builder &build);

} // namespace tepui
