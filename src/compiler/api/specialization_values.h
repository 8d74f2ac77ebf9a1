#pragma once

#include "compiler/passes/specialize.h"

#include <tepui/tepui.h>

namespace tepui {

/// The given values in the types of the shader's constants. One that does not fit is an error.
std::vector<specialization_value> convert_values(const ir_shader &shader,
                                                 std::span<const tepui_specialization> given,
                                                 diagnostics &log);

/// A typed value for no constant is probably a slip. Vulkan allows raw ones, so they pass.
void warn_of_unused_values(std::span<ir_shader *const> stages,
                           std::span<const tepui_specialization> given, diagnostics &log);

} // namespace tepui
