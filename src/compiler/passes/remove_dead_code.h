#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// Removes the statements, and the parts of vectors, that no side effect or output depends on.
bool remove_dead_code(ir_shader &shader);

} // namespace tepui
