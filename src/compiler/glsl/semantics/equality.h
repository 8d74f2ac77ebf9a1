#pragma once

#include "compiler/glsl/semantics/context.h"

namespace tepui::glsl {

/// GLSL's `==` or `!=`: one boolean, for two values of any one type.
ir_expression *emit_equality(context &state, opcode op, const value &left, const value &right);

} // namespace tepui::glsl
