#pragma once

#include "compiler/formats/formats.h"
#include "gallium/device/encoder.h"
#include "gallium/drivers/cpu/raster/primitive.h"

namespace tepui::gallium::cpu {

constexpr int tile_bits = 6;
constexpr int tile_size = 1 << tile_bits;
constexpr int tile_pixels = tile_size * tile_size;

/// Surfaces are numbered as colour attachments are, and then like this.
constexpr uint32_t depth_surface = max_color_attachments;
constexpr uint32_t stencil_surface = depth_surface + 1;
constexpr uint32_t surface_count = stencil_surface + 1;

constexpr uint32_t max_texel_words = 4;
using texel_words = std::array<uint32_t, max_texel_words>;

/// One aspect of an image view in memory.
struct picture {
   std::byte *row(uint32_t layer, uint32_t sample, int32_t y) const
   {
      return address + layer * layout.slice_pitch + sample * layout.sample_pitch +
             size_t(y) * layout.row_pitch;
   }

   /// Of its first layer, or null.
   std::byte *address = nullptr;
   level_layout layout;
};

/// A channel of a format, in the form that vector code wants. One that is absent has no bits.
struct channel_code {
   uint32_t word;
   uint32_t shift;
   uint32_t bits;
   /// Before it is shifted.
   uint32_t mask;
   /// The number that stands for 1, if it is normalized.
   float scale;
   float inverse_scale;
};

struct surface {
   /// Null if the scope has no such attachment.
   const format_info *format = nullptr;
   std::array<channel_code, 4> channels{};
   picture memory;
   picture resolved;
   VkResolveModeFlagBits resolve_mode = VK_RESOLVE_MODE_NONE;
   /// A tile has a plane for each 32-bit word of each sample, even of a smaller texel.
   uint32_t words = 0;
   uint32_t first_plane = 0;
};

/// What a render scope draws to.
struct render_targets {
   render_targets() = default;
   explicit render_targets(const render_scope &scope);

   std::array<surface, surface_count> surfaces;
   raster::pixel_box area{};
   /// 0 without attachments.
   uint32_t samples = 0;
   uint32_t planes = 0;
   uint32_t layers = 0;
   uint32_t view_mask = 0;
};

const attachment &attachment_of(const render_scope &scope, uint32_t surface);
texel_words clear_texel(const render_targets &targets, uint32_t surface, const VkClearValue &value);

} // namespace tepui::gallium::cpu
