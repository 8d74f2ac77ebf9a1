#include "gallium/drivers/cpu/geometry/records.h"

#include "gallium/drivers/cpu/geometry/transpose.h"

#include <algorithm>
#include <cstring>

namespace tepui::gallium::cpu {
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
         const host::column *words = &columns[offset / 4];
         const std::array<four_words, 4> vertices =
            transpose_words(words[0].lanes + first, words[1].lanes + first, words[2].lanes + first,
                            words[3].lanes + first);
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
