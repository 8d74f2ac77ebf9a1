#pragma once

#include "gallium/drivers/cpu/raster/tiles/fragment_queue.h"

namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE {

/// Sets up a vector of primitives at once, as triangles.h does one. It holds only for triangles so
/// small that their edges are exact in floats, and they spend most of their time on set-up.
class small_triangles {
public:
   /// Takes the first `width` of them.
   void set_up(const tile_memory &memory, const raster::primitive *primitives,
               std::span<const uint32_t> indices);

   /// Whether the rest means anything, if the primitive is a triangle.
   bool is_small(int lane) const { return small_lanes >> lane & 1; }

   /// All but the range of depths.
   TEPUI_INLINE void fill_planes(int lane, primitive_slot &slot) const
   {
      store(slot.origin.data(), load<quad>(planes[0][lane % 4] + (lane & ~3)));
      store(slot.across.data(), load<quad>(planes[1][lane % 4] + (lane & ~3)));
      store(slot.down.data(), load<quad>(planes[2][lane % 4] + (lane & ~3)));
      slot.placement[host::fragment_group::plane_x] = plane_x[lane];
      slot.placement[host::fragment_group::plane_y] = plane_y[lane];
   }

   /// The centre of the tile's pixel (x, y) is inside if `across x + down y + start` is not
   /// negative.
   struct edge_lanes {
      float across[width];
      float down[width];
      float start[width];
   };

   alignas(64) edge_lanes edges[3];
   /// The bounds, within the tile.
   int32_t left[width];
   int32_t top[width];
   int32_t right[width];
   int32_t bottom[width];

private:
   float plane_x[width];
   float plane_y[width];
   /// Origin, across and down, as transpose() leaves them.
   float planes[3][4][width];
   uint32_t small_lanes;
};

} // namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE
