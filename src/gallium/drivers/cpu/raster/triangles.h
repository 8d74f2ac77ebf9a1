#pragma once

#include "gallium/drivers/cpu/raster/primitive.h"

#include <cstring>

/// What is done for every triangle, where the loops over triangles can inline it.
namespace tepui::gallium::raster {

/// Twice the area. It is positive if the corners go clockwise, with y downwards.
inline int64_t doubled_area(const window_vertex &first, const window_vertex &second,
                            const window_vertex &third)
{
   return int64_t(second.x - first.x) * (third.y - first.y) -
          int64_t(third.x - first.x) * (second.y - first.y);
}

/// The pixels that have a sample within a box of subpixels, whose right and bottom are outside it.
inline pixel_box sampled_pixels(subpixel_point first, subpixel_point end, bool is_multisampled)
{
   const int32_t lowest = is_multisampled ? sample_positions[0].y : pixel_center.y;
   const int32_t highest = subpixels - lowest;
   const auto from = [&](int32_t at) {
      return int16_t((at - highest + subpixels - 1) >> subpixel_bits);
   };
   const auto until = [&](int32_t at) { return int16_t((at - lowest - 1) >> subpixel_bits); };
   return {from(first.x), from(first.y), until(end.x), until(end.y)};
}

inline pixel_box triangle_extent(const window_vertex &first, const window_vertex &second,
                                 const window_vertex &third, bool is_multisampled)
{
   const auto least = [](int32_t a, int32_t b, int32_t c) { return std::min(std::min(a, b), c); };
   const auto most = [](int32_t a, int32_t b, int32_t c) { return std::max(std::max(a, b), c); };
   return sampled_pixels({least(first.x, second.x, third.x), least(first.y, second.y, third.y)},
                         {most(first.x, second.x, third.x), most(first.y, second.y, third.y)},
                         is_multisampled);
}

/// (a, b) points inwards, and the edge is `outset` outside the corner, in units of that normal's
/// length. Only top and left edges keep the samples that lie on them.
inline edge edge_through(const window_vertex &corner, int32_t a, int32_t b, int64_t outset = 0)
{
   const bool is_top_or_left = 2 * a + (b > 0) > 0;
   return {a, b, outset - int64_t(a) * corner.x - int64_t(b) * corner.y - !is_top_or_left};
}

inline outline triangle_outline(const primitive &triangle)
{
   const auto &[first, second, third] = triangle.corners;
   const int32_t sign = doubled_area(first, second, third) > 0 ? 1 : -1;
   const auto side = [&](const window_vertex &from, const window_vertex &to) {
      return edge_through(from, sign * (from.y - to.y), sign * (to.x - from.x));
   };
   return {{side(first, second), side(second, third), side(third, first)}, 3};
}

/// The values of `planes`. They are set up in doubles, since a corner may be far from the screen.
struct plane_values {
   using doubles = double __attribute__((vector_size(32)));
   using floats = float __attribute__((vector_size(16)));

   static plane_values at_corner(const primitive &drawn, unsigned index)
   {
      const window_vertex &corner = drawn.corners[index];
      const floats values{drawn.weights[index][0] * corner.inverse_w,
                          drawn.weights[index][1] * corner.inverse_w, corner.inverse_w, corner.z};
      return {__builtin_convertvector(values, doubles)};
   }

   void narrow(std::array<float, 4> &result) const
   {
      const floats narrowed = __builtin_convertvector(all, floats);
      std::memcpy(result.data(), &narrowed, sizeof(result));
   }

   doubles all;
};

/// From the values at a corner, and their change over a pixel.
inline planes planes_through(const window_vertex &corner, const plane_values &there,
                             const plane_values &across, const plane_values &down,
                             subpixel_point origin)
{
   planes result;
   result.left = std::max(origin.x, 0) >> subpixel_bits;
   result.top = std::max(origin.y, 0) >> subpixel_bits;
   const double x = (result.left * subpixels - corner.x) * (1.0 / subpixels);
   const double y = (result.top * subpixels - corner.y) * (1.0 / subpixels);
   plane_values{there.all + across.all * x + down.all * y}.narrow(result.origin);
   across.narrow(result.across);
   down.narrow(result.down);
   return result;
}

inline planes triangle_planes(const primitive &triangle)
{
   const auto &[first, second, third] = triangle.corners;
   const double scale = subpixels / double(doubled_area(first, second, third));
   const plane_values start = plane_values::at_corner(triangle, 0);
   const plane_values::doubles to_second = plane_values::at_corner(triangle, 1).all - start.all;
   const plane_values::doubles to_third = plane_values::at_corner(triangle, 2).all - start.all;
   const plane_values across{
      (to_second * double(third.y - first.y) - to_third * double(second.y - first.y)) * scale};
   const plane_values down{
      (to_third * double(second.x - first.x) - to_second * double(third.x - first.x)) * scale};
   return planes_through(first, start, across, down,
                         {std::min(std::min(first.x, second.x), third.x),
                          std::min(std::min(first.y, second.y), third.y)});
}

} // namespace tepui::gallium::raster
