#pragma once

#include "gallium/winsys/amdgpu/winsys.h"

namespace tepui::gallium::rdna {

/// A buffer descriptor counts its bytes in 32 bits.
constexpr uint64_t max_allocation_bytes = UINT32_MAX & ~3U;

capabilities capabilities_of(const drm::render_node &node, const amdgpu::chip_info &chip);

} // namespace tepui::gallium::rdna
