#pragma once

#include "compiler/ir/shader.h"

namespace tepui::spirv_output {

/// Leaves only the exits that SPIR-V's structured control flow has: to the innermost loop, or out
/// of the innermost switch or block. Blocks that nothing breaks out of are dissolved, and nothing
/// in a loop's continuing part ends the invocation but through a call.
void limit_exits(ir_shader &shader);

} // namespace tepui::spirv_output
