#pragma once

#include "compiler/glsl/semantics/context.h"

namespace tepui::glsl {

// The parts of a value (GLSL 4.60, 5.5 to 5.7). The part of a place is a place, and is not read.

/// A member or a swizzle.
value select_field(context &state, value base, const identifier *field, source_location at);

/// The base was parsed just before `point`, and the index has been read.
value select_element(context &state, value base, sequence_point point, value index);

value apply_length(context &state, value base, source_location at);

/// `nonuniformEXT(operand)`
value apply_nonuniform(context &state, value operand);

} // namespace tepui::glsl
