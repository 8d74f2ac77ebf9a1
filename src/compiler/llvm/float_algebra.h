#pragma once

#include "compiler/llvm/builder.h"

namespace tepui {

// Rules for 32-bit floats that the tree cannot apply, since it sees neither single components nor
// through temporaries. None of them touches a precise operation. Both passes leave dead code.

/// Brings negations and constants outwards, so that more of what is left is found to be the same.
void normalize_floats(llvm_builder &build);

/// Shapes sums for the fewest multiply-adds. It counts uses, so it wants no dead or repeated code.
void regroup_sums(llvm_builder &build);

} // namespace tepui
