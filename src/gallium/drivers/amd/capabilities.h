#pragma once

#include "gallium/winsys/amdgpu/winsys.h"

namespace tepui::gallium::rdna {

capabilities capabilities_of(const drm::render_node &node, const amdgpu::chip_info &chip);

} // namespace tepui::gallium::rdna
