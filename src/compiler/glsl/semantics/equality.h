#pragma once

#include "compiler/glsl/semantics/value.h"
#include "compiler/ir/builder.h"

namespace tepui::glsl {

/// GLSL's `==` or `!=`: one boolean, for two values of any one type.
ir_expression *emit_equality(ir_builder &builder, opcode op, const value &left, const value &right);

} // namespace tepui::glsl
