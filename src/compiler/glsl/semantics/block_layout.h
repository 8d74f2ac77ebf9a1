#pragma once

#include "compiler/glsl/semantics/blocks.h"

namespace tepui::glsl {

/// The standard layout of a block, with the offsets, alignments and matrix orders that it and its
/// members declare (GLSL 4.60, 4.4.5).
const ir_layout *lay_out_block(context &state, const block_syntax &block, block_defaults rules);

} // namespace tepui::glsl
