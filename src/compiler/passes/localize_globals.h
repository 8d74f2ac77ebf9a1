#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// Turns globals that only the entry point mentions into its locals, and those that keep their
/// initial value into constants.
bool localize_globals(ir_shader &shader);

} // namespace tepui
