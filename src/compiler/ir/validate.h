#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// The first rule of docs/ir.md that the shader breaks, with the statement; empty if there is none.
/// ir_shader::is_lowered chooses the level.
std::string validate(const ir_shader &shader);

/// With assertions on, stops the program if `phase` left the shader invalid. That is a bug in
/// Tepui, never in its input.
void assert_valid(const ir_shader &shader, std::string_view phase);

} // namespace tepui
