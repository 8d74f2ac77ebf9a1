#include "gallium/drivers/cpu/raster/tiles/texels.h"

namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE {
namespace {

template <size_t count>
floats polynomial(floats x, const float (&highest_first)[count])
{
   floats sum = spread(highest_first[0]);
   for (size_t i = 1; i < count; i++)
      sum = multiply_add(sum, x, spread(highest_first[i]));
   return sum;
}

// The polynomials are Chebyshev fits, within 1e-5.

floats encode_srgb(floats linear)
{
   constexpr float of_fourth_root[] = {-0.0627589915F, 0.272752244F, -0.557555649F,
                                       1.244214F,      0.164974F,    -0.0616297056F};
   return linear <= 0.0031308F ? linear * 12.92F : polynomial(sqrt(sqrt(linear)), of_fourth_root);
}

floats decode_srgb(floats encoded)
{
   constexpr float of_root[] = {0.087975149F,  -0.372494036F, 0.67842689F,
                                -0.753602521F, 1.32242875F,   0.0372697258F};
   const floats base = (encoded + 0.055F) * (1 / 1.055F);
   return encoded <= 0.04045F ? encoded * (1 / 12.92F)
                              : min(base * base * polynomial(sqrt(base), of_root), spread(1.0F));
}

constexpr int32_t float_infinity = 0x7f800000;
/// From the exponent of a float to one of 5 bits.
constexpr int32_t exponent_change = (127 - 15) << 23;

/// A half has a sign. The unsigned floats of B10G11R11 stop at their largest finite value.
ints encode_small_float(floats value, int bits)
{
   const bool is_half = bits == 16;
#if TEPUI_LANES > 4
   if (is_half)
      return ints(TEPUI_X86(cvtepu16_epi32)(TEPUI_X86(cvtps_ph)(value, _MM_FROUND_TO_NEAREST_INT)));
#endif
   const int mantissa_bits = is_half ? 10 : bits - 5;
   const int dropped = 23 - mantissa_bits;
   const int32_t infinity = 31 << mantissa_bits;
   const ints magnitude = ints(value) & INT32_MAX;
   const ints finite = min(magnitude, spread(float_infinity));
   const ints normal =
      (finite - exponent_change + ((1 << (dropped - 1)) - 1) + (finite >> dropped & 1)) >> dropped;
   const ints tiny = nearest(floats(finite) * float(1 << (14 + mantissa_bits)));
   const ints limit = is_half ? spread(infinity) : infinity + (finite < float_infinity);
   ints result = finite < exponent_change + (1 << 23) ? tiny : min(normal, limit);
   result = is_half ? result | (ints(value) >> 16 & 0x8000) : result & ~(ints(value) >> 31);
   return magnitude > float_infinity ? spread(infinity | 1 << (mantissa_bits - 1)) : result;
}

floats decode_small_float(ints raw, int bits)
{
#if TEPUI_LANES == 16
   if (bits == 16)
      return _mm512_cvtph_ps(_mm512_cvtepi32_epi16(__m512i(raw)));
#endif
   const int mantissa_bits = bits == 16 ? 10 : bits - 5;
   const ints magnitude = raw & 0x7fff;
   const ints normal = (magnitude << (23 - mantissa_bits)) + exponent_change;
   const ints tiny = ints(to_floats(magnitude) * (1 / float(1 << (14 + mantissa_bits))));
   const ints result = magnitude < 1 << mantissa_bits    ? tiny
                       : magnitude < 31 << mantissa_bits ? normal
                                                         : normal | float_infinity;
   return floats(result | ints(words(raw & 0x8000) << 16));
}

ints encode_channel(floats value, const channel_code &code, number_format number)
{
   const auto largest = int32_t(code.mask >> 1);
   switch (number) {
   case number_format::srgb: return encode_unorm(encode_srgb(value), code);
   case number_format::snorm:
      // Each half takes a NaN for 0.
      return nearest((clamp(value, 0, 1) - clamp(-value, 0, 1)) * code.scale) & int32_t(code.mask);
   case number_format::unsigned_integer:
      return ints(words(value) < code.mask ? words(value) : code.mask - words{});
   case number_format::signed_integer:
      return min(max(ints(value), spread(-largest - 1)), spread(largest)) & int32_t(code.mask);
   case number_format::floating:
      return code.bits == 32 ? ints(value) : encode_small_float(value, int(code.bits));
   default: return encode_unorm(value, code);
   }
}

floats decode_channel(ints word, const channel_code &code, number_format number)
{
   const ints raw = ints(words(word) >> code.shift & code.mask);
   const auto with_sign = [&] { return ints(words(raw) << (32 - code.bits)) >> (32 - code.bits); };
   switch (number) {
   case number_format::srgb: return decode_srgb(decode_unorm(word, code));
   case number_format::snorm:
      return max(to_floats(with_sign()) * code.inverse_scale, spread(-1.0F));
   case number_format::unsigned_integer: return floats(raw);
   case number_format::signed_integer: return floats(with_sign());
   case number_format::floating:
      return code.bits == 32 ? floats(raw) : decode_small_float(raw, int(code.bits));
   default: return decode_unorm(word, code);
   }
}

number_format number_of(const format_info &format, unsigned channel)
{
   return format.is_srgb() && channel == 3 ? number_format::unorm : format.number;
}

} // namespace

void encode_any_texels(const surface &target, const color_vector &color, texel_vector &texels)
{
   for (ints &part : texels.parts)
      part = ints{};
   for (unsigned i = 0; i < target.format->channels; i++) {
      const channel_code &code = target.channels[i];
      const ints raw = encode_channel(color.channels[i], code, number_of(*target.format, i));
      texels.parts[code.word] |= ints(words(raw) << code.shift);
   }
}

void decode_any_texels(const surface &source, const texel_vector &texels, color_vector &color)
{
   color = color_vector();
   color.channels[3] = source.format->is_integer() ? floats(spread(1)) : spread(1.0F);
   for (unsigned i = 0; i < source.format->channels; i++) {
      const channel_code &code = source.channels[i];
      color.channels[i] =
         decode_channel(texels.parts[code.word], code, number_of(*source.format, i));
   }
}

} // namespace tepui::gallium::cpu::TEPUI_LANES_NAMESPACE
