#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

class diagnostics;

struct specialization_value {
   uint32_t id;
   /// In the constant's own type. A boolean is true unless these are 0.
   uint64_t bits;
};

/// Turns every specialization constant into a constant, with its default unless it has a value
/// here, and sizes the arrays and the workgroup that depend on them. Pointers into the shader are
/// invalid afterwards.
void specialize(ir_shader &shader, std::span<const specialization_value> values, diagnostics &log);

} // namespace tepui
