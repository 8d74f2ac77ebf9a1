#include "gallium/drivers/cpu/raster/clip.h"
#include "gallium/drivers/cpu/raster/triangles.h"

#include <cmath>

namespace tepui::gallium::raster {
namespace {

using corner_weights = std::array<float, 2>;

constexpr std::array<corner_weights, 3> own_weights{{{0, 0}, {1, 0}, {0, 1}}};

struct projected_corner {
   window_vertex position;
   corner_weights weights;
};

/// Sets up the primitives of one batch.
class batch_setup {
public:
   batch_setup(const setup_state &state, const primitive_batch &batch, float &stipple_position,
               std::vector<primitive> &results)
      : state(state), raster(*state.raster), layout(state.layout), batch(batch),
        vertex_count(uint32_t(batch.shape)), stipple_position(stipple_position), results(results),
        volume(state, 0, !is_filled())
   {
      current.provoking = state.last_vertex_provokes ? vertex_count - 1 : 0;
   }

   /// Whether add_plain_triangles() will do.
   bool is_plain() const
   {
      return is_filled() && !is_biased(VK_POLYGON_MODE_FILL) && !layout.viewport_index &&
             !layout.layer && !layout.primitive_id;
   }

   /// Projects each vertex once, and writes no more of a triangle than it takes to cull it.
   void add_plain_triangles(window_vertex *positions, uint32_t *outside)
   {
      const view_volume view = volume;
      for (uint32_t i = 0; i < batch.vertex_count; i++) {
         positions[i] = view.to_window(vertex(i));
         outside[i] = view.planes_outside(vertex(i));
      }
      const bool is_multisampled = state.is_multisampled;
      primitive model = current;
      model.weights = own_weights;
      for (const assembled_primitive &triangle : batch.primitives) {
         const auto [a, b, c] = triangle.vertices;
         if (outside[a] | outside[b] | outside[c]) [[unlikely]] {
            if (!(outside[a] & outside[b] & outside[c]))
               add(triangle);
            continue;
         }
         clipped_count++;
         const int64_t area = doubled_area(positions[a], positions[b], positions[c]);
         const bool is_front = is_front_facing(area);
         if (area == 0 || is_culled(is_front))
            continue;
         const pixel_box bounds =
            view.box & triangle_extent(positions[a], positions[b], positions[c], is_multisampled);
         if (bounds.is_empty())
            continue;
         primitive &kept = results.emplace_back(model);
         // Braced lists would go through the stack, in stores too narrow to be forwarded.
         for (uint32_t i = 0; i < 3; i++) {
            kept.corners[i] = positions[triangle.vertices[i]];
            kept.vertices[i] = vertex(triangle.vertices[i]);
         }
         kept.bounds = bounds;
         kept.id = triangle.id;
         kept.is_front_facing = is_front;
      }
   }

   void add(const assembled_primitive &source)
   {
      for (uint32_t i = 0; i < 3; i++)
         current.vertices[i] = vertex(source.vertices[i < vertex_count ? i : 0]);
      if (!source.continues_strip || batch.shape != primitive_shape::line)
         stipple_position = 0;
      const bool has_layer = read_provoking_vertex(source);

      std::array<projected_corner, std::tuple_size_v<decltype(clipped_polygon::corners)>> room;
      const std::span<projected_corner> corners(room.data(), clip(room.data()));
      if (corners.size() < vertex_count)
         return;
      clipped_count++;
      if (!has_layer)
         return;
      current.is_front_facing = true;
      switch (batch.shape) {
      case primitive_shape::point: return add_point(corners[0]);
      case primitive_shape::line: return add_line(corners[0], corners[1]);
      case primitive_shape::triangle: return add_polygon(corners);
      }
   }

   uint32_t clipped_count = 0;

private:
   const std::byte *vertex(uint32_t index) const
   {
      return batch.vertices + size_t(index) * layout.stride;
   }

   bool is_filled() const
   {
      return batch.shape == primitive_shape::triangle &&
             raster.polygon_modes[0] == VK_POLYGON_MODE_FILL &&
             raster.polygon_modes[1] == VK_POLYGON_MODE_FILL;
   }

   bool is_biased(VkPolygonMode mode) const { return raster.biased_modes >> mode & 1; }

   bool is_front_facing(int64_t area) const
   {
      return raster.front_face == VK_FRONT_FACE_CLOCKWISE ? area > 0 : area < 0;
   }

   bool is_culled(bool is_front) const
   {
      return raster.cull & (is_front ? VK_CULL_MODE_FRONT_BIT : VK_CULL_MODE_BACK_BIT);
   }

   /// Returns whether the primitive's layer exists.
   bool read_provoking_vertex(const assembled_primitive &source)
   {
      const auto read = [&](uint16_t offset, uint32_t otherwise) {
         return offset ? read_vertex<uint32_t>(current.vertices[current.provoking], offset)
                       : otherwise;
      };
      current.id = read(layout.primitive_id, source.id);
      const uint32_t viewport = read(layout.viewport_index, 0);
      current.viewport = uint8_t(viewport < state.viewport->count ? viewport : 0);
      if (current.viewport != volume.viewport)
         volume = view_volume(state, current.viewport, !is_filled());
      const uint32_t layer = state.layers > 1 ? read(layout.layer, 0) : 0;
      current.layer = uint16_t(layer);
      return layer < state.layers;
   }

   /// Returns how many corners are left.
   uint32_t clip(projected_corner *corners) const
   {
      uint32_t crossed = 0;
      uint32_t beyond = ~0U;
      for (uint32_t i = 0; i < vertex_count; i++) {
         const uint32_t outside = volume.planes_outside(current.vertices[i]);
         crossed |= outside & cutting_planes;
         beyond &= outside;
         corners[i] = {volume.to_window(current.vertices[i]), own_weights[i]};
      }
      if (beyond || !crossed)
         return beyond ? 0 : vertex_count;

      const clipped_polygon polygon = volume.cut({current.vertices.data(), vertex_count}, crossed);
      for (uint32_t i = 0; i < polygon.count; i++) {
         const clipped_corner &corner = polygon.corners[i];
         corners[i] = {volume.to_window(corner),
                       {float(corner.weights[1]), float(corner.weights[2])}};
      }
      return polygon.count;
   }

   void set_corners(coverage_rule rule, std::array<projected_corner, 3> corners)
   {
      current.rule = rule;
      for (uint32_t i = 0; i < 3; i++) {
         current.corners[i] = corners[i].position;
         current.weights[i] = corners[i].weights;
      }
   }

   void keep(primitive drawn, const pixel_box &extent)
   {
      drawn.bounds = extent & volume.box;
      if (!drawn.bounds.is_empty())
         results.push_back(drawn);
   }

   void add_point(const projected_corner &center)
   {
      // A polygon's corner takes all its values from the nearest vertex, since a point's i and j
      // are for its coordinates. Flat values still come from the provoking one.
      const auto [i, j] = center.weights;
      const std::byte *nearest = current.vertices[i > 0.5F ? 1 : j > 0.5F ? 2 : 0];
      const float size = raster.point_size != 0 ? raster.point_size
                         : layout.point_size    ? read_vertex<float>(nearest, layout.point_size)
                                                : 1;
      set_corners(coverage_rule::point, {center, center, center});
      primitive point = current;
      point.vertices = {nearest, nearest, current.vertices[current.provoking]};
      point.provoking = 2;
      point.size = std::fmin(std::fmax(size, 1.0F), max_point_size);
      keep(point, extent_of(point, state.is_multisampled));
   }

   void add_line(const projected_corner &from, const projected_corner &to)
   {
      if (from.position.x == to.position.x && from.position.y == to.position.y)
         return;
      const bool is_bresenham = raster.line_mode == VK_LINE_RASTERIZATION_MODE_BRESENHAM_EXT;
      set_corners(is_bresenham ? coverage_rule::bresenham_line : coverage_rule::rectangular_line,
                  {from, to, to});
      const float width = std::fmin(std::fmax(raster.line_width, 1.0F), max_line_width);
      current.size = is_bresenham ? std::round(width) : width;
      current.stipple_position = stipple_position;
      keep(current, extent_of(current, state.is_multisampled));
      if (raster.stipple_factor) {
         stipple_position = std::fmod(stipple_position + stipple_length(current),
                                      16 * float(raster.stipple_factor));
      }
   }

   void add_polygon(std::span<projected_corner> corners)
   {
      const auto area_until = [&](size_t last) {
         return doubled_area(corners[0].position, corners[last - 1].position,
                             corners[last].position);
      };
      int64_t area = 0;
      size_t largest = 2;
      for (size_t last = 2; last < corners.size(); last++) {
         area += area_until(last);
         if (std::abs(area_until(last)) > std::abs(area_until(largest)))
            largest = last;
      }
      current.is_front_facing = is_front_facing(area);
      if (is_culled(current.is_front_facing))
         return;

      const VkPolygonMode mode = raster.polygon_modes[!current.is_front_facing];
      if (is_biased(mode)) {
         set_corners(coverage_rule::triangle, {corners[0], corners[largest - 1], corners[largest]});
         add_bias(corners, area_until(largest) ? triangle_planes(current) : planes{});
      }
      for (size_t i = 0; i < corners.size(); i++) {
         if (mode == VK_POLYGON_MODE_POINT)
            add_point(corners[i]);
         else if (mode == VK_POLYGON_MODE_LINE)
            add_line(corners[i], corners[(i + 1) % corners.size()]);
         else if (i >= 2 && (area > 0 ? area_until(i) > 0 : area_until(i) < 0))
            add_triangle({corners[0], corners[i - 1], corners[i]});
      }
   }

   void add_triangle(const std::array<projected_corner, 3> &corners)
   {
      set_corners(coverage_rule::triangle, corners);
      const auto &[first, second, third] = current.corners;
      keep(current, triangle_extent(first, second, third, state.is_multisampled));
   }

   void add_bias(std::span<projected_corner> corners, const planes &slopes) const
   {
      float deepest = 0;
      for (const projected_corner &corner : corners)
         deepest = std::fmax(deepest, std::abs(corner.position.z));
      // Depths are floats on their way, which near 1 cannot tell the steps of 24 bits apart.
      const float unit = state.depth_bits == 16   ? 1 / 65535.0F
                         : state.depth_bits == 32 ? std::exp2(std::logb(deepest) - 23)
                                                  : 0x1p-23F;
      const float slope =
         std::fmax(std::abs(slopes.across[planes::depth]), std::abs(slopes.down[planes::depth]));
      float bias = slope * raster.bias.slope + unit * raster.bias.constant;
      if (raster.bias.clamp > 0)
         bias = std::fmin(bias, raster.bias.clamp);
      else if (raster.bias.clamp < 0)
         bias = std::fmax(bias, raster.bias.clamp);
      for (projected_corner &corner : corners)
         corner.position.z += bias;
   }

   const setup_state &state;
   const raster_state &raster;
   const vertex_layout &layout;
   const primitive_batch &batch;
   const uint32_t vertex_count;
   float &stipple_position;
   std::vector<primitive> &results;
   view_volume volume;
   /// What the parts of one assembled primitive share.
   primitive current{};
};

} // namespace

uint32_t projector::project(const setup_state &state, const primitive_batch &batch,
                            float &stipple_position, std::vector<primitive> &results)
{
   batch_setup setup(state, batch, stipple_position, results);
   if (setup.is_plain()) {
      positions.resize(std::max<size_t>(positions.size(), batch.vertex_count));
      outside.resize(positions.size());
      setup.add_plain_triangles(positions.data(), outside.data());
   } else {
      for (const assembled_primitive &source : batch.primitives)
         setup.add(source);
   }
   return setup.clipped_count;
}

} // namespace tepui::gallium::raster
