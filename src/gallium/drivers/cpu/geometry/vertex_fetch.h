#pragma once

#include "compiler/targets/cpu/geometry_abi.h"
#include "gallium/drivers/cpu/work.h"

namespace tepui::gallium::cpu {

/// Copies the bytes of attributes into columns, for the shader to unpack. Four plain loads and a
/// transposition are several times as quick as the gathers that the shader would need.
class vertex_fetcher {
public:
   void begin_draw(const draw_call &drawn, const host::vertex_info &shader);
   /// It counts from 0.
   void fetch_instance(uint32_t instance);
   /// It reads the indices up to a multiple of four.
   void fetch_vertices(const uint32_t *indices, uint32_t count);

   const host::column *data() const { return columns.data(); }

private:
   /// The elements of an attribute.
   struct source {
      /// Zeros if any of it is outside the buffer. The result has max_attribute_words that can be
      /// read.
      const std::byte *element(uint32_t index, std::byte *spare) const;

      const std::byte *first;
      /// From `first` to the end of the buffer.
      uint64_t room;
      uint32_t stride;
      uint32_t bytes;
   };

   std::array<host::column, size_t(host::max_vertex_attributes) * host::max_attribute_words>
      columns{};
   std::array<source, host::max_vertex_attributes> sources;
   std::span<const host::fetched_attribute> attributes;
   uint32_t first_instance = 0;
};

} // namespace tepui::gallium::cpu
