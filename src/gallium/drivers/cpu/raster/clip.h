#pragma once

#include "gallium/drivers/cpu/raster/setup.h"

#include <bit>
#include <cstring>

namespace tepui::gallium::raster {

constexpr uint32_t max_distances = 8;

/// Bit numbers in the set of the planes that a vertex is outside.
enum clip_plane : uint32_t {
   left_plane,
   top_plane,
   near_plane,
   /// Keeps w above 0, which the near plane does not if it is off.
   eye_plane,
   right_plane,
   bottom_plane,
   far_plane,
   first_clip_distance = 8,
   /// These only cull.
   first_cull_distance = first_clip_distance + max_distances,
};

constexpr uint32_t cutting_planes = (1 << first_cull_distance) - 1;

template <typename T>
T read_vertex(const std::byte *vertex, uint32_t offset)
{
   T value;
   std::memcpy(&value, vertex + offset, sizeof(value));
   return value;
}

/// A corner of what clipping leaves.
struct clipped_corner {
   std::array<double, 4> position;
   /// Of the three vertices.
   std::array<double, 3> weights;
};

struct clipped_polygon {
   /// Each plane adds one corner to a convex polygon. This leaves room for one that rounding bent.
   std::array<clipped_corner, 3 + 2 * first_cull_distance> corners;
   uint32_t count = 0;
};

/// One viewport's clip volume and transform. For filled triangles the volume reaches to the guard
/// band, and `box` does the rest.
class view_volume {
public:
   view_volume(const setup_state &state, uint32_t viewport, bool cuts_at_viewport);

   /// A bit for each clip_plane. A position that is not a number is outside.
   uint32_t planes_outside(const std::byte *vertex) const
   {
      const auto position = read_vertex<floats>(vertex, 0);
      const float w = position[3];
      const floats least = lowest * w + floats{0, 0, 0, least_w};
      const ints bits = (~(position >= least) & ints{1, 2, 4, 8}) |
                        (~(position <= highest * w) & ints{16, 32, 64, 0});
      const uint32_t outside = (bits[0] | bits[1] | bits[2] | bits[3]) & fixed_planes;
      return has_distances ? outside | distances_outside(vertex) : outside;
   }

   /// It means nothing unless the vertex is inside the planes that cut.
   window_vertex to_window(const std::byte *vertex) const
   {
      return to_window(read_vertex<floats>(vertex, 0));
   }
   window_vertex to_window(const clipped_corner &corner) const;

   /// Cuts a line or triangle by a set of planes.
   clipped_polygon cut(std::span<const std::byte *const> vertices, uint32_t planes) const;

   uint32_t viewport;
   pixel_box box;

private:
   using floats = float __attribute__((vector_size(16)));
   using ints = int32_t __attribute__((vector_size(16)));

   static constexpr float least_w = 0x1p-100F;
   /// Adding this rounds any position in the guard band to a whole subpixel, in the low bits.
   static constexpr float rounding = 0x1p23F + 0x1p21F;

   window_vertex to_window(floats position) const
   {
      const float w = position[3];
      position[3] = 1;
      const floats window = position / w * scale + offset + floats{rounding, rounding, 0, 0};
      constexpr auto bias = std::bit_cast<uint32_t>(rounding);
      using words = uint32_t __attribute__((vector_size(16)));
      return std::bit_cast<window_vertex>(words(window) - words{bias, bias, 0, 0});
   }

   uint32_t distances_outside(const std::byte *vertex) const;
   double distance(uint32_t plane, const clipped_corner &corner,
                   std::span<const std::byte *const> vertices) const;

   const vertex_layout *layout;
   uint32_t fixed_planes;
   uint32_t enabled_distances;
   bool has_distances;
   /// Of x / w, y / w and z / w.
   floats lowest{};
   floats highest{};
   /// To subpixels and depth.
   floats scale;
   floats offset;
};

} // namespace tepui::gallium::raster
