#pragma once

#include "gallium/winsys/i915/winsys.h"

namespace tepui::gallium::xe {

/// A copy counts its bytes in 32 bits.
constexpr uint64_t max_allocation_bytes = uint64_t(1) << 31;

capabilities capabilities_of(const drm::render_node &node, const i915::chip_info &chip);

} // namespace tepui::gallium::xe
