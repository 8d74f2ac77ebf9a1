#pragma once

#include "gallium/drivers/common/rows.h"

namespace tepui::gallium::rdna {

format_support support_of(VkFormat format);

/// Depth, stencil and multisampled images cannot be linear. The driver never needs to know where
/// their texels are, since it reaches them only through descriptors and render targets.
uint32_t swizzle_mode_of(const image_description &description);

/// Each slice holds all levels. Every level of a tiled image has the offset of its whole plane.
image_layout lay_out_image(const image_description &description);

/// All the memory of one aspect.
buffer_range plane_of(const image &whole, VkImageAspectFlags aspect);

} // namespace tepui::gallium::rdna
