#pragma once

#include "compiler/llvm/code_pipeline.h"
#include "compiler/targets/amd/shader_usage.h"

namespace tepui::amd {

/// The passes of LLVM's code generator that do nothing for this shader.
pass_names needless_passes(const llvm_builder &build, const shader_usage &usage,
                           bool has_split_blocks);

/// Makes each buffer load as wide as what is used of it: scalar loads of neighbouring words are
/// joined, and vector loads lose the words at their ends that nothing reads.
void shape_loads(llvm_builder &build);

} // namespace tepui::amd
