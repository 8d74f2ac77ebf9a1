#include "gallium/drivers/cpu/images/surface.h"

#include "gallium/drivers/cpu/work.h"

namespace tepui::gallium::cpu {

surface surface::from(const VkOffset3D &offset) const
{
   surface moved = *this;
   moved.data = row(offset.y / format->block_height, offset.z) +
                uint64_t(offset.x / format->block_width) * format->bytes;
   return moved;
}

surface surface_of(const image &source, VkImageAspectFlags aspect, uint32_t level, uint32_t layer)
{
   const level_layout &layout = source.layout.at(aspect, level);
   return {&info_of(source.format).plane(aspect),
           host_pointer(source.address + layout.offset + layer * layout.slice_pitch),
           layout.row_pitch, layout.slice_pitch, layout.sample_pitch};
}

surface surface_of(const image_view &view, VkImageAspectFlags aspect, uint32_t layer)
{
   surface result =
      surface_of(*view.source, aspect, view.range.baseMipLevel, view.range.baseArrayLayer + layer);
   result.format = &info_of(view.format).plane(aspect);
   return result;
}

VkExtent3D extent_of(const image_description &source, uint32_t level)
{
   const auto minify = [&](uint32_t size) { return std::max(size >> level, 1U); };
   return {minify(source.extent.width), minify(source.extent.height), minify(source.extent.depth)};
}

void for_each_band(thread_pool &threads, uint64_t row_bytes, uint32_t rows, uint32_t slices,
                   const std::function<void(uint32_t, uint32_t, uint32_t)> &band)
{
   // Waking a thread takes about as long as copying this.
   constexpr uint64_t band_bytes = 256 * 1024;
   if (row_bytes * rows * slices < 2 * band_bytes) {
      for (uint32_t slice = 0; slice < slices; slice++)
         band(0, rows, slice);
      return;
   }
   const uint32_t band_rows = uint32_t(std::max<uint64_t>(band_bytes / row_bytes, 1));
   const uint32_t bands = (rows + band_rows - 1) / band_rows;
   threads.for_each(size_t(bands) * slices, [&](size_t index) {
      const uint32_t first = uint32_t(index % bands) * band_rows;
      band(first, std::min(first + band_rows, rows), uint32_t(index / bands));
   });
}

} // namespace tepui::gallium::cpu
