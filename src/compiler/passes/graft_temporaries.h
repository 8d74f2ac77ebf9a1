#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// Moves the value of each temporary with one reader into that reader, and simplifies the result.
bool graft_temporaries(ir_shader &shader);

} // namespace tepui
