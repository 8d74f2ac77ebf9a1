#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// Turns each local that is assigned once, whole, and read only after that, into a temporary.
bool promote_locals(ir_shader &shader);

} // namespace tepui
