#pragma once

#include "compiler/targets/cpu/geometry_abi.h"

#include <memory>

namespace tepui::gallium::cpu {

/// The columns that a stage writes its outputs to.
class output_columns {
public:
   /// For records of this size. Words that the stage does not write will be zeros.
   void reset(uint32_t record_stride);
   host::column *data() { return columns.data(); }

   /// Writes a record for each lane that has a bit, one after another.
   void store(uint32_t lanes, std::byte *records) const;

private:
   uint32_t stride = 0;
   std::array<host::column, host::max_record_words> columns;
};

/// A bit for each of the first lanes.
inline uint32_t first_lanes(uint32_t count)
{
   return (1U << count) - 1;
}

/// Vertices that the rasteriser does not have yet. It keeps its memory when it is reset.
class record_buffer {
public:
   void reset(uint32_t record_stride)
   {
      stride = record_stride;
      count = 0;
   }
   /// Makes room for some more, and gives the place of the first. Earlier ones may move.
   std::byte *reserve(uint32_t more);
   std::byte *data() const { return bytes.get(); }
   std::byte *end() const { return data() + size_t(count) * stride; }

   uint32_t stride = 0;
   uint32_t count = 0;

private:
   std::unique_ptr<std::byte[]> bytes;
   size_t capacity = 0;
};

} // namespace tepui::gallium::cpu
