#pragma once

#include "compiler/llvm/shader_target.h"

namespace tepui::amd {

/// Brings descriptor indices into scalar registers, where the hardware wants its descriptors.
///
/// If one is divergent, the code from here to finish() is in a loop that takes, each time round,
/// the invocations that agree with the first one left.
class waterfall {
public:
   waterfall(llvm_builder &build, std::initializer_list<descriptor_reference *> references);

   /// Each invocation's own result.
   components finish(components result = {});

private:
   llvm_builder &build;
   llvm_value agrees = nullptr;
   llvm_block head = nullptr;
   llvm_block latch = nullptr;
};

} // namespace tepui::amd
