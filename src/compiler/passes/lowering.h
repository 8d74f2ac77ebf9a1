#pragma once

#include "compiler/ir/shader.h"

#include <bitset>

namespace tepui {

class diagnostics;

/// What a target wants done in the tree.
struct lowering_options {
   /// Those that the target has. Ray tracing, task and mesh shaders cannot be lowered.
   stage_mask stages =
      stage_bit(shader_stage::vertex) | stage_bit(shader_stage::tessellation_control) |
      stage_bit(shader_stage::tessellation_evaluation) | stage_bit(shader_stage::geometry) |
      stage_bit(shader_stage::fragment) | stage_bit(shader_stage::compute);
   /// Operations that the target lacks, to be rewritten in simpler ones. lower/formulas.cpp and
   /// lower/operations.cpp have those that can be; the rest stay.
   std::bitset<opcode_count> expanded_operations;
   /// Divide texture coordinates by the projector.
   bool expands_projection = true;
   /// Compute these built-ins from the workgroup's id and size and the local invocation id.
   bool derives_invocation_ids = true;
   /// Clamp indices into variables and shared memory. Buffers are the target's to guard, since
   /// hardware does it for nothing.
   bool clamps_indices = false;
   /// The target heeds ir_modes::zeroes_shared_memory, so shared variables may have initialisers.
   bool zeroes_shared_memory = false;
};

/// Brings a shader that has no calls or specialization constants to the lowered level of
/// docs/ir.md. What cannot be lowered is an error that names it.
void lower(ir_shader &shader, const lowering_options &options, diagnostics &log);

/// Between two lowered stages: drops the outputs that are neither read nor captured, and forwards
/// constant and repeated ones into a fragment shader. Optimise both afterwards if this returns
/// true.
bool optimize_varyings(ir_shader &producer, ir_shader &consumer);

/// Renumbers the varyings into a lowered fragment shader so that they fill the fewest locations.
/// Other stages may index their inputs, so those stay where they are.
void pack_varyings(ir_shader &producer, ir_shader &consumer);

} // namespace tepui
