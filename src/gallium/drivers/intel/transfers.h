#pragma once

#include "gallium/drivers/common/rows.h"
#include "gallium/drivers/intel/recorder.h"

/// The transfers of `encoder`. Every image is linear, so one compute shader does them all.
namespace tepui::gallium::xe {

/// Bytes in a row, rows, and slices.
struct box_size {
   uint64_t row_bytes;
   uint32_t rows = 1;
   uint32_t slices = 1;
};

inline box_size size_of(const texel_box &box)
{
   return {box.row_bytes(), box.size[1], box.size[2]};
}

void copy_rows(recorder &out, const row_layout &from, const row_layout &to, box_size size);
/// The size of `texel` is a power of two, at most 16.
void fill_rows(recorder &out, std::span<const std::byte> texel, const row_layout &to,
               box_size size);
void copy_image(recorder &out, const image &source, const image &destination,
                const VkImageCopy &region);
void clear_image(recorder &out, const image &destination, const VkImageSubresourceRange &range,
                 const VkClearValue &value);

} // namespace tepui::gallium::xe
