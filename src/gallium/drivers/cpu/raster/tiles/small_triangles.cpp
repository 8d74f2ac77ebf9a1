#include "gallium/drivers/cpu/raster/tiles/small_triangles.h"

namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE {
namespace {

/// In subpixels. Past this, rejecting vectors by the row saves more than set-up costs.
constexpr int32_t small_extent = 16 * raster::subpixels;

struct corner_lanes {
   ints x;
   ints y;
   /// As raster::planes has them.
   floats values[4];
};

/// The lanes of other primitives may overflow.
TEPUI_INLINE words times(ints left, ints right)
{
   return words(left) * words(right);
}

/// Four words of each primitive, as four vectors.
TEPUI_INLINE void load_words(const std::byte *const (&sources)[width], size_t offset,
                             ints (&fields)[4])
{
   for (int i = 0; i < 4; i++)
      fields[i] = load_quads([&](int index) { return sources[4 * index + i] + offset; });
   transpose(fields);
}

TEPUI_INLINE corner_lanes load_corner(const std::byte *const (&sources)[width], int index, ints i,
                                      ints j)
{
   ints fields[4];
   load_words(sources, offsetof(raster::primitive, corners) + index * sizeof(raster::window_vertex),
              fields);
   const auto inverse_w = floats(fields[3]);
   return {fields[0],
           fields[1],
           {floats(i) * inverse_w, floats(j) * inverse_w, inverse_w, floats(fields[2])}};
}

TEPUI_INLINE void set_edge(small_triangles::edge_lanes &edge, const corner_lanes &from,
                           const corner_lanes &to, ints is_reversed, tile_place place)
{
   const ints a = ((from.y - to.y) ^ is_reversed) - is_reversed;
   const ints b = ((to.x - from.x) ^ is_reversed) - is_reversed;
   const ints is_bottom_or_right = 2 * a - (b > 0) <= 0;
   const words start = times(a, place.x * raster::subpixels + raster::pixel_center.x - from.x) +
                       times(b, place.y * raster::subpixels + raster::pixel_center.y - from.y) +
                       words(is_bottom_or_right);
   store(edge.across, to_floats(a));
   store(edge.down, to_floats(b));
   store(edge.start, to_floats(ints(start) >> raster::subpixel_bits));
}

} // namespace

void small_triangles::set_up(const tile_memory &memory, const raster::primitive *primitives,
                             std::span<const uint32_t> indices)
{
   const std::byte *sources[width];
   for (size_t lane = 0; lane < width; lane++)
      sources[lane] = reinterpret_cast<const std::byte *>(
         primitives + indices[std::min(lane, indices.size() - 1)]);

   constexpr size_t weights = offsetof(raster::primitive, weights);
   static_assert(offsetof(raster::primitive, bounds) == weights + 6 * sizeof(float));
   ints some[4];
   ints rest[4];
   load_words(sources, weights, some);
   load_words(sources, weights + sizeof(quad), rest);
   const corner_lanes first = load_corner(sources, 0, some[0], some[1]);
   const corner_lanes second = load_corner(sources, 1, some[2], some[3]);
   const corner_lanes third = load_corner(sources, 2, rest[0], rest[1]);

   const tile_place place = memory.place;
   store(left, max((rest[2] & 0xffff) - place.x, ints{}));
   store(top, max((rest[2] >> 16) - place.y, ints{}));
   store(right, min((rest[3] & 0xffff) - place.x, spread(tile_size - 1)));
   store(bottom, min((rest[3] >> 16) - place.y, spread(tile_size - 1)));

   const ints least_x = min(min(first.x, second.x), third.x);
   const ints least_y = min(min(first.y, second.y), third.y);
   small_lanes = sign_bits(max(max(max(first.x, second.x), third.x) - least_x,
                               max(max(first.y, second.y), third.y) - least_y) -
                           small_extent);

   const ints x1 = second.x - first.x;
   const ints y1 = second.y - first.y;
   const ints x2 = third.x - first.x;
   const ints y2 = third.y - first.y;
   const auto area = ints(times(x1, y2) - times(x2, y1));
   set_edge(edges[0], first, second, area >> 31, place);
   set_edge(edges[1], second, third, area >> 31, place);
   set_edge(edges[2], third, first, area >> 31, place);

   const ints origin_x = max(least_x, ints{}) >> raster::subpixel_bits;
   const ints origin_y = max(least_y, ints{}) >> raster::subpixel_bits;
   store(plane_x, to_floats(place.x - origin_x));
   store(plane_y, to_floats(place.y - origin_y));
   const floats x = to_floats(origin_x * raster::subpixels - first.x) * (1.0F / raster::subpixels);
   const floats y = to_floats(origin_y * raster::subpixels - first.y) * (1.0F / raster::subpixels);
   const floats scale = float(raster::subpixels) / to_floats(area);
   floats rows[3][4];
   for (int i = 0; i < 4; i++) {
      const floats to_second = second.values[i] - first.values[i];
      const floats to_third = third.values[i] - first.values[i];
      rows[1][i] = (to_second * to_floats(y2) - to_third * to_floats(y1)) * scale;
      rows[2][i] = (to_third * to_floats(x1) - to_second * to_floats(x2)) * scale;
      rows[0][i] = first.values[i] + (rows[1][i] * x + rows[2][i] * y);
   }
   for (int row = 0; row < 3; row++) {
      transpose(rows[row]);
      for (int i = 0; i < 4; i++)
         store(planes[row][i], rows[row][i]);
   }
}

} // namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE
