#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// The declared interface of a linked, unoptimised shader, as one line of JSON.
std::string reflect(const ir_shader &shader, std::string_view file_name);

} // namespace tepui
