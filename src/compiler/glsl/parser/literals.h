#pragma once

#include "compiler/glsl/semantics/context.h"

namespace tepui::glsl {

/// An integer or floating-point literal.
value literal_value(context &state, const token &literal);

/// The characters of a string literal, with its escapes replaced.
std::string string_value(context &state, const token &literal);

} // namespace tepui::glsl
