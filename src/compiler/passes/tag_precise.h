#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// Sets ir_expression::is_precise on the floating-point operations that feed a `precise` or
/// `invariant` object. It must run before any arithmetic rewrite.
bool tag_precise(ir_shader &shader);

} // namespace tepui
