#include "gallium/drivers/common/rows.h"

namespace tepui::gallium {

std::vector<VkImageAspectFlags> aspects_in(VkImageAspectFlags mask)
{
   std::vector<VkImageAspectFlags> aspects;
   for (; mask; mask &= mask - 1)
      aspects.push_back(mask & -mask);
   return aspects;
}

texel_box::texel_box(const image &whole, VkImageAspectFlags aspect,
                     const VkImageSubresourceLayers &layers, VkOffset3D offset, VkExtent3D extent)
   : whole(whole), plane(info_of(whole.format).plane(aspect)),
     range{aspect, layers.mipLevel, 1, layers.baseArrayLayer + offset.z,
           whole.type == VK_IMAGE_TYPE_3D ? extent.depth : layers.layerCount},
     size{plane.blocks_across(extent.width), plane.blocks_down(extent.height), range.layerCount},
     start{offset.x / plane.block_width, offset.y / plane.block_height}
{
}

row_layout texel_box::rows() const
{
   const level_layout &level = whole.layout.at(range.aspectMask, range.baseMipLevel);
   return {whole.address + level.offset + range.baseArrayLayer * level.slice_pitch +
              uint64_t(start[1]) * level.row_pitch + uint64_t(start[0]) * plane.bytes,
           level.row_pitch, level.slice_pitch};
}

row_layout rows_of(device_address buffer, const VkBufferImageCopy &region, const format_info &plane)
{
   const uint64_t across = plane.blocks_across(region.bufferRowLength ? region.bufferRowLength
                                                                      : region.imageExtent.width);
   const uint64_t down = plane.blocks_down(region.bufferImageHeight ? region.bufferImageHeight
                                                                    : region.imageExtent.height);
   return {buffer + region.bufferOffset, across * plane.bytes, across * down * plane.bytes};
}

} // namespace tepui::gallium
