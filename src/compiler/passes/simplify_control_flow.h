#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// Removes jumps that lead where execution would go anyway, and the blocks that they needed.
bool simplify_control_flow(ir_shader &shader);

} // namespace tepui
