#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// Replaces reads by the constants or copies that they are known to give. In the same sweep it
/// simplifies every tree, folds branches on constants and drops what follows a jump. The stores
/// that it makes useless are left for remove_dead_code.
bool propagate_copies(ir_shader &shader);

} // namespace tepui
