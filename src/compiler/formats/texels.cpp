#include "compiler/formats/texels.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <cstring>

namespace tepui {
namespace {

constexpr unsigned half_mantissa_bits = 10;
constexpr int small_float_bias = 15;
constexpr int shared_mantissa_bits = 9;
constexpr unsigned shared_exponent_shift = 27;

uint32_t low_bits_mask(unsigned bits)
{
   return bits >= 32 ? ~0U : (1U << bits) - 1;
}

int32_t sign_extended(uint32_t value, unsigned bits)
{
   return int32_t(value << (32 - bits)) >> (32 - bits);
}

/// A NaN becomes 0.
float clamp_number(float value, float low, float high)
{
   return std::isnan(value) ? 0 : std::clamp(value, low, high);
}

/// To the nearest, and to even from half way, without a call to the C library.
int32_t nearest_integer(double value)
{
   constexpr double no_fraction = 0x1.8p52;
   return int32_t(std::bit_cast<uint64_t>(value + no_fraction));
}

number_format number_of_channel(const format_info &format, unsigned channel)
{
   return format.is_srgb() && channel == 3 ? number_format::unorm : format.number;
}

/// Of a small float: only a half has a sign.
unsigned mantissa_bits_of(unsigned width)
{
   return width == 16 ? half_mantissa_bits : width - 5;
}

/// One channel of a row, so that what depends on the format is decided once.
template <typename Byte, typename Texel>
struct channel_row {
   Byte *memory;
   unsigned texel_bytes;
   format_channel place;
   unsigned channel;
   std::span<Texel> texels;

   /// Calls `visit` with the address of the word that has the channel, the shift within that word,
   /// and the channel's value.
   template <typename Visit>
   void each(Visit visit) const
   {
      const auto walk = [&]<typename Word>(Word) {
         constexpr unsigned word_bits = sizeof(Word) * 8;
         Byte *word = memory + place.shift / word_bits * sizeof(Word);
         for (Texel &texel : texels) {
            visit(Word(), word, place.shift % word_bits, texel.uint32[channel]);
            word += texel_bytes;
         }
      };
      if (texel_bytes % 4 == 0)
         walk(uint32_t());
      else if (texel_bytes % 2 == 0)
         walk(uint16_t());
      else
         walk(uint8_t());
   }

   template <typename Convert>
   void read(Convert convert) const
   {
      const uint32_t mask = low_bits_mask(place.bits);
      each([&](auto word, Byte *address, unsigned shift, uint32_t &value) {
         std::memcpy(&word, address, sizeof word);
         value = std::bit_cast<uint32_t>(convert(uint32_t(word) >> shift & mask));
      });
   }

   /// Into memory whose bits for the channel are zeros.
   template <typename Value, typename Convert>
   void write(Convert convert) const
   {
      const uint32_t mask = low_bits_mask(place.bits);
      each([&](auto word, Byte *address, unsigned shift, uint32_t value) {
         std::memcpy(&word, address, sizeof word);
         word |= (uint32_t(convert(std::bit_cast<Value>(value))) & mask) << shift;
         std::memcpy(address, &word, sizeof word);
      });
   }
};

void unpack_channel(const channel_row<const std::byte, texel_value> &row, number_format number)
{
   const unsigned bits = row.place.bits;
   const float largest = float(low_bits_mask(bits));
   const float largest_signed = float(low_bits_mask(bits - 1));
   switch (number) {
   case number_format::unorm: return row.read([&](uint32_t raw) { return float(raw) / largest; });
   case number_format::snorm:
      return row.read([&](uint32_t raw) {
         return std::max(float(sign_extended(raw, bits)) / largest_signed, -1.0F);
      });
   case number_format::uscaled: return row.read([](uint32_t raw) { return float(raw); });
   case number_format::sscaled:
      return row.read([&](uint32_t raw) { return float(sign_extended(raw, bits)); });
   case number_format::unsigned_integer: return row.read([](uint32_t raw) { return raw; });
   case number_format::signed_integer:
      return row.read([&](uint32_t raw) { return sign_extended(raw, bits); });
   case number_format::srgb:
      return row.read([table = srgb_table()](uint32_t raw) { return table[raw]; });
   case number_format::floating:
      if (bits == 32)
         return row.read([](uint32_t raw) { return raw; });
      return row.read([&](uint32_t raw) { return small_float_value(raw, mantissa_bits_of(bits)); });
   }
}

void pack_channel(const channel_row<std::byte, const texel_value> &row, number_format number)
{
   const unsigned bits = row.place.bits;
   const uint32_t largest = low_bits_mask(bits);
   const int32_t largest_signed = int32_t(largest >> 1);
   const auto write_rounded = [&](float low, float high, double scale) {
      row.write<float>(
         [=](float v) { return nearest_integer(clamp_number(v, low, high) * scale); });
   };
   switch (number) {
   case number_format::unorm: return write_rounded(0, 1, largest);
   case number_format::snorm: return write_rounded(-1, 1, largest_signed);
   case number_format::uscaled: return write_rounded(0, float(largest), 1);
   case number_format::sscaled:
      return write_rounded(float(-largest_signed - 1), float(largest_signed), 1);
   case number_format::unsigned_integer:
      return row.write<uint32_t>([&](uint32_t value) { return std::min(value, largest); });
   case number_format::signed_integer:
      return row.write<int32_t>(
         [&](int32_t value) { return std::clamp(value, -largest_signed - 1, largest_signed); });
   case number_format::srgb:
      return row.write<float>(
         [&](float value) { return nearest_integer(double(linear_to_srgb(value)) * largest); });
   case number_format::floating:
      if (bits == 32)
         return row.write<uint32_t>([](uint32_t value) { return value; });
      return row.write<float>(
         [&](float value) { return small_float_bits(value, mantissa_bits_of(bits)); });
   }
}

void unpack_shared_exponent(const std::byte *source, texel_value &texel)
{
   uint32_t word;
   std::memcpy(&word, source, sizeof word);
   const int exponent = int(word >> shared_exponent_shift) - small_float_bias;
   for (unsigned i = 0; i < 3; i++) {
      const uint32_t mantissa =
         word >> i * shared_mantissa_bits & low_bits_mask(shared_mantissa_bits);
      texel.float32[i] = std::ldexp(float(mantissa), exponent - shared_mantissa_bits);
   }
}

/// Vulkan, "RGB to Shared Exponent Conversion".
void pack_shared_exponent(const texel_value &texel, std::byte *destination)
{
   constexpr float largest = 0x1.ffp15F;
   float rgb[3];
   for (unsigned i = 0; i < 3; i++)
      rgb[i] = clamp_number(texel.float32[i], 0, largest);
   const float brightest = std::max({rgb[0], rgb[1], rgb[2]});
   int exponent = brightest > 0x1p-16F ? std::ilogb(brightest) + 1 : -small_float_bias;
   const auto mantissa_of = [&](float value) {
      return uint32_t(std::floor(std::ldexp(double(value), shared_mantissa_bits - exponent) + 0.5));
   };
   if (mantissa_of(brightest) >> shared_mantissa_bits)
      exponent++;
   uint32_t word = uint32_t(exponent + small_float_bias) << shared_exponent_shift;
   for (unsigned i = 0; i < 3; i++)
      word |= mantissa_of(rgb[i]) << i * shared_mantissa_bits;
   std::memcpy(destination, &word, sizeof word);
}

void unpack_wide(const format_info &format, const std::byte *source, texel_value &texel)
{
   for (unsigned i = 0; i < format.channels; i++) {
      uint64_t raw;
      std::memcpy(&raw, source + i * sizeof raw, sizeof raw);
      texel.uint32[i] = format.is_integer()
                           ? uint32_t(raw)
                           : std::bit_cast<uint32_t>(float(std::bit_cast<double>(raw)));
   }
}

void pack_wide(const format_info &format, const texel_value &texel, std::byte *destination)
{
   std::array<uint64_t, 4> raw{};
   for (unsigned i = 0; i < format.channels; i++) {
      raw[i] = !format.is_integer()        ? std::bit_cast<uint64_t>(double(texel.float32[i]))
               : format.is_signed_number() ? uint64_t(int64_t(texel.int32[i]))
                                           : texel.uint32[i];
   }
   std::memcpy(destination, raw.data(), format.bytes);
}

} // namespace

void unpack_texels(const format_info &format, const std::byte *source,
                   std::span<texel_value> texels)
{
   assert(!format.is_compressed() && !(format.has_depth() && format.has_stencil()));
   if (format.channels < 4) {
      const uint32_t one = format.is_integer() ? 1 : std::bit_cast<uint32_t>(1.0F);
      std::ranges::fill(texels, texel_value{.uint32 = {0, 0, 0, one}});
   }
   if (format.encoding == format_encoding::shared_exponent) {
      for (size_t i = 0; i < texels.size(); i++)
         unpack_shared_exponent(source + i * format.bytes, texels[i]);
   } else if (format.bits == 64) {
      for (size_t i = 0; i < texels.size(); i++)
         unpack_wide(format, source + i * format.bytes, texels[i]);
   } else {
      for (unsigned i = 0; i < format.channels; i++)
         unpack_channel({source, format.bytes, format.rgba[i], i, texels},
                        number_of_channel(format, i));
   }
}

texel_value unpack_texel(const format_info &format, const std::byte *source)
{
   texel_value texel;
   unpack_texels(format, source, {&texel, 1});
   return texel;
}

void pack_texels(const format_info &format, std::span<const texel_value> texels,
                 std::byte *destination)
{
   assert(!format.is_compressed() && !(format.has_depth() && format.has_stencil()));
   if (format.encoding == format_encoding::shared_exponent) {
      for (size_t i = 0; i < texels.size(); i++)
         pack_shared_exponent(texels[i], destination + i * format.bytes);
   } else if (format.bits == 64) {
      for (size_t i = 0; i < texels.size(); i++)
         pack_wide(format, texels[i], destination + i * format.bytes);
   } else {
      std::fill_n(destination, texels.size() * format.bytes, std::byte());
      for (unsigned i = 0; i < format.channels; i++)
         pack_channel({destination, format.bytes, format.rgba[i], i, texels},
                      number_of_channel(format, i));
   }
}

void pack_texel(const format_info &format, const texel_value &texel, std::byte *destination)
{
   pack_texels(format, {&texel, 1}, destination);
}

packed_texel pack_clear_value(const format_info &format, VkImageAspectFlags aspect,
                              const VkClearValue &value)
{
   const format_info &plane = format.plane(aspect);
   assert(plane.bytes <= max_texel_bytes);
   texel_value texel = value.color;
   if (plane.has_depth())
      texel.float32[0] = value.depthStencil.depth;
   else if (plane.has_stencil())
      texel.uint32[0] = value.depthStencil.stencil & low_bits_mask(plane.bits);
   packed_texel packed{};
   pack_texel(plane, texel, packed.data());
   return packed;
}

float srgb_to_linear(float encoded)
{
   return float(encoded <= 0.04045 ? encoded / 12.92 : std::pow((encoded + 0.055) / 1.055, 2.4));
}

float linear_to_srgb(float linear)
{
   const float value = clamp_number(linear, 0, 1);
   return value <= 0.0031308F ? value * 12.92F : 1.055F * std::pow(value, 1 / 2.4F) - 0.055F;
}

std::span<const float, 256> srgb_table()
{
   static const std::array<float, 256> table = [] {
      std::array<float, 256> values;
      for (unsigned i = 0; i < values.size(); i++)
         values[i] = srgb_to_linear(float(i) / 255);
      return values;
   }();
   return table;
}

float small_float_value(uint32_t bits, unsigned mantissa_bits)
{
   const uint32_t sign = (bits >> (mantissa_bits + 5) & 1) << 31;
   const uint32_t exponent = bits >> mantissa_bits & 31;
   const uint32_t mantissa = bits & low_bits_mask(mantissa_bits);
   uint32_t magnitude = mantissa << (23 - mantissa_bits);
   if (exponent == 0)
      magnitude = std::bit_cast<uint32_t>(float(magnitude) * 0x1p-37F);
   else
      magnitude |= (exponent == 31 ? 255 : exponent + 127 - small_float_bias) << 23;
   return std::bit_cast<float>(sign | magnitude);
}

uint32_t small_float_bits(float value, unsigned mantissa_bits)
{
   const bool is_half = mantissa_bits == half_mantissa_bits;
   const uint32_t infinity = 31U << mantissa_bits;
   if (std::isnan(value))
      return infinity | 1U << (mantissa_bits - 1);
   if (std::signbit(value))
      return is_half ? 0x8000 | small_float_bits(-value, mantissa_bits) : 0;
   if (std::isinf(value))
      return infinity;
   if (value < 0x1p-14F)
      return nearest_integer(double(value) * (1U << (14 + mantissa_bits)));
   const unsigned dropped = 23 - mantissa_bits;
   const uint32_t rebiased = std::bit_cast<uint32_t>(value) - ((127U - small_float_bias) << 23);
   const uint32_t rounded =
      (rebiased + low_bits_mask(dropped - 1) + (rebiased >> dropped & 1)) >> dropped;
   return std::min(rounded, is_half ? infinity : infinity - 1);
}

} // namespace tepui
