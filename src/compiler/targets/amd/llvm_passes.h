#pragma once

#include "compiler/llvm/code_pipeline.h"

namespace tepui::amd {

/// What decides which of LLVM's passes a shader gets.
struct code_traits {
   bool has_branches = false;
   bool has_atomics = false;
   /// A few more registers would cost it occupancy.
   bool is_crowded = false;
   bool has_split_blocks = false;
   bool is_rdna2 = false;
};

/// The passes of LLVM's code generator that do this shader no good.
pass_names needless_passes(const code_traits &traits);

/// Makes each buffer load as wide as what is used of it: scalar loads of neighbouring words are
/// joined, and vector loads lose the words at their ends that nothing reads.
void shape_loads(llvm_builder &build);

/// Keeps uniform integers in the vector registers where they are made, if they have many uses.
void avoid_scalar_copies(llvm_builder &build);

} // namespace tepui::amd
