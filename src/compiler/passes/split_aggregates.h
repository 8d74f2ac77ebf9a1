#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// Replaces the local structures, arrays and matrices that are never indexed dynamically by one
/// local for each part that is used.
bool split_aggregates(ir_shader &shader);

} // namespace tepui
