#pragma once

#include "compiler/spirv/writer/module.h"

/// What is best decided from the finished instructions.
namespace tepui::spirv_output {

/// Removes each instruction whose result nothing needs, with its names and decorations.
void remove_unused(std::vector<uint32_t> &instructions, uint32_t id_bound,
                   std::span<const spirv_id> kept);

/// Declares the capabilities for 8- and 16-bit types. Those that are only loaded, stored and
/// converted take no arithmetic capability, which a device may lack.
void require_for_narrow_types(module_builder &module, std::span<const uint32_t> instructions);

} // namespace tepui::spirv_output
