#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// Which variables stay although nothing mentions them.
enum class kept_variables : uint8_t {
   none,
   /// Outputs, since the next stage may read them, and inputs whose declaration alone has an
   /// effect. Specialization constants stay too.
   stage_interface,
   /// All that does not belong to a function.
   declared,
};

/// Copies what the entry point reaches into a fresh arena, with dense ids. Every pointer into the
/// shader is invalid afterwards.
void compact(ir_shader &shader, kept_variables kept);

} // namespace tepui
