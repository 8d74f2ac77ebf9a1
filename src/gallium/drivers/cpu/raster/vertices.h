#pragma once

#include "compiler/targets/cpu/vertex_layout.h"

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

/// Clipping, set-up and coverage by Vulkan's rules. Nothing in this namespace knows a driver.
namespace tepui::gallium::raster {

using host::max_varying_locations;
using host::vertex_layout;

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
