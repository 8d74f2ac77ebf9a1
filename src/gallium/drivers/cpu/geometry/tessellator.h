#pragma once

#include "compiler/targets/cpu/geometry_abi.h"

#include <vector>

namespace tepui::gallium::cpu {

constexpr float max_tessellation_level = 64;

/// Four outer levels, then two inner ones.
using tessellation_levels = std::array<float, 6>;

/// A tessellated domain. Coordinates are multiples of 2^-23, so 1 - u and 1 - u - v are exact.
struct domain_mesh {
   /// A vector more than `point_count` can be read.
   std::vector<float> u;
   std::vector<float> v;
   uint32_t point_count = 0;
   /// corners_in_domain() for each primitive.
   std::vector<uint32_t> corners;
};

uint32_t corners_in_domain(const host::tessellation_modes &modes);

/// Vulkan's tessellator, for a domain whose origin is at the lower left. It remembers its last
/// meshes, since neighbouring patches mostly round to the same levels.
class tessellator {
public:
   /// Null if the patch is discarded. It is valid until the next call.
   const domain_mesh *tessellate(const host::tessellation_modes &modes, tessellation_levels levels);

private:
   struct known_mesh {
      host::tessellation_modes modes;
      tessellation_levels levels{};
      domain_mesh mesh;
   };

   std::array<known_mesh, 32> known;
};

} // namespace tepui::gallium::cpu
