#pragma once

#include "gallium/device/adapter.h"

namespace tepui::gallium {

/// What the devices have in common: Vulkan 1.3 with vertex, fragment and compute
/// shaders. A driver adds its identity, memory and subgroup sizes, and states where it differs.
capabilities baseline_capabilities(uint64_t max_allocation_bytes);

} // namespace tepui::gallium
