#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// Removes the stores to variables whose components are all overwritten before they are read.
bool remove_dead_stores(ir_shader &shader);

} // namespace tepui
