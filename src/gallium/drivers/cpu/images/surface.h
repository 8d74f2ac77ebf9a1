#pragma once

#include "compiler/formats/formats.h"
#include "gallium/device/resources.h"
#include "util/thread_pool.h"

#include <algorithm>

namespace tepui::gallium::cpu {

/// Rows of texels or blocks: one aspect of one level of an image, or a buffer that stands for one.
struct surface {
   const format_info *format;
   std::byte *data;
   uint64_t row_pitch;
   uint64_t slice_pitch;
   uint64_t sample_pitch;

   std::byte *row(uint32_t y, uint32_t slice, uint32_t sample = 0) const
   {
      return data + y * row_pitch + slice * slice_pitch + sample * sample_pitch;
   }
   /// The same from another texel, which is the first of its block.
   surface from(const VkOffset3D &offset) const;
};

surface surface_of(const image &source, VkImageAspectFlags aspect, uint32_t level, uint32_t layer);
surface surface_of(const image_view &view, VkImageAspectFlags aspect, uint32_t layer);
VkExtent3D extent_of(const image_description &source, uint32_t level);

template <typename Visit>
void for_each_aspect(VkImageAspectFlags aspects, Visit visit)
{
   for (; aspects; aspects &= aspects - 1)
      visit(aspects & -aspects);
}

/// Calls `band` with runs of rows that cover all rows of all slices. If there is much work, then
/// several threads do.
void for_each_band(thread_pool &threads, uint64_t row_bytes, uint32_t rows, uint32_t slices,
                   const std::function<void(uint32_t first, uint32_t end, uint32_t slice)> &band);

} // namespace tepui::gallium::cpu
