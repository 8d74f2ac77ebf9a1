#pragma once

#include <array>
#include <cstdint>

namespace tepui::host {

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

} // namespace tepui::host
