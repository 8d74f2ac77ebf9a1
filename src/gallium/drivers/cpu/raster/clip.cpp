#include "gallium/drivers/cpu/raster/clip.h"

#include <cfloat>
#include <cmath>

#include <utility>

namespace tepui::gallium::raster {
namespace {

pixel_box box_between(double left, double top, double end_x, double end_y)
{
   // The pixels whose centres are within.
   const auto pixel = [](double side) {
      return int16_t(std::fmin(std::fmax(std::ceil(side - 0.5), 0), guard_band_last));
   };
   return {pixel(left), pixel(top), int16_t(pixel(end_x) - 1), int16_t(pixel(end_y) - 1)};
}

pixel_box box_of_viewport(const VkViewport &port)
{
   const double other_y = double(port.y) + port.height;
   return box_between(port.x, std::fmin(port.y, other_y), double(port.x) + port.width,
                      std::fmax(port.y, other_y));
}

bool has_whole_pixels(const VkViewport &port)
{
   return std::ranges::all_of(std::array{port.x, port.y, port.width, port.height},
                              [](float value) { return value == std::floor(value); });
}

/// Always from the corner inside, so that two triangles cut the edge that they share alike.
clipped_corner crossing(const clipped_corner &inside, const clipped_corner &outside,
                        double inside_distance, double outside_distance)
{
   const double span = inside_distance - outside_distance;
   const auto mix = [&](double kept, double lost) {
      return kept == lost ? kept : (lost * inside_distance - kept * outside_distance) / span;
   };
   clipped_corner result;
   std::ranges::transform(inside.position, outside.position, result.position.begin(), mix);
   std::ranges::transform(inside.weights, outside.weights, result.weights.begin(), mix);
   return result;
}

} // namespace

pixel_box box_of(const VkRect2D &area)
{
   return box_between(area.offset.x, area.offset.y, double(area.offset.x) + area.extent.width,
                      double(area.offset.y) + area.extent.height);
}

view_volume::view_volume(const setup_state &state, uint32_t viewport, bool cuts_at_viewport)
   : viewport(viewport), layout(&state.layout)
{
   const VkViewport &port = state.viewport->viewports[viewport];
   const raster_state &raster = *state.raster;
   const float depth_range = port.maxDepth - port.minDepth;
   const float depth_scale = raster.has_negative_depth_range ? depth_range / 2 : depth_range;
   scale = floats{port.width / 2 * subpixels, port.height / 2 * subpixels, depth_scale, 1};
   offset = floats{port.x * subpixels + scale[0], port.y * subpixels + scale[1],
                   port.minDepth + (raster.has_negative_depth_range ? depth_scale : 0), 0};

   // A box of pixels cannot cut between the samples of one.
   cuts_at_viewport |= state.is_multisampled && !has_whole_pixels(port);
   box = box_of(state.area) & box_of(state.viewport->scissors[viewport]);
   if (!cuts_at_viewport)
      box = box & box_of_viewport(port);

   for (unsigned axis = 0; axis < 2; axis++) {
      const float one = (float(guard_band_first * subpixels) - offset[axis]) / scale[axis];
      const float other = (float(guard_band_last * subpixels) - offset[axis]) / scale[axis];
      const float limit = cuts_at_viewport ? 1 : 0x1p20F;
      lowest[axis] = std::fmax(std::fmin(one, other), -limit);
      highest[axis] = std::fmin(std::fmax(one, other), limit);
   }
   lowest[2] = raster.has_negative_depth_range ? -1 : 0;
   highest[2] = 1;
   fixed_planes = raster.clips_depth ? ~0U : ~(1U << near_plane | 1U << far_plane);
   enabled_distances = raster.clip_distances & ((1U << layout->clip_distance_count) - 1);
   has_distances = enabled_distances || layout->cull_distance_count;
}

uint32_t view_volume::distances_outside(const std::byte *vertex) const
{
   uint32_t clipped = 0;
   uint32_t culled = 0;
   for (uint32_t i = 0; i < layout->clip_distance_count; i++)
      clipped |= !(read_vertex<float>(vertex, layout->clip_distances + 4 * i) >= 0) << i;
   for (uint32_t i = 0; i < layout->cull_distance_count; i++)
      culled |= (read_vertex<float>(vertex, layout->cull_distances + 4 * i) < 0) << i;
   return (clipped & enabled_distances) << first_clip_distance | culled << first_cull_distance;
}

window_vertex view_volume::to_window(const clipped_corner &corner) const
{
   const auto &[x, y, z, w] = corner.position;
   window_vertex result =
      to_window(floats{float(x), float(y), float(z), std::fmax(float(w), least_w)});
   // Near the eye, rounding can put a corner anywhere.
   for (int32_t *axis : {&result.x, &result.y})
      *axis = std::clamp(*axis, guard_band_first * subpixels, guard_band_last * subpixels);
   return result;
}

double view_volume::distance(uint32_t plane, const clipped_corner &corner,
                             std::span<const std::byte *const> vertices) const
{
   const double w = corner.position[3];
   if (plane == eye_plane)
      return w - least_w;
   if (plane < eye_plane)
      return corner.position[plane] - lowest[plane] * w;
   if (plane < first_clip_distance)
      return highest[plane - right_plane] * w - corner.position[plane - right_plane];

   const uint32_t offset = layout->clip_distances + 4 * (plane - first_clip_distance);
   double sum = 0;
   for (size_t i = 0; i < vertices.size(); i++)
      sum +=
         corner.weights[i] * std::clamp(read_vertex<float>(vertices[i], offset), -FLT_MAX, FLT_MAX);
   return sum;
}

clipped_polygon view_volume::cut(std::span<const std::byte *const> vertices, uint32_t planes) const
{
   clipped_polygon polygon;
   for (const std::byte *vertex : vertices) {
      const auto [x, y, z, w] = read_vertex<std::array<float, 4>>(vertex, 0);
      clipped_corner &corner = polygon.corners[polygon.count] = {{x, y, z, w}, {}};
      corner.weights[polygon.count++] = 1;
   }

   for (; planes && polygon.count; planes &= planes - 1) {
      const uint32_t count = std::exchange(polygon.count, 0);
      decltype(polygon.corners) before;
      std::array<double, std::tuple_size_v<decltype(before)>> distances;
      for (uint32_t i = 0; i < count; i++) {
         before[i] = polygon.corners[i];
         distances[i] = distance(std::countr_zero(planes), before[i], vertices);
         if (!std::isfinite(distances[i]))
            return polygon;
      }
      for (uint32_t i = 0; i < count && polygon.count + 2 <= before.size(); i++) {
         const uint32_t next = (i + 1) % count;
         if (distances[i] >= 0)
            polygon.corners[polygon.count++] = before[i];
         // A line has no edge that leads back.
         if ((distances[i] >= 0) == (distances[next] >= 0) || (vertices.size() == 2 && next == 0))
            continue;
         const auto [inside, outside] = distances[i] >= 0 ? std::pair(i, next) : std::pair(next, i);
         polygon.corners[polygon.count++] =
            crossing(before[inside], before[outside], distances[inside], distances[outside]);
      }
   }
   return polygon;
}

} // namespace tepui::gallium::raster
