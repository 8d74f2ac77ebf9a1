#pragma once

#include "compiler/glsl/semantics/context.h"

namespace tepui::glsl {

/// Implicit conversions (GLSL 4.60, 4.1.10). Every type converts to itself.
bool converts(const language &dialect, base_type from, base_type to);
bool converts(const language &dialect, const ir_type *from, const ir_type *to);

/// What the operands of a binary operator both become, or `error`.
base_type common_base(const language &dialect, base_type left, base_type right);

/// Converts a value that has been read. The message on failure is "cannot convert ... in `where`".
value convert_implicitly(context &state, value operand, const ir_type *to, std::string_view where);

/// The storage extensions let types of 8 and 16 bits be stored and converted, and nothing else.
bool require_arithmetic(context &state, const ir_type *type, source_location at);

/// Whether a value of the type may be assigned, compared or selected as a whole.
bool require_whole_value(context &state, const ir_type *type, source_location at,
                         std::string_view verb);

} // namespace tepui::glsl
