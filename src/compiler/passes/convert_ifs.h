#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// Turns short branches that only assign locals into `select`, and merges nested conditions.
bool convert_ifs(ir_shader &shader);

} // namespace tepui
