#pragma once

#include "sim/amd/hazards.h"
#include "sim/sampling/texture_filter.h"

namespace tepui::sim::navi {

/// What a descriptor or the target registers say of an image's memory. Sizes are in texels.
struct surface_description {
   uint64_t base = 0;
   const format_info *format = nullptr;
   uint32_t width = 1;
   uint32_t height = 1;
   uint32_t levels = 1;
   uint32_t samples = 1;
   uint32_t swizzle_mode = 0;
   /// Of a linear image, in texels or blocks. 0 for the least.
   uint32_t pitch = 0;
};

/// A linear image lies as on hardware. The swizzles of the others are not simulated: they lie by
/// columns, in no more room than hardware takes, so only a driver that reads them itself can tell.
class surface : public surface_description {
public:
   surface() = default;
   explicit surface(const surface_description &description);

   uint32_t width_at(uint32_t level) const { return std::max(width >> level, 1U); }
   uint32_t height_at(uint32_t level) const { return std::max(height >> level, 1U); }
   /// Of the texel, or of its block.
   std::byte *locate(const memory_port &memory, const texel_place &place, permission use) const;
   texel_value read(const memory_port &memory, const texel_place &place) const;

private:
   struct level_steps {
      uint64_t offset;
      uint32_t across;
      uint32_t down;
   };

   std::array<level_steps, 16> steps{};
   uint64_t slice_pitch = 0;
};

} // namespace tepui::sim::navi
