// Points and lines as edges and planes, so that one loop finds the samples of every shape.

#include "gallium/drivers/cpu/raster/triangles.h"

#include <cmath>

namespace tepui::gallium::raster {
namespace {

constexpr int32_t half_pixel = subpixels / 2;

int32_t half_size(const primitive &drawn)
{
   return int32_t(std::lround(drawn.size * half_pixel));
}

subpixel_point direction_of(const primitive &line)
{
   return {line.corners[1].x - line.corners[0].x, line.corners[1].y - line.corners[0].y};
}

/// A Bresenham line, seen along its major axis.
struct bresenham_line {
   explicit bresenham_line(const primitive &line)
      : direction(direction_of(line)), is_x_major(std::abs(direction.x) >= std::abs(direction.y)),
        step((is_x_major ? direction.x : direction.y) > 0 ? 1 : -1),
        first(next_exit(line.corners[0], half_size(line))),
        end(next_exit(line.corners[1], half_size(line)))
   {
   }

   /// The first column or row whose diamond the line has not left when it is at this corner. The
   /// corner counts as a little to the left of where it is, and far less above. But where two
   /// diamonds touch along the line it is in neither, so that a line from 20 to 30 lights 20 to 29,
   /// as on GPUs.
   int32_t next_exit(const window_vertex &corner, int32_t half_width) const
   {
      const int32_t shift = half_width - half_pixel;
      const subpixel_point at{corner.x - (is_x_major ? 0 : shift),
                              corner.y - (is_x_major ? shift : 0)};
      const subpixel_point pixel{(at.x - 1) >> subpixel_bits, (at.y - 1) >> subpixel_bits};
      const int32_t across = at.x - pixel.x * subpixels - half_pixel;
      const int32_t down = at.y - pixel.y * subpixels - half_pixel;
      const bool is_moved_in = across > 0 && !(is_x_major && down == 0);
      const bool is_in_diamond = std::abs(across) + std::abs(down) - is_moved_in < half_pixel;
      const bool is_past_center = ((is_x_major ? across : down) > 0) == (step > 0);
      return (is_x_major ? pixel.x : pixel.y) + (is_past_center && !is_in_diamond ? step : 0);
   }

   int32_t length() const { return std::max((end - first) * step, 0); }

   subpixel_point direction;
   bool is_x_major;
   int32_t step;
   /// The columns or rows that are drawn.
   int32_t first;
   int32_t end;
};

/// The two sides. The bounds cut the ends.
outline bresenham_outline(const primitive &drawn)
{
   const bresenham_line line(drawn);
   const auto [x, y] = line.direction;
   // Towards greater values on the minor axis.
   const int32_t a = line.step * (line.is_x_major ? -y : y);
   const int32_t b = line.step * (line.is_x_major ? x : -x);
   const int64_t outset = int64_t(line.is_x_major ? b : a) * half_size(drawn);
   const int64_t at_corner = int64_t(a) * drawn.corners[0].x + int64_t(b) * drawn.corners[0].y;
   // Moving the line to the left settles ties, unless it is level: then moving it up does.
   const bool takes_greater = a < 0;
   return {{edge{a, b, outset - at_corner - takes_greater},
            edge{-a, -b, outset + at_corner - !takes_greater}},
           2};
}

outline rectangle_outline(const primitive &line)
{
   const auto [x, y] = direction_of(line);
   const int64_t outset = std::llround(std::hypot(x, y) * line.size * half_pixel);
   return {{edge_through(line.corners[0], -y, x, outset),
            edge_through(line.corners[0], y, -x, outset), edge_through(line.corners[0], x, y),
            edge_through(line.corners[1], -x, -y)},
           4};
}

outline point_outline(const primitive &point)
{
   const window_vertex &center = point.corners[0];
   const int32_t half = half_size(point);
   return {{edge_through(center, 1, 0, half), edge_through(center, -1, 0, half),
            edge_through(center, 0, 1, half), edge_through(center, 0, -1, half)},
           4};
}

planes point_planes(const primitive &point)
{
   const window_vertex &center = point.corners[0];
   using doubles = plane_values::doubles;
   const double inverse_w = center.inverse_w;
   const double step = inverse_w / point.size;
   return planes_through(center, {doubles{inverse_w / 2, inverse_w / 2, inverse_w, center.z}},
                         {doubles{step, 0, 0, 0}}, {doubles{0, step, 0, 0}}, {center.x, center.y});
}

/// A position has the values of the nearest point on the line.
planes line_planes(const primitive &line)
{
   const auto [x, y] = direction_of(line);
   const double scale = subpixels / (double(x) * x + double(y) * y);
   const plane_values start = plane_values::at_corner(line, 0);
   const plane_values change{plane_values::at_corner(line, 1).all - start.all};
   const window_vertex &first = line.corners[0];
   return planes_through(first, start, {change.all * (x * scale)}, {change.all * (y * scale)},
                         {first.x, first.y});
}

} // namespace

pixel_box extent_of(const primitive &drawn, bool is_multisampled)
{
   const window_vertex &first = drawn.corners[0];
   const window_vertex &last = drawn.corners[drawn.rule != coverage_rule::point];
   const int32_t margin = half_size(drawn) + (drawn.rule == coverage_rule::point ? 0 : subpixels);
   pixel_box box = sampled_pixels(
      {std::min(first.x, last.x) - margin, std::min(first.y, last.y) - margin},
      {std::max(first.x, last.x) + margin, std::max(first.y, last.y) + margin}, is_multisampled);
   if (drawn.rule == coverage_rule::bresenham_line) {
      const bresenham_line line(drawn);
      (line.is_x_major ? box.left : box.top) = int16_t(line.step > 0 ? line.first : line.end + 1);
      (line.is_x_major ? box.right : box.bottom) =
         int16_t(line.step > 0 ? line.end - 1 : line.first);
   }
   return box;
}

outline outline_of(const primitive &drawn)
{
   switch (drawn.rule) {
   case coverage_rule::point: return point_outline(drawn);
   case coverage_rule::rectangular_line: return rectangle_outline(drawn);
   case coverage_rule::bresenham_line: return bresenham_outline(drawn);
   default: return triangle_outline(drawn);
   }
}

planes planes_of(const primitive &drawn)
{
   switch (drawn.rule) {
   case coverage_rule::triangle: return triangle_planes(drawn);
   case coverage_rule::point: return point_planes(drawn);
   default: return line_planes(drawn);
   }
}

float stipple_length(const primitive &line)
{
   if (line.rule == coverage_rule::bresenham_line)
      return float(bresenham_line(line).length());
   const auto [x, y] = direction_of(line);
   return float(std::hypot(x, y) / subpixels);
}

bool passes_stipple(const primitive &line, subpixel_point where, uint32_t factor, uint32_t pattern)
{
   double distance;
   if (line.rule == coverage_rule::bresenham_line) {
      const bresenham_line steps(line);
      const int32_t pixel = (steps.is_x_major ? where.x : where.y) >> subpixel_bits;
      distance = (pixel - steps.first) * steps.step;
   } else {
      const auto [x, y] = direction_of(line);
      distance =
         (double(x) * (where.x - line.corners[0].x) + double(y) * (where.y - line.corners[0].y)) /
         (std::hypot(x, y) * subpixels);
   }
   const auto counter = uint32_t(std::max(line.stipple_position + distance, 0.0));
   return pattern >> (counter / factor % 16) & 1;
}

} // namespace tepui::gallium::raster
