#pragma once

#include "compiler/formats/formats.h"
#include "gallium/device/resources.h"

#include <algorithm>

namespace tepui::gallium::rdna {

format_support support_of(VkFormat format);

/// Depth, stencil and multisampled images cannot be linear. The driver never needs to know where
/// their texels are, since it reaches them only through descriptors and render targets.
uint32_t swizzle_mode_of(const image_description &description);

/// Each slice holds all levels. Every level of a tiled image has the offset of its whole plane.
image_layout lay_out_image(const image_description &description);

/// All the memory of one aspect.
buffer_range plane_of(const image &whole, VkImageAspectFlags aspect);

inline uint32_t minified(uint32_t size, uint32_t level)
{
   return std::max(size >> level, 1U);
}

/// Its layers, or the depth slices of its first level.
inline uint32_t slices_of(const image_description &description)
{
   return description.layers * description.extent.depth;
}

} // namespace tepui::gallium::rdna
