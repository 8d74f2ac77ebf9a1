#pragma once

#include "compiler/glsl/semantics/blocks.h"

namespace tepui::glsl {

// Redeclarations of built-in variables and blocks (GLSL 4.60, 7.1).

/// False, with no message, if there is no built-in variable of that name.
bool redeclare_builtin(context &state, name_resolver &names, stage_layout &layout,
                       const qualifier_list &list, variable_mode mode, const declarator &declared);

/// The members have been checked as those of any input or output block.
void redeclare_builtin_block(context &state, name_resolver &names, const block_syntax &block,
                             variable_mode mode, const ir_qualifiers &qualifiers,
                             std::span<ir_member> members);

} // namespace tepui::glsl
