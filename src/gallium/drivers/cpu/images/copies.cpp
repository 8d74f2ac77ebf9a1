#include "compiler/formats/texels.h"
#include "gallium/drivers/cpu/images/surface.h"
#include "gallium/drivers/cpu/images/transfers.h"
#include "gallium/drivers/cpu/work.h"

#include <cstring>

namespace tepui::gallium::cpu {
namespace {

/// A texel, repeated to a length that every size of texel divides and that copies well.
class fill_pattern {
public:
   fill_pattern(const void *texel, unsigned texel_bytes)
   {
      for (size_t at = 0; at < sizeof bytes; at += texel_bytes)
         std::memcpy(bytes + at, texel, texel_bytes);
   }

   void fill(std::byte *destination, uint64_t count) const
   {
      for (; count >= sizeof bytes; count -= sizeof bytes, destination += sizeof bytes)
         std::memcpy(destination, bytes, sizeof bytes);
      std::memcpy(destination, bytes, count);
   }

private:
   std::byte bytes[192];
};

/// Calls `piece` with the offset and size of runs of bytes that start at multiples of a page.
void for_each_piece(thread_pool &threads, uint64_t bytes,
                    const std::function<void(uint64_t, uint64_t)> &piece)
{
   constexpr uint64_t page = 4096;
   for_each_band(threads, page, uint32_t((bytes + page - 1) / page), 1,
                 [&](uint32_t first, uint32_t end, uint32_t) {
                    piece(first * page, std::min(end * page, bytes) - first * page);
                 });
}

/// The extent is in texels of the source.
void copy_surface(thread_pool &threads, const surface &source, const surface &destination,
                  const VkExtent3D &extent, uint32_t samples)
{
   const format_info &format = *source.format;
   const uint64_t row_bytes = uint64_t(format.blocks_across(extent.width)) * format.bytes;
   for_each_band(threads, row_bytes * samples, format.blocks_down(extent.height), extent.depth,
                 [&](uint32_t first, uint32_t end, uint32_t slice) {
                    for (uint32_t sample = 0; sample < samples; sample++) {
                       for (uint32_t y = first; y < end; y++)
                          std::memmove(destination.row(y, slice, sample),
                                       source.row(y, slice, sample), row_bytes);
                    }
                 });
}

surface image_side(const image &source, const VkBufferImageCopy &region)
{
   const VkImageSubresourceLayers &part = region.imageSubresource;
   return surface_of(source, part.aspectMask, part.mipLevel, part.baseArrayLayer)
      .from(region.imageOffset);
}

surface buffer_side(device_address buffer, const format_info &format,
                    const VkBufferImageCopy &region)
{
   const uint32_t width =
      region.bufferRowLength ? region.bufferRowLength : region.imageExtent.width;
   const uint32_t height =
      region.bufferImageHeight ? region.bufferImageHeight : region.imageExtent.height;
   const uint64_t row_pitch = uint64_t(format.blocks_across(width)) * format.bytes;
   return {&format, host_pointer(buffer + region.bufferOffset), row_pitch,
           row_pitch * format.blocks_down(height), 0};
}

/// Layers and depth slices are alike, and a copy may turn one into the other.
VkExtent3D with_layers(VkExtent3D extent, const VkImageSubresourceLayers &part)
{
   extent.depth = std::max(extent.depth, part.layerCount);
   return extent;
}

void fill_rows(const surface &destination, const fill_pattern &pattern, uint32_t width,
               uint32_t first, uint32_t end, uint32_t slice, uint32_t samples)
{
   for (uint32_t sample = 0; sample < samples; sample++) {
      for (uint32_t y = first; y < end; y++)
         pattern.fill(destination.row(y, slice, sample),
                      uint64_t(width) * destination.format->bytes);
   }
}

fill_pattern clear_pattern(const format_info &plane, const VkClearValue &value)
{
   return {pack_clear_value(plane, plane.aspects(), value).data(), plane.bytes};
}

} // namespace

void copy_memory(thread_pool &threads, device_address source, device_address destination,
                 uint64_t bytes)
{
   for_each_piece(threads, bytes, [&](uint64_t offset, uint64_t size) {
      std::memmove(host_pointer(destination + offset), host_pointer(source + offset), size);
   });
}

void fill_memory(thread_pool &threads, buffer_range destination, uint32_t word)
{
   const fill_pattern pattern(&word, sizeof word);
   for_each_piece(threads, destination.size, [&](uint64_t offset, uint64_t size) {
      pattern.fill(host_pointer(destination.address + offset), size);
   });
}

void copy_to_image(thread_pool &threads, device_address source, const image &destination,
                   const VkBufferImageCopy &region)
{
   const surface texels = image_side(destination, region);
   copy_surface(threads, buffer_side(source, *texels.format, region), texels,
                with_layers(region.imageExtent, region.imageSubresource), 1);
}

void copy_from_image(thread_pool &threads, const image &source, device_address destination,
                     const VkBufferImageCopy &region)
{
   const surface texels = image_side(source, region);
   copy_surface(threads, texels, buffer_side(destination, *texels.format, region),
                with_layers(region.imageExtent, region.imageSubresource), 1);
}

void copy_image(thread_pool &threads, const image &source, const image &destination,
                const VkImageCopy &region)
{
   const VkImageSubresourceLayers &from = region.srcSubresource;
   const VkImageSubresourceLayers &to = region.dstSubresource;
   for_each_aspect(from.aspectMask, [&](VkImageAspectFlags aspect) {
      const VkImageAspectFlags written = from.aspectMask == to.aspectMask ? aspect : to.aspectMask;
      copy_surface(
         threads,
         surface_of(source, aspect, from.mipLevel, from.baseArrayLayer).from(region.srcOffset),
         surface_of(destination, written, to.mipLevel, to.baseArrayLayer).from(region.dstOffset),
         with_layers(region.extent, from), source.samples);
   });
}

void clear_image(thread_pool &threads, const image &destination,
                 const VkImageSubresourceRange &range, const VkClearValue &value)
{
   for_each_aspect(range.aspectMask, [&](VkImageAspectFlags aspect) {
      const fill_pattern pattern = clear_pattern(info_of(destination.format).plane(aspect), value);
      for (uint32_t i = 0; i < range.levelCount; i++) {
         const uint32_t level = range.baseMipLevel + i;
         const surface texels = surface_of(destination, aspect, level, range.baseArrayLayer);
         const VkExtent3D extent = extent_of(destination, level);
         for_each_band(
            threads, texels.row_pitch, extent.height, std::max(extent.depth, range.layerCount),
            [&](uint32_t first, uint32_t end, uint32_t slice) {
               fill_rows(texels, pattern, extent.width, first, end, slice, destination.samples);
            });
      }
   });
}

void clear_rectangle(const image_view &view, VkImageAspectFlags aspect, uint32_t layer,
                     const VkRect2D &area, const VkClearValue &value)
{
   const surface texels = surface_of(view, aspect, layer).from({area.offset.x, area.offset.y, 0});
   fill_rows(texels, clear_pattern(*texels.format, value), area.extent.width, 0, area.extent.height,
             0, view.source->samples);
}

} // namespace tepui::gallium::cpu
