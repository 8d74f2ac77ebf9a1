#include "gallium/drivers/cpu/geometry/vertex_fetch.h"

#include "gallium/drivers/cpu/geometry/transpose.h"

#include <algorithm>

namespace tepui::gallium::cpu {
namespace {

constexpr size_t largest_attribute = sizeof(uint32_t) * host::max_attribute_words;

static_assert(host::max_vertex_buffers == max_vertex_buffers);

} // namespace

inline const std::byte *vertex_fetcher::source::element(uint32_t index, std::byte *spare) const
{
   const uint64_t offset = uint64_t(index) * stride;
   if (offset + largest_attribute <= room) [[likely]]
      return first + offset;
   std::memset(spare, 0, largest_attribute);
   if (offset + bytes <= room)
      std::memcpy(spare, first + offset, bytes);
   return spare;
}

void vertex_fetcher::begin_draw(const draw_call &drawn, const host::vertex_info &shader)
{
   attributes = std::span(shader.attributes).first(shader.attribute_count);
   first_instance = drawn.first_instance;
   for (size_t i = 0; i < attributes.size(); i++) {
      const host::fetched_attribute &attribute = attributes[i];
      const auto *buffers = drawn.bound->vertex_buffers;
      const auto [range, stride] = buffers ? (*buffers)[attribute.binding] : vertex_buffer();
      sources[i] = {host_pointer(range.address + attribute.offset),
                    range.size - std::min<uint64_t>(range.size, attribute.offset), stride,
                    attribute.bytes};
   }
}

void vertex_fetcher::fetch_instance(uint32_t instance)
{
   for (size_t i = 0; i < attributes.size(); i++) {
      const host::fetched_attribute &attribute = attributes[i];
      if (!attribute.is_per_instance)
         continue;
      const uint32_t index =
         first_instance + (attribute.divisor ? instance / attribute.divisor : 0);
      std::byte spare[largest_attribute];
      std::memcpy(&columns[attribute.column], sources[i].element(index, spare), largest_attribute);
   }
}

void vertex_fetcher::fetch_vertices(const uint32_t *indices, uint32_t count)
{
   for (size_t i = 0; i < attributes.size(); i++) {
      if (attributes[i].is_per_instance)
         continue;
      const source from = sources[i];
      host::column *words = &columns[attributes[i].column];
      for (uint32_t lane = 0; lane < count; lane += 4) {
         std::byte spare[4][largest_attribute];
         const std::byte *first = from.element(indices[lane], spare[0]);
         const std::byte *second = from.element(indices[lane + 1], spare[1]);
         const std::byte *third = from.element(indices[lane + 2], spare[2]);
         const std::byte *fourth = from.element(indices[lane + 3], spare[3]);
         for (uint32_t offset = 0; offset < from.bytes; offset += sizeof(four_words)) {
            const std::array<four_words, 4> rows =
               transpose_words(first + offset, second + offset, third + offset, fourth + offset);
            for (unsigned word = 0; word < 4; word++)
               std::memcpy(words[offset / 4 + word].lanes + lane, &rows[word], sizeof(four_words));
         }
      }
   }
}

} // namespace tepui::gallium::cpu
