#pragma once

#include <cstdint>

namespace tepui::glsl::resource_limits {

#define LIMIT(name, glsl, value, when) constexpr int32_t name = value;
#define LIMIT3(name, glsl, x, y, z, when) constexpr int32_t name[3] = {x, y, z};
#define HIDDEN_LIMIT(name, value) constexpr int32_t name = value;
#include "compiler/glsl/builtins/resource_limits.inc"

} // namespace tepui::glsl::resource_limits
