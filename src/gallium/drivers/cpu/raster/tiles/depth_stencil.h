#pragma once

#include "gallium/drivers/cpu/raster/tiles/tile_memory.h"

namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE {

/// The range that a viewport's depths are kept in.
inline std::array<float, 2> depth_range(const tile_draw &draw, uint32_t viewport)
{
   if (!draw.state->clamps_depth)
      return {0, 1};
   const VkViewport &port = draw.viewport->viewports[viewport];
   return {std::clamp(std::min(port.minDepth, port.maxDepth), 0.0F, 1.0F),
           std::clamp(std::max(port.minDepth, port.maxDepth), 0.0F, 1.0F)};
}

/// As it is stored. Floats from 0 to 1 compare as their bits do.
TEPUI_INLINE ints encode_depth(floats depth, floats least, floats greatest, float scale)
{
   depth = min(max(depth, least), greatest);
   if (scale == 0)
      return ints(depth);
   // A product with `scale - 1` would be rounded twice, and miss the depth that a clear stores.
   const floats scaled = depth * scale;
   const ints whole = nearest(scaled);
   return whole + nearest((scaled - to_floats(whole)) - depth);
}

TEPUI_INLINE ints passes(const range_test &test, ints reference, ints stored)
{
   return ints(words(reference) - words(stored) + test.offset) <= test.limit;
}

TEPUI_INLINE ints changed_stencil(VkStencilOp operation, ints stored, ints reference)
{
   switch (operation) {
   case VK_STENCIL_OP_ZERO: return ints{};
   case VK_STENCIL_OP_REPLACE: return reference;
   case VK_STENCIL_OP_INCREMENT_AND_CLAMP: return min(stored + 1, spread(0xff));
   case VK_STENCIL_OP_DECREMENT_AND_CLAMP: return max(stored - 1, ints{});
   case VK_STENCIL_OP_INVERT: return ~stored;
   case VK_STENCIL_OP_INCREMENT_AND_WRAP: return stored + 1;
   case VK_STENCIL_OP_DECREMENT_AND_WRAP: return stored - 1;
   default: return stored;
   }
}

/// One sample of some fragments that face the same way.
struct tested_samples {
   ints mask;
   ints depth;
   ints stencil_reference;
   uint32_t sample;
   bool is_front_facing;
};

/// The depth bounds, stencil and depth tests. Returns the mask of what passes.
template <typename Pixels>
TEPUI_INLINE ints test_samples(const pixel_state &state, const tile_memory &memory,
                               const Pixels &pixels, const tested_samples &tested, bool writes)
{
   const auto &surfaces = memory.targets->surfaces;
   ints mask = tested.mask;
   ints depth_passes = spread(-1);
   if (state.depth.is_active) {
      const ints stored = pixels.read(memory.plane(surfaces[depth_surface], tested.sample));
      if (state.depth.has_bounds)
         mask &= (stored >= state.depth.least) & (stored <= state.depth.greatest);
      depth_passes = passes(state.depth.comparison, tested.depth, stored);
   }
   if (state.tests_stencil) {
      const auto &[test, face] = state.stencil[tested.is_front_facing];
      int32_t *plane = memory.plane(surfaces[stencil_surface], tested.sample);
      const ints stored = pixels.read(plane);
      const ints reference = tested.stencil_reference;
      const auto compared = int32_t(face.compareMask);
      const ints stencil_passes = passes(test, reference & compared, stored & compared);
      if (writes && face.writeMask) {
         const ints if_passed =
            choose_bits(depth_passes, changed_stencil(face.passOp, stored, reference),
                        changed_stencil(face.depthFailOp, stored, reference));
         const ints if_failed = changed_stencil(face.failOp, stored, reference);
         pixels.write(plane, choose_bits(stencil_passes, if_passed, if_failed),
                      mask & int32_t(face.writeMask));
      }
      mask &= stencil_passes;
   }
   mask &= depth_passes;
   if (writes && state.depth.writes)
      pixels.write(memory.plane(surfaces[depth_surface], tested.sample), tested.depth, mask);
   return mask;
}

} // namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE
