#pragma once

#include "compiler/formats/formats.h"
#include "gallium/device/resources.h"

#include <algorithm>

/// Where the texels of linear images, and of buffers that hold images, lie.
namespace tepui::gallium {

inline uint32_t minified(uint32_t size, uint32_t level)
{
   return std::max(size >> level, 1U);
}

/// Its layers, or the depth slices of its first level.
inline uint32_t slices_of(const image_description &description)
{
   return description.layers * description.extent.depth;
}

/// For device::lay_out.
inline image_layout within_limit(const image_layout &layout, uint64_t max_allocation_bytes)
{
   if (layout.size > max_allocation_bytes)
      throw device_error(VK_ERROR_OUT_OF_DEVICE_MEMORY, "the image is larger than any allocation");
   return layout;
}

std::vector<VkImageAspectFlags> aspects_in(VkImageAspectFlags mask);

struct row_layout {
   device_address address;
   uint64_t row_pitch = 0;
   uint64_t slice_pitch = 0;
};

/// A box of one aspect and level of an image. Depth slices and layers are both along z.
struct texel_box {
   texel_box(const image &whole, VkImageAspectFlags aspect, const VkImageSubresourceLayers &layers,
             VkOffset3D offset, VkExtent3D extent);

   /// The image must be linear.
   row_layout rows() const;
   uint64_t row_bytes() const { return uint64_t(size[0]) * plane.bytes; }

   const image &whole;
   const format_info &plane;
   /// Its layers are the slices.
   VkImageSubresourceRange range;
   /// In texels or blocks. The start is within the first slice.
   std::array<uint32_t, 4> size;
   std::array<int32_t, 4> start;
};

/// Calls `copy(texel_box from, texel_box to)` for each aspect of a copy between images.
template <typename Copy>
void for_each_copied_box(const image &source, const image &destination, const VkImageCopy &region,
                         const Copy &copy)
{
   const VkImageAspectFlags mask = region.srcSubresource.aspectMask;
   for (const VkImageAspectFlags aspect : aspects_in(mask)) {
      const VkImageAspectFlags written = mask == aspect ? region.dstSubresource.aspectMask : aspect;
      copy(texel_box(source, aspect, region.srcSubresource, region.srcOffset, region.extent),
           texel_box(destination, written, region.dstSubresource, region.dstOffset, region.extent));
   }
}

row_layout rows_of(device_address buffer, const VkBufferImageCopy &region,
                   const format_info &plane);

} // namespace tepui::gallium
