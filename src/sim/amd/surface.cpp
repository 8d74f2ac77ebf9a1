#include "sim/amd/surface.h"

#include "compiler/targets/amd/registers.h"
#include "compiler/targets/amd/surface.h"
#include "sim/drm/fault.h"

namespace tepui::sim::navi {
namespace {

/// Swizzle modes come in fours that share a size of tile.
uint32_t tile_bytes(uint32_t swizzle_mode)
{
   constexpr uint32_t sizes[] = {256, 4096, 65536, 0, 65536, 4096, 65536, 0};
   if (sizes[swizzle_mode / 4] == 0)
      fail("swizzle mode {} is unknown", swizzle_mode);
   return sizes[swizzle_mode / 4];
}

} // namespace

surface::surface(const surface_description &description) : surface_description(description)
{
   const amd::linear_surface linear{pitch ? pitch : format->blocks_across(width),
                                    format->blocks_down(height), levels, format->bytes};
   if (swizzle_mode == amd::swizzle_mode::linear) {
      if (samples > 1)
         fail("a multisampled image cannot be linear");
      for (uint32_t level = 0; level < levels; level++)
         steps[level] = {linear.level_offset(level), format->bytes, linear.row_pitch(level)};
      slice_pitch = linear.slice_pitch();
      return;
   }
   // The address's bits within a tile only vary the swizzle.
   base -= base % tile_bytes(swizzle_mode);
   for (uint32_t level = 0; level < levels; level++) {
      const uint32_t down = format->bytes * samples;
      steps[level] = {slice_pitch, down * linear.stored_size(linear.height, level), down};
      slice_pitch += uint64_t(steps[level].across) * linear.stored_size(linear.width, level);
   }
}

std::byte *surface::locate(const memory_port &memory, const texel_place &place,
                           permission use) const
{
   if (place.level >= levels)
      fail("level {} is past the image's last", place.level);
   const level_steps &step = steps[place.level];
   return memory.at(base + place.slice * slice_pitch + step.offset +
                       uint64_t(place.x / format->block_width) * step.across +
                       uint64_t(place.y / format->block_height) * step.down +
                       place.sample * format->bytes,
                    format->bytes, use);
}

texel_value surface::read(const memory_port &memory, const texel_place &place) const
{
   return texel_at(*format, locate(memory, place, may_read), place);
}

} // namespace tepui::sim::navi
