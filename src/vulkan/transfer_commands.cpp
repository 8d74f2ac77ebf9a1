// Copies, blits, resolves and clears. Each template takes a region in its old or its new form.

#include "vulkan/command_buffer.h"
#include "vulkan/resources.h"

#include <cstring>

namespace tepui::vulkan {
namespace {

template <typename Region>
VkBufferImageCopy buffer_image_region(const Region &region)
{
   return {region.bufferOffset,     region.bufferRowLength, region.bufferImageHeight,
           region.imageSubresource, region.imageOffset,     region.imageExtent};
}

template <typename Plain, typename Region>
Plain image_region(const Region &region)
{
   return {region.srcSubresource, region.srcOffset, region.dstSubresource, region.dstOffset,
           region.extent};
}

template <typename Region>
void copy_buffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to, uint32_t count,
                 const Region *regions)
{
   for (const Region &region : std::span(regions, count))
      commands->encoder->copy(address_in(from, region.srcOffset), address_in(to, region.dstOffset),
                              region.size);
}

template <typename Region>
void copy_to_image(VkCommandBuffer commands, VkBuffer from, VkImage to, uint32_t count,
                   const Region *regions)
{
   for (const Region &region : std::span(regions, count))
      commands->encoder->copy(from->address, to->stored, buffer_image_region(region));
}

template <typename Region>
void copy_from_image(VkCommandBuffer commands, VkImage from, VkBuffer to, uint32_t count,
                     const Region *regions)
{
   for (const Region &region : std::span(regions, count))
      commands->encoder->copy(from->stored, to->address, buffer_image_region(region));
}

template <typename Region>
void copy_image(VkCommandBuffer commands, VkImage from, VkImage to, uint32_t count,
                const Region *regions)
{
   for (const Region &region : std::span(regions, count))
      commands->encoder->copy(from->stored, to->stored, image_region<VkImageCopy>(region));
}

template <typename Region>
void resolve_image(VkCommandBuffer commands, VkImage from, VkImage to, uint32_t count,
                   const Region *regions)
{
   for (const Region &region : std::span(regions, count))
      commands->encoder->resolve(from->stored, to->stored, image_region<VkImageResolve>(region));
}

template <typename Region>
void blit_image(VkCommandBuffer commands, VkImage from, VkImage to, uint32_t count,
                const Region *regions, VkFilter filter)
{
   for (const Region &region : std::span(regions, count))
      commands->encoder->blit(from->stored, to->stored,
                              {region.srcSubresource,
                               {region.srcOffsets[0], region.srcOffsets[1]},
                               region.dstSubresource,
                               {region.dstOffsets[0], region.dstOffsets[1]}},
                              filter);
}

void clear_image(VkCommandBuffer commands, VkImage image, const VkClearValue &value,
                 std::span<const VkImageSubresourceRange> ranges)
{
   for (const VkImageSubresourceRange &range : ranges)
      commands->encoder->clear(image->stored, image->resolved(range, image->stored.layers), value);
}

} // namespace

void cmd_copy_buffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to, uint32_t count,
                     const VkBufferCopy *regions)
{
   copy_buffer(commands, from, to, count, regions);
}

void cmd_copy_buffer2(VkCommandBuffer commands, const VkCopyBufferInfo2 *info)
{
   copy_buffer(commands, info->srcBuffer, info->dstBuffer, info->regionCount, info->pRegions);
}

void cmd_copy_buffer_to_image(VkCommandBuffer commands, VkBuffer from, VkImage to, VkImageLayout,
                              uint32_t count, const VkBufferImageCopy *regions)
{
   copy_to_image(commands, from, to, count, regions);
}

void cmd_copy_buffer_to_image2(VkCommandBuffer commands, const VkCopyBufferToImageInfo2 *info)
{
   copy_to_image(commands, info->srcBuffer, info->dstImage, info->regionCount, info->pRegions);
}

void cmd_copy_image_to_buffer(VkCommandBuffer commands, VkImage from, VkImageLayout, VkBuffer to,
                              uint32_t count, const VkBufferImageCopy *regions)
{
   copy_from_image(commands, from, to, count, regions);
}

void cmd_copy_image_to_buffer2(VkCommandBuffer commands, const VkCopyImageToBufferInfo2 *info)
{
   copy_from_image(commands, info->srcImage, info->dstBuffer, info->regionCount, info->pRegions);
}

void cmd_copy_image(VkCommandBuffer commands, VkImage from, VkImageLayout, VkImage to,
                    VkImageLayout, uint32_t count, const VkImageCopy *regions)
{
   copy_image(commands, from, to, count, regions);
}

void cmd_copy_image2(VkCommandBuffer commands, const VkCopyImageInfo2 *info)
{
   copy_image(commands, info->srcImage, info->dstImage, info->regionCount, info->pRegions);
}

void cmd_resolve_image(VkCommandBuffer commands, VkImage from, VkImageLayout, VkImage to,
                       VkImageLayout, uint32_t count, const VkImageResolve *regions)
{
   resolve_image(commands, from, to, count, regions);
}

void cmd_resolve_image2(VkCommandBuffer commands, const VkResolveImageInfo2 *info)
{
   resolve_image(commands, info->srcImage, info->dstImage, info->regionCount, info->pRegions);
}

void cmd_blit_image(VkCommandBuffer commands, VkImage from, VkImageLayout, VkImage to,
                    VkImageLayout, uint32_t count, const VkImageBlit *regions, VkFilter filter)
{
   blit_image(commands, from, to, count, regions, filter);
}

void cmd_blit_image2(VkCommandBuffer commands, const VkBlitImageInfo2 *info)
{
   blit_image(commands, info->srcImage, info->dstImage, info->regionCount, info->pRegions,
              info->filter);
}

void cmd_update_buffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                       VkDeviceSize size, const void *data)
{
   const gallium::upload_space space = commands->encoder->upload(size);
   std::memcpy(space.data, data, size);
   commands->encoder->copy(space.address, address_in(buffer, offset), size);
}

void cmd_fill_buffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                     VkDeviceSize size, uint32_t word)
{
   gallium::buffer_range range = range_in(buffer, offset, size);
   range.size -= range.size % sizeof(word);
   commands->encoder->fill(range, word);
}

void cmd_clear_color_image(VkCommandBuffer commands, VkImage image, VkImageLayout,
                           const VkClearColorValue *value, uint32_t count,
                           const VkImageSubresourceRange *ranges)
{
   clear_image(commands, image, {.color = *value}, {ranges, count});
}

void cmd_clear_depth_stencil_image(VkCommandBuffer commands, VkImage image, VkImageLayout,
                                   const VkClearDepthStencilValue *value, uint32_t count,
                                   const VkImageSubresourceRange *ranges)
{
   clear_image(commands, image, {.depthStencil = *value}, {ranges, count});
}

} // namespace tepui::vulkan
