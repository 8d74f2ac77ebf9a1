#pragma once

#include "compiler/glsl/semantics/context.h"

namespace tepui::glsl {

/// `type(arguments...)` (GLSL 4.60, 5.4). The arguments have not been read.
value apply_constructor(context &state, const ir_type *type, std::span<argument> arguments,
                        source_location at);

/// `{parts...}`, for an object of that type (GLSL 4.60, 4.1.11).
value apply_initializer_list(context &state, const ir_type *type, std::span<argument> parts,
                             source_location at);

/// Fills in the lengths that an array type leaves out, from a type that has them.
const ir_type *complete_array_type(ir_types &types, const ir_type *declared, const ir_type *given);

} // namespace tepui::glsl
