#pragma once

#include "gallium/frontends/gl/textures/picture.h"

namespace tepui::gl {

struct conversion {
   /// For each channel of the destination.
   channel_swizzle swizzle = identity_swizzle;
   /// To [0, 1].
   bool clamps = false;
   /// Red is first replaced by the sum of red, green and blue.
   bool sums_colors = false;
};

/// Applies `first`, and then `second`.
channel_swizzle compose(const channel_swizzle &first, const channel_swizzle &second);
texel_value apply_swizzle(const channel_swizzle &swizzle, const texel_value &texel,
                          bool is_integer);

/// Between any formats that are not compressed. Integers are clamped to the destination's range.
void convert_rows(const texel_rows &source, const texel_rows &destination, int32_t width,
                  int32_t height, const conversion &how);

/// A format with channels of whole bytes, in order. Vulkan need not have it.
format_info array_format(number_format number, unsigned bytes, unsigned channels);
/// Likewise with channels in one word. They fill it from its top bit, or from its lowest.
format_info packed_format(number_format number, std::array<uint8_t, 4> bits, bool is_from_lowest);

} // namespace tepui::gl
