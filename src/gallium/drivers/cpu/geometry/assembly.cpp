// Vulkan's "Primitive Topologies" has the orders, and VK_EXT_provoking_vertex those for the last.

#include "gallium/drivers/cpu/geometry/assembly.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <numeric>

namespace tepui::gallium::cpu {
namespace {

/// The indices of a draw. Those past the end of the buffer are zeros.
template <typename Index>
class index_reader {
public:
   explicit index_reader(const draw_call &call)
   {
      const uint64_t stored = call.bound->indices.size / sizeof(Index);
      present =
         uint32_t(std::min<uint64_t>(stored - std::min<uint64_t>(stored, call.first), call.count));
      bytes = host_pointer(call.bound->indices.address + uint64_t(call.first) * sizeof(Index));
   }

   Index operator[](uint32_t position) const
   {
      Index index = 0;
      if (position < present)
         std::memcpy(&index, bytes + size_t(position) * sizeof(Index), sizeof(Index));
      return index;
   }

   /// The position of the next one with this value, or else `end`.
   uint32_t find(uint32_t value, uint32_t from, uint32_t end) const
   {
      if (value > std::numeric_limits<Index>::max())
         return end;
      // Whole blocks are looked at with no branch, which a compiler turns into vector code.
      constexpr uint32_t block = 32;
      for (; from < present && present - from >= block; from += block) {
         Index indices[block];
         std::memcpy(indices, bytes + size_t(from) * sizeof(Index), sizeof indices);
         Index matches = 0;
         for (const Index index : indices)
            matches |= index == Index(value);
         if (matches)
            break;
      }
      for (; from < present; from++) {
         if ((*this)[from] == value)
            return from;
      }
      return value == 0 ? from : end;
   }

private:
   const std::byte *bytes;
   uint32_t present;
};

/// Vertex 0 of the triangle, the one adjacent to its first edge, vertex 1, and so on.
std::array<uint32_t, 6> adjacent_strip_triangle(uint32_t number, bool is_last,
                                                bool last_vertex_provokes)
{
   const uint32_t v = 2 * number;
   const uint32_t before = number == 0 ? 1 : v - 2;
   const uint32_t after = is_last ? v + 5 : v + 6;
   if (number % 2 == 0)
      return {v, before, v + 2, after, v + 4, v + 3};
   if (last_vertex_provokes)
      return {v + 2, before, v, v + 3, v + 4, after};
   return {v, v + 3, v + 4, after, v + 2, before};
}

} // namespace

topology_shape::topology_shape(const assembly_state &state)
{
   struct row {
      uint8_t corners;
      uint8_t step;
   };
   // By VkPrimitiveTopology, up to the patch list.
   constexpr row rows[] = {{1, 1}, {2, 2}, {2, 1}, {3, 3}, {3, 1},
                           {3, 1}, {4, 4}, {4, 1}, {6, 6}, {6, 2}};
   if (state.topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST) {
      corners = step = std::clamp(state.patch_vertices, 1U, 32U);
      return;
   }
   corners = rows[state.topology].corners;
   step = rows[state.topology].step;
   has_adjacency = corners > 3;
}

strip_cutter::strip_cutter(const draw_call &call) : call(&call), shape(*call.bound->assembly) {}

uint32_t strip_cutter::find_restart(uint32_t from) const
{
   const assembly_state &state = *call->bound->assembly;
   if (!call->is_indexed || !state.restarts)
      return call->count;
   switch (call->bound->index_bytes) {
   case 1: return index_reader<uint8_t>(*call).find(state.restart_index, from, call->count);
   case 2: return index_reader<uint16_t>(*call).find(state.restart_index, from, call->count);
   default: return index_reader<uint32_t>(*call).find(state.restart_index, from, call->count);
   }
}

bool strip_cutter::is_done()
{
   while (rest.primitive_count == 0 && next_start < call->count) {
      const auto start = uint32_t(next_start);
      const uint32_t length = find_restart(start) - start;
      rest = {start, length, 0, shape.primitives_in(length)};
      next_start += uint64_t(length) + 1;
      vertices += length;
   }
   return rest.primitive_count == 0;
}

uint32_t strip_cutter::take(uint32_t limit, std::vector<strip_piece> &pieces)
{
   uint32_t taken = 0;
   while (taken < limit && !is_done()) {
      const uint32_t count = std::min(rest.primitive_count, limit - taken);
      pieces.push_back({rest.start, rest.length, rest.first_primitive, count});
      rest.first_primitive += count;
      rest.primitive_count -= count;
      taken += count;
   }
   primitives += taken;
   return taken;
}

template <typename Index>
void primitive_assembler::add_indexed(const draw_call &call, uint32_t start, uint32_t count,
                                      uint32_t *places)
{
   const index_reader<Index> indices(call);
   const auto offset = uint32_t(call.vertex_offset);
   uint32_t known = vertex_count;
   // Whether an index is new cannot be predicted, so nothing here branches on it.
   for (uint32_t i = 0; i < count; i++) {
      const uint32_t index = indices[start + i] + offset;
      uint16_t &entry = cache[index % cache.size()];
      const uint32_t cached = entry;
      const uint32_t is_new = uint32_t(cached >= known) | uint32_t(vertex_indices[cached] != index);
      const uint32_t place = cached ^ ((cached ^ known) & -is_new);
      vertex_indices[known] = index;
      known += is_new;
      entry = uint16_t(place);
      places[i] = place;
   }
   vertex_count = known;
}

void primitive_assembler::add_vertices(const draw_call &call, uint32_t start, uint32_t count,
                                       uint32_t *places)
{
   if (!call.is_indexed) {
      std::iota(places, places + count, vertex_count);
      std::iota(&vertex_indices[vertex_count], &vertex_indices[vertex_count + count],
                call.first + start);
      vertex_count += count;
   } else if (call.bound->index_bytes == 1) {
      add_indexed<uint8_t>(call, start, count, places);
   } else if (call.bound->index_bytes == 2) {
      add_indexed<uint16_t>(call, start, count, places);
   } else {
      add_indexed<uint32_t>(call, start, count, places);
   }
}

void primitive_assembler::add_piece(const draw_call &call, const topology_shape &shape,
                                    const strip_piece &piece)
{
   const assembly_state &state = *call.bound->assembly;
   const uint32_t end = piece.first_primitive + piece.primitive_count;
   uint32_t *next = &corners[corner_count];
   corner_count += piece.primitive_count * shape.corners;

   uint32_t low = piece.first_primitive * shape.step;
   uint32_t high = (end - 1) * shape.step + shape.corners;
   if (shape.step == shape.corners)
      return add_vertices(call, piece.start + low, high - low, next);

   const uint32_t last = shape.primitives_in(piece.length) - 1;
   uint32_t hub = 0;
   if (state.topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN) {
      add_vertices(call, piece.start, 1, &hub);
      low++;
   } else if (state.topology == VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY) {
      low -= std::min(low, 2U);
      high += end <= last;
   }
   add_vertices(call, piece.start + low, high - low, run.data());

   const auto add = [&](const auto &positions) {
      for (const uint32_t position : positions)
         *next++ = run[position - low];
   };
   for (uint32_t i = piece.first_primitive; i < end; i++) {
      switch (state.topology) {
      case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP:
         add(strip_triangle(i, state.last_vertex_provokes));
         break;
      case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN:
         if (state.last_vertex_provokes)
            *next++ = hub;
         add(std::array{i + 1, i + 2});
         if (!state.last_vertex_provokes)
            *next++ = hub;
         break;
      case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY:
         add(adjacent_strip_triangle(i, i == last, state.last_vertex_provokes));
         break;
      default: next = std::copy_n(&run[i - low], shape.corners, next);
      }
   }
}

void primitive_assembler::assemble(const draw_call &call, std::span<const strip_piece> pieces)
{
   const topology_shape shape(*call.bound->assembly);
   vertex_count = 0;
   corner_count = 0;
   for (const strip_piece &piece : pieces)
      add_piece(call, shape, piece);
}

} // namespace tepui::gallium::cpu
