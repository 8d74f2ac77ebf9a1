#pragma once

#include "compiler/targets/target.h"

namespace tepui {

/// The code-generation module, which stands beside the core library. The first call loads it, and
/// with it LLVM, for the life of the process. Throws a compile_failure if it cannot be loaded or
/// lacks the target.
const code_generator &code_generator_for(std::string_view target);

/// For code_request: the number in $TEPUI_REGISTER_LIMIT, with which tests force spilling, or 0.
uint32_t register_limit();

} // namespace tepui
