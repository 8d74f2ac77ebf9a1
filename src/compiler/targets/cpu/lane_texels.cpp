#include "compiler/targets/cpu/lane_texels.h"

#include <limits>

namespace tepui::host {
namespace {

constexpr unsigned half_exponent_bits = 5;

uint32_t largest_of(unsigned bits)
{
   return uint32_t((uint64_t(1) << bits) - 1);
}

lanes unsigned_field(const lanes &word, unsigned shift, unsigned bits)
{
   const lanes low = shift ? word >> shift : word;
   return shift + bits == 32 ? low : low & largest_of(bits);
}

lanes signed_field(const lanes &word, unsigned shift, unsigned bits)
{
   return (word << (32 - shift - bits)).as(int32) >> (32 - bits);
}

/// Within 0.032% of the curve at every 8-bit value, and exact at 0 and 1.
lanes decode_srgb(const lanes &encoded)
{
   lanes quotient = encoded * -0.08245504 + 0.22735595;
   for (const double coefficient : {-0.30053348, 0.46530393, 0.96475009, 0.99912429})
      quotient = multiply_add(quotient, encoded, coefficient);
   return select(encoded <= 0.04045, encoded * (1 / 12.92), multiply_add(quotient, encoded - 1, 1));
}

/// A small float is a half without its sign and its lowest bits.
unsigned bits_short_of_half(unsigned bits)
{
   return bits == 16 ? 0 : 15 - bits;
}

lanes unpack_lane_channel(const format_info &format, unsigned channel, const lanes_list &words)
{
   const unsigned bits = format.rgba[channel].bits;
   const unsigned shift = format.rgba[channel].shift % 32;
   const lanes &word = words[format.rgba[channel].shift / 32];
   if (bits == 64)
      return (word.to(uint64) | words[2 * channel + 1].to(uint64) << 32).as(channel_type(format));
   if (bits == 32)
      return word.as(channel_type(format));

   const lanes raw = format.is_signed_number() ? signed_field(word, shift, bits)
                                               : unsigned_field(word, shift, bits);
   if (format.is_integer())
      return raw;
   if (format.number == number_format::floating)
      return (raw << bits_short_of_half(bits)).to(uint16).as(float16).to(float32);
   // Converting from signed words is quicker.
   const lanes number = raw.as(int32).to(float32);
   if (!format.is_normalized())
      return number;
   if (format.number == number_format::snorm)
      return max(number * (1.0 / largest_of(bits - 1)), -1);
   // Depths are compared for equality, so they must be rounded correctly.
   if (format.has_depth())
      return number / largest_of(bits);
   const lanes normalized = number * (1.0 / largest_of(bits));
   return format.is_srgb() && channel < 3 ? decode_srgb(normalized) : normalized;
}

lanes unpack_shared_channel(const format_info &format, unsigned channel, const lanes &word)
{
   const format_channel place = format.rgba[channel];
   const lanes exponent = word >> 3 * place.bits;
   const lanes scale = ((exponent + (127 - 15 - place.bits)) << 23).as(float32);
   return unsigned_field(word, place.shift, place.bits).as(int32).to(float32) * scale;
}

lanes is_number(const lanes &value)
{
   return value <= std::numeric_limits<float>::infinity();
}

lanes pack_small_float(const lanes &value, unsigned bits)
{
   const auto half_of = [](const lanes &wide) { return wide.to(float16).as(uint16).to(uint32); };
   if (bits == 16)
      return half_of(value);
   const unsigned dropped = bits_short_of_half(bits);
   const unsigned mantissa_bits = bits - half_exponent_bits;
   const double largest = 65536 - (32768 >> mantissa_bits);
   const lanes finite = (half_of(clamp(value, 0, largest)) + (1 << (dropped - 1))) >> dropped;
   const uint32_t infinity = largest_of(half_exponent_bits) << mantissa_bits;
   return select(!is_number(value), largest_of(bits),
                 select(value == std::numeric_limits<float>::infinity(), infinity, finite));
}

/// No bits above the channel's are set.
lanes pack_lane_channel(const format_info &format, unsigned bits, const lanes &value)
{
   if (bits == 32)
      return value.as(uint32);
   const int32_t largest_signed = int32_t(largest_of(bits - 1));
   const auto nearest = [](const lanes &number) { return round_even(number).to(int32).as(uint32); };
   switch (format.number) {
   case number_format::unsigned_integer: return min(value.as(uint32), largest_of(bits));
   case number_format::signed_integer:
      return clamp(value.as(int32), -largest_signed - 1, largest_signed).as(uint32) &
             largest_of(bits);
   case number_format::floating: return pack_small_float(value.as(float32), bits);
   case number_format::snorm: {
      const lanes number = value.as(float32);
      return nearest(select(is_number(number), clamp(number, -1, 1), 0) * largest_signed) &
             largest_of(bits);
   }
   default: return nearest(clamp(value.as(float32), 0, 1) * largest_of(bits));
   }
}

} // namespace

base_type channel_type(const format_info &format)
{
   const bool is_wide = format.bits == 64;
   if (!format.is_integer())
      return is_wide ? float64 : float32;
   return integer_base(is_wide ? 64 : 32, format.is_signed_number());
}

lanes_list unpack_lanes(const format_info &format, const lanes_list &words)
{
   const bool shares_exponent = format.encoding == format_encoding::shared_exponent;
   lanes_list channels;
   for (unsigned i = 0; i < format.channels; i++)
      channels.push_back(shares_exponent ? unpack_shared_channel(format, i, words[0])
                                         : unpack_lane_channel(format, i, words));
   while (channels.size() < 4)
      channels.push_back(words[0].code->constant(channel_type(format), channels.size() / 3));
   return channels;
}

lanes_list pack_lanes(const format_info &format, const lanes_list &channels)
{
   lanes_list words(words_of(format));
   for (unsigned i = 0; i < format.channels; i++) {
      const format_channel place = format.rgba[i];
      const lanes placed = pack_lane_channel(format, place.bits, channels[i]) << place.shift % 32;
      lanes &word = words[place.shift / 32];
      word = word.exists() ? word | placed : placed;
   }
   return words;
}

} // namespace tepui::host
