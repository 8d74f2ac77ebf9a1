#pragma once

#include <cstdint>

namespace tepui::amd {

/// Where the hardware finds the levels of a linear image. It is told only the first level's size,
/// so the driver has no choice: each slice holds all levels, the smallest first; a level's size is
/// rounded up; and rows are multiples of 256 bytes. Sizes are in texels or compressed blocks.
struct linear_surface {
   static constexpr uint32_t row_alignment = 256;

   uint32_t width;
   uint32_t height;
   uint32_t levels;
   uint32_t element_bytes;

   static uint32_t stored_size(uint32_t size, uint32_t level)
   {
      return (size + (1U << level) - 1) >> level;
   }

   uint32_t row_pitch(uint32_t level) const
   {
      const uint32_t bytes = stored_size(width, level) * element_bytes;
      return (bytes + row_alignment - 1) / row_alignment * row_alignment;
   }

   uint64_t level_bytes(uint32_t level) const
   {
      return uint64_t(row_pitch(level)) * stored_size(height, level);
   }

   uint64_t level_offset(uint32_t level) const
   {
      uint64_t offset = 0;
      for (uint32_t smaller = level + 1; smaller < levels; smaller++)
         offset += level_bytes(smaller);
      return offset;
   }

   uint64_t slice_pitch() const { return level_offset(0) + level_bytes(0); }
};

} // namespace tepui::amd
