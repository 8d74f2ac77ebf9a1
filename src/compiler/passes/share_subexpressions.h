#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// Computes a value once where an earlier statement has computed it on every path.
bool share_subexpressions(ir_shader &shader);

} // namespace tepui
