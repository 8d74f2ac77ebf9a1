#pragma once

#include "compiler/formats/formats.h"

#include <optional>

namespace tepui::amd {

/// How the hardware knows a format. Its channels are x, y, z and w, from the lowest bits up.
struct data_format {
   /// For an image descriptor or, if it is below first_image_only_format, for a buffer's.
   uint32_t number;
   /// The same for a buffer from RDNA3 on, which dropped some formats and renumbered the rest.
   uint32_t rdna3_number;
   /// For CB_COLOR_INFO, whose number type is a number_format. 0 if it cannot be drawn to.
   uint32_t color_format;
   /// The channels of R, G, B and A, or `absent`.
   std::array<uint8_t, 4> channel_of;

   static constexpr uint8_t absent = 4;
};

constexpr uint32_t first_image_only_format = 128;

/// Takes a format of one aspect. Depth and stencil are like a colour with R alone.
std::optional<data_format> data_format_of(const format_info &format);

} // namespace tepui::amd
