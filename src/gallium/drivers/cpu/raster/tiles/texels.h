#pragma once

#include "gallium/drivers/cpu/raster/surfaces.h"
#include "gallium/drivers/cpu/raster/tiles/vectors.h"

/// A vector of colours to the words of an attachment's texels, and back.
namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE {

/// Those of an integer format are integers' bits.
struct color_vector {
   floats channels[4];
};

struct texel_vector {
   ints parts[max_texel_words];
};

TEPUI_INLINE ints encode_unorm(floats value, const channel_code &code)
{
   return nearest(clamp(value, 0, 1) * code.scale);
}

TEPUI_INLINE floats decode_unorm(ints word, const channel_code &code)
{
   return to_floats(ints(words(word) >> code.shift & code.mask)) * code.inverse_scale;
}

void encode_any_texels(const surface &target, const color_vector &color, texel_vector &texels);
/// Channels that the format lacks are those of (0, 0, 0, 1).
void decode_any_texels(const surface &source, const texel_vector &texels, color_vector &color);

/// The commonest formats, whose colours never leave the registers.
TEPUI_INLINE bool is_unorm_word(const surface &target)
{
   return target.format->number == number_format::unorm && target.words == 1;
}

TEPUI_INLINE ints encode_unorm_word(const surface &target, const color_vector &color)
{
   words texels{};
   for (int i = 0; i < 4; i++)
      texels |= words(encode_unorm(color.channels[i], target.channels[i]))
                << target.channels[i].shift;
   return ints(texels);
}

TEPUI_INLINE color_vector decode_unorm_word(const surface &source, ints texels)
{
   color_vector color;
   for (int i = 0; i < 4; i++)
      color.channels[i] = decode_unorm(texels, source.channels[i]);
   if (!source.channels[3].bits)
      color.channels[3] = spread(1.0F);
   return color;
}

} // namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE
