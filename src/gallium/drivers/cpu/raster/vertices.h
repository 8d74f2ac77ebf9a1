#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

/// Clipping, set-up and coverage by Vulkan's rules. Nothing in this namespace knows a driver.
namespace tepui::gallium::raster {

constexpr uint32_t max_varying_locations = 32;

/// Where a shaded vertex's record has each value, in bytes. The clip position is its first 16.
struct vertex_layout {
   static constexpr uint16_t absent = 0;

   uint32_t stride = 16;
   uint16_t point_size = absent;
   uint16_t layer = absent;
   uint16_t viewport_index = absent;
   /// A geometry shader's. It overrides assembled_primitive::id.
   uint16_t primitive_id = absent;
   /// Consecutive floats.
   uint16_t clip_distances = absent;
   uint16_t cull_distances = absent;
   uint8_t clip_distance_count = 0;
   uint8_t cull_distance_count = 0;
   /// Of component 0; the others follow it, whether they are written or not.
   std::array<uint16_t, max_varying_locations> locations{};
};

/// Its value is the number of vertices.
enum class primitive_shape : uint8_t { point = 1, line, triangle };

struct assembled_primitive {
   /// Indices of records, in the order that gives the facing. The provoking vertex is the first, or
   /// with assembly_state::last_vertex_provokes the shape's last.
   std::array<uint32_t, 3> vertices;
   uint32_t id : 31;
   /// A line that goes on from the one before, and so does not restart the stipple.
   uint32_t continues_strip : 1;
};

struct primitive_batch {
   primitive_shape shape;
   const std::byte *vertices;
   uint32_t vertex_count;
   std::span<const assembled_primitive> primitives;
};

} // namespace tepui::gallium::raster
