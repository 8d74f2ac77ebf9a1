#pragma once

#include "compiler/glsl/semantics/context.h"

namespace tepui::glsl {

// The operators (GLSL 4.60, 5.8 and 5.9). Operands have been read, unless they are called targets.

value apply_unary(context &state, const token &operation, value operand);

/// Any but `&&`, `||`, the assignments and the comma.
value apply_binary(context &state, token_kind operation, source_location at, value left,
                   value right);

/// Checks that the value is a scalar boolean.
value as_condition(context &state, value operand, std::string_view what);

/// Whether the target may be written; if so, its variable now counts as written.
bool check_target(context &state, const value &target, std::string_view action);

/// `target` was parsed just before `point`. Gives `void` unless the result is needed.
value apply_assignment(context &state, const token &operation, value target, sequence_point point,
                       value source, bool is_result_needed);

enum class increment_result : uint8_t { unused, before, after };

/// `++` or `--`.
value apply_increment(context &state, const token &operation, value target,
                      increment_result wanted);

/// A reference that is `count` of its blocks further on (GL_EXT_buffer_reference2).
value offset_reference(context &state, opcode direction, source_location at, value reference,
                       value count);

} // namespace tepui::glsl
