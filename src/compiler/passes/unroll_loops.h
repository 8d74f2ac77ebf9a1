#pragma once

#include "compiler/ir/shader.h"
#include "util/limits.h"

namespace tepui {

/// The work that unrolling may make of one loop, in the units of instruction_cost. A hint to
/// unroll lifts it, and so does a loop that never goes round.
struct unrolling_options {
   uint32_t trips;
   uint32_t cost;
   /// The nodes that may still be copied. All loops of a shader draw on it.
   uint32_t budget = limits::unrolled_nodes;
};

/// Unrolls, in full, the innermost loops whose trips can be counted.
bool unroll_loops(ir_shader &shader, unrolling_options &options);

} // namespace tepui
