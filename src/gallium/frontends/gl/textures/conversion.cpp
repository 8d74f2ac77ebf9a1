#include "gallium/frontends/gl/textures/conversion.h"

#include "gallium/frontends/gl/state_value.h"

#include <bit>
#include <cstring>

namespace tepui::gl {
namespace {

bool is_constant(GLenum source)
{
   return source == GL_ZERO || source == GL_ONE;
}

/// With the channels that the source lacks turned into constants.
channel_swizzle within(const format_info &source, channel_swizzle swizzle)
{
   for (GLenum &from : swizzle) {
      if (!is_constant(from) && from - GL_RED >= source.channels)
         from = from == GL_ALPHA ? GL_ONE : GL_ZERO;
   }
   return swizzle;
}

bool have_same_bits(const format_info &from, const format_info &to, const channel_swizzle &swizzle)
{
   if (from.bytes != to.bytes || from.encoding != to.encoding)
      return false;
   for (unsigned channel = 0; channel < to.channels; channel++) {
      if (is_constant(swizzle[channel]))
         return false;
      const format_channel &read = from.rgba[swizzle[channel] - GL_RED];
      if (read.bits != to.rgba[channel].bits || read.shift != to.rgba[channel].shift)
         return false;
   }
   return true;
}

bool is_array_of(const format_info &format, unsigned bits)
{
   return format.encoding == format_encoding::plain &&
          format.bytes * 8U == bits * format.channels &&
          std::all_of(format.rgba.begin(), format.rgba.begin() + format.channels,
                      [&](const format_channel &channel) { return channel.bits == bits; });
}

/// Moves whole channels, one at a time through each row.
template <typename Element>
void shuffle_rows(const texel_rows &source, const texel_rows &destination, int32_t width,
                  int32_t height, const channel_swizzle &swizzle)
{
   const format_info &from = *source.format;
   const format_info &to = *destination.format;
   packed_texel constants;
   pack_texel(to, apply_swizzle(swizzle, {}, to.is_integer()), constants.data());
   const size_t write_step = to.bytes;

   for (ptrdiff_t row = 0; row < height; row++) {
      for (unsigned channel = 0; channel < to.channels; channel++) {
         const unsigned place = to.rgba[channel].shift / 8;
         const bool is_read = !is_constant(swizzle[channel]);
         const size_t read_step = is_read ? from.bytes : 0;
         const std::byte *read = is_read ? source.data + row * source.pitch +
                                              from.rgba[swizzle[channel] - GL_RED].shift / 8
                                         : constants.data() + place;
         std::byte *write = destination.data + row * destination.pitch + place;
         for (int32_t x = 0; x < width; x++, read += read_step, write += write_step)
            memcpy(write, read, sizeof(Element));
      }
   }
}

/// Between floats, signed integers and unsigned ones.
void convert_numbers(const format_info &from, const format_info &to, texel_value &texel)
{
   for (unsigned channel = 0; channel < 4; channel++) {
      const double value = !from.is_integer()        ? double(texel.float32[channel])
                           : from.is_signed_number() ? double(texel.int32[channel])
                                                     : double(texel.uint32[channel]);
      if (!to.is_integer())
         texel.float32[channel] = float(value);
      else if (to.is_signed_number())
         texel.int32[channel] = round_to<int32_t>(value);
      else
         texel.uint32[channel] = round_to<uint32_t>(value);
   }
}

void convert_texels(const format_info &from, const format_info &to, const conversion &how,
                    std::span<texel_value> texels)
{
   const bool changes_number = (from.is_integer() || to.is_integer()) && from.number != to.number;
   if (how.sums_colors && !from.is_integer()) {
      for (texel_value &texel : texels)
         texel.float32[0] += texel.float32[1] + texel.float32[2];
   }
   if (within(from, how.swizzle) != within(from, identity_swizzle)) {
      for (texel_value &texel : texels)
         texel = apply_swizzle(how.swizzle, texel, from.is_integer());
   }
   if (changes_number) {
      for (texel_value &texel : texels)
         convert_numbers(from, to, texel);
   }
   if (how.clamps && !to.is_integer()) {
      for (texel_value &texel : texels) {
         for (float &value : texel.float32)
            value = std::clamp(value, 0.0F, 1.0F);
      }
   }
}

} // namespace

channel_swizzle compose(const channel_swizzle &first, const channel_swizzle &second)
{
   channel_swizzle result = second;
   for (GLenum &from : result)
      from = is_constant(from) ? from : first[from - GL_RED];
   return result;
}

texel_value apply_swizzle(const channel_swizzle &swizzle, const texel_value &texel, bool is_integer)
{
   const uint32_t one = is_integer ? 1 : std::bit_cast<uint32_t>(1.0F);
   texel_value result;
   for (unsigned channel = 0; channel < 4; channel++) {
      const GLenum from = swizzle[channel];
      result.uint32[channel] = is_constant(from) ? from * one : texel.uint32[from - GL_RED];
   }
   return result;
}

void convert_rows(const texel_rows &source, const texel_rows &destination, int32_t width,
                  int32_t height, const conversion &how)
{
   const format_info &from = *source.format;
   const format_info &to = *destination.format;
   conversion needed = how;
   needed.clamps &= from.number != number_format::unorm || how.sums_colors;

   if (from.number == to.number && !needed.clamps && !needed.sums_colors) {
      const channel_swizzle swizzle = within(from, how.swizzle);
      if (have_same_bits(from, to, swizzle))
         return copy_rows(source, destination, width, height);
      if (is_array_of(from, 8) && is_array_of(to, 8) && !from.is_srgb())
         return shuffle_rows<uint8_t>(source, destination, width, height, swizzle);
      if (is_array_of(from, 16) && is_array_of(to, 16))
         return shuffle_rows<uint16_t>(source, destination, width, height, swizzle);
   }

   std::vector<texel_value> texels(width);
   for (ptrdiff_t row = 0; row < height; row++) {
      unpack_texels(from, source.data + row * source.pitch, texels);
      convert_texels(from, to, needed, texels);
      pack_texels(to, texels, destination.data + row * destination.pitch);
   }
}

format_info array_format(number_format number, unsigned bytes, unsigned channels)
{
   format_info format{.number = number,
                      .bytes = uint8_t(bytes * channels),
                      .block_width = 1,
                      .block_height = 1,
                      .channels = uint8_t(channels),
                      .bits = uint8_t(bytes * 8)};
   for (unsigned channel = 0; channel < channels; channel++)
      format.rgba[channel] = {format.bits, uint8_t(format.bits * channel)};
   return format;
}

format_info packed_format(number_format number, std::array<uint8_t, 4> bits, bool is_from_lowest)
{
   const unsigned total = bits[0] + bits[1] + bits[2] + bits[3];
   format_info format = array_format(number, total / 8, 1);
   format.channels = bits[3] ? 4 : 3;
   format.bits = std::ranges::max(bits);
   format.is_packed = true;
   unsigned used = 0;
   for (unsigned channel = 0; channel < format.channels; channel++) {
      const unsigned shift = is_from_lowest ? used : total - used - bits[channel];
      format.rgba[channel] = {bits[channel], uint8_t(shift)};
      used += bits[channel];
   }
   return format;
}

} // namespace tepui::gl
