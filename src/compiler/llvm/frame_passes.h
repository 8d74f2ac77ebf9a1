#pragma once

#include "compiler/llvm/builder.h"

namespace tepui {

// Passes that move values between registers and memory.

/// Puts what allocate_variable made in SSA form.
void promote_variables(llvm_builder &build);

/// Where code gives way to other code, and later goes on. It is built as a plain branch.
struct suspension {
   llvm_block before;
   llvm_block after;
};

/// A stretch of code that runs in turns, each with a frame of its own.
struct resumable_code {
   /// The switch that starts a turn. Suspension i is resumed by case i + 1.
   llvm_value dispatch = nullptr;
   /// Where a turn ends early. It has no phis.
   llvm_block yield = nullptr;
   /// A pointer to a multiple of 64 bytes, which is known before the dispatch.
   llvm_value frame = nullptr;
   /// What is in use so far.
   uint64_t frame_bytes = 0;
   std::vector<suspension> suspensions;
};

/// Cuts the code at its suspensions. Each value that lives across one gets a place in the frame.
void split_at_suspensions(llvm_builder &build, resumable_code &code);

} // namespace tepui
