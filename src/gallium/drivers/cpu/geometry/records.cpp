#include "gallium/drivers/cpu/geometry/records.h"

#include <algorithm>
#include <cstring>

namespace tepui::gallium::cpu {
namespace {

using four_words = uint32_t __attribute__((vector_size(16)));

std::array<four_words, 4> transpose_words(const host::column *columns, uint32_t first_lane)
{
   four_words rows[4];
   for (unsigned i = 0; i < 4; i++)
      std::memcpy(&rows[i], columns[i].lanes + first_lane, sizeof(four_words));
   const four_words low_xy = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
   const four_words high_xy = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
   const four_words low_zw = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
   const four_words high_zw = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
   return {__builtin_shufflevector(low_xy, low_zw, 0, 1, 4, 5),
           __builtin_shufflevector(low_xy, low_zw, 2, 3, 6, 7),
           __builtin_shufflevector(high_xy, high_zw, 0, 1, 4, 5),
           __builtin_shufflevector(high_xy, high_zw, 2, 3, 6, 7)};
}

} // namespace

void output_columns::reset(uint32_t record_stride)
{
   stride = record_stride;
   std::fill_n(columns.begin(), stride / 4, host::column{});
}

void output_columns::store(uint32_t lanes, std::byte *records) const
{
   const size_t size = stride;
   for (uint32_t first = 0; lanes != 0; first += 4, lanes >>= 4) {
      // A lane that has no bit is written where the next one that has will overwrite it.
      size_t places[4];
      size_t end = 0;
      for (unsigned i = 0; i < 4; i++) {
         places[i] = end;
         end += (lanes >> i & 1) * size;
      }
      for (size_t offset = 0; end != 0 && offset < size; offset += sizeof(four_words)) {
         const std::array<four_words, 4> vertices = transpose_words(&columns[offset / 4], first);
         for (unsigned i = 0; i < 4; i++) {
            if (places[i] != end)
               std::memcpy(records + places[i] + offset, &vertices[i], sizeof(four_words));
         }
      }
      records += end;
   }
}

std::byte *record_buffer::reserve(uint32_t more)
{
   const size_t needed = (size_t(count) + more) * stride;
   if (needed > capacity) {
      auto larger = std::make_unique_for_overwrite<std::byte[]>(2 * needed);
      std::copy(data(), end(), larger.get());
      bytes = std::move(larger);
      capacity = 2 * needed;
   }
   return end();
}

} // namespace tepui::gallium::cpu
