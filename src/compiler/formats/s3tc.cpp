#include "compiler/formats/block_codecs.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace tepui::blocks {
namespace {

constexpr size_t half_block_bytes = 8;

/// The colours of BC1, BC2 and BC3. Only BC1 has the mode with three and black.
std::array<color, 4> color_palette(unsigned first, unsigned second, format_encoding encoding)
{
   const auto expand = [](unsigned rgb) {
      return color{replicate(rgb >> 11, 5, 8), replicate(rgb >> 5 & 63, 6, 8),
                   replicate(rgb & 31, 5, 8), 255};
   };
   std::array<color, 4> palette{expand(first), expand(second)};
   const bool has_four = first > second || encoding > format_encoding::bc1_alpha;
   for (unsigned i = 0; i < 4; i++) {
      const int a = palette[0][i];
      const int b = palette[1][i];
      palette[2][i] = has_four ? (2 * a + b + 1) / 3 : (a + b + 1) / 2;
      palette[3][i] = has_four ? (a + 2 * b + 1) / 3 : 0;
   }
   if (encoding != format_encoding::bc1_alpha)
      palette[3][3] = 255;
   return palette;
}

void decode_colors(const format_info &format, const std::byte *block, color_block texels)
{
   bit_stream bits(block, half_block_bytes);
   const unsigned first = bits.take(16);
   const std::array<color, 4> palette = color_palette(first, bits.take(16), format.encoding);
   for (color &texel : texels)
      texel = palette[bits.take(2)];
}

void encode_colors(const format_info &format, source_block texels, std::byte *block)
{
   const auto is_clear = [&](const color &texel) {
      return format.encoding == format_encoding::bc1_alpha && texel[3] < 128;
   };
   std::vector<color> shown(texels.begin(), texels.end());
   const bool has_clear = std::erase_if(shown, is_clear) != 0;
   const auto narrow = [](const color &rgb) {
      return unsigned((rgb[0] * 31 + 127) / 255 << 11 | (rgb[1] * 63 + 127) / 255 << 5 |
                      (rgb[2] * 31 + 127) / 255);
   };
   const std::array<color, 2> ends =
      shown.empty() ? std::array<color, 2>{} : extreme_colors(shown, 3);
   unsigned first = narrow(ends[0]);
   unsigned second = narrow(ends[1]);
   if ((first > second) == has_clear)
      std::swap(first, second);
   const std::array<color, 4> palette = color_palette(first, second, format.encoding);
   const auto opaque = std::span(palette).first(first > second ? 4 : 3);

   bit_stream bits;
   bits.put(first, 16);
   bits.put(second, 16);
   for (const color &texel : texels)
      bits.put(is_clear(texel) ? 3 : nearest_color(opaque, texel, 3), 2);
   bits.write(block, half_block_bytes);
}

/// One channel of BC3, BC4 or BC5, in the first place of each colour.
class channel_codec {
public:
   explicit channel_codec(const format_info &format)
      : is_signed(format.is_signed_number()), stored_one(is_signed ? 127 : 255),
        decoded_one((1 << (format.bits - is_signed)) - 1)
   {
   }

   void decode(const std::byte *block, color_block texels, unsigned channel) const
   {
      bit_stream bits(block, half_block_bytes);
      const auto take_end = [&] {
         return is_signed ? extend_sign(bits.take(8), 8) : int(bits.take(8));
      };
      const int first = take_end();
      const std::array<color, 8> values = palette(first, take_end());
      for (color &texel : texels)
         texel[channel] = values[bits.take(3)][0];
   }

   void encode(source_block texels, unsigned channel, std::byte *block) const
   {
      const auto [low, high] =
         std::ranges::minmax(texels, {}, [&](const color &texel) { return texel[channel]; });
      const auto narrow = [&](const color &texel) {
         return int(std::lround(double(texel[channel]) * stored_one / decoded_one));
      };
      const std::array<color, 8> values = palette(narrow(high), narrow(low));
      bit_stream bits;
      bits.put(narrow(high), 8);
      bits.put(narrow(low), 8);
      for (const color &texel : texels)
         bits.put(nearest_color(values, {texel[channel]}, 1), 3);
      bits.write(block, half_block_bytes);
   }

private:
   std::array<color, 8> palette(int first, int second) const
   {
      const int steps = first > second ? 7 : 5;
      const auto at = [&](int step) {
         const int sum = std::max(first, -127) * (steps - step) + std::max(second, -127) * step;
         const int divisor = steps * stored_one;
         return color{(sum * decoded_one + (sum < 0 ? -divisor : divisor) / 2) / divisor};
      };
      std::array<color, 8> values{at(0), at(steps)};
      values[6][0] = is_signed ? -decoded_one : 0;
      values[7][0] = decoded_one;
      for (int step = 1; step < steps; step++)
         values[step + 1] = at(step);
      return values;
   }

   const bool is_signed;
   const int stored_one;
   const int decoded_one;
};

} // namespace

void decode_s3tc(const format_info &format, const std::byte *block, color_block texels)
{
   if (format.encoding >= format_encoding::bc4) {
      for (unsigned i = 0; i < format.channels; i++)
         channel_codec(format).decode(block + i * half_block_bytes, texels, i);
      return;
   }
   decode_colors(format, block + format.bytes - half_block_bytes, texels);
   if (format.encoding == format_encoding::bc2) {
      bit_stream bits(block, half_block_bytes);
      for (color &texel : texels)
         texel[3] = replicate(bits.take(4), 4, 8);
   } else if (format.encoding == format_encoding::bc3) {
      channel_codec(format).decode(block, texels, 3);
   }
}

void encode_s3tc(const format_info &format, source_block texels, std::byte *block)
{
   if (format.encoding >= format_encoding::bc4) {
      for (unsigned i = 0; i < format.channels; i++)
         channel_codec(format).encode(texels, i, block + i * half_block_bytes);
      return;
   }
   encode_colors(format, texels, block + format.bytes - half_block_bytes);
   if (format.encoding == format_encoding::bc2) {
      bit_stream bits;
      for (const color &texel : texels)
         bits.put((texel[3] + 8) / 17, 4);
      bits.write(block, half_block_bytes);
   } else if (format.encoding == format_encoding::bc3) {
      channel_codec(format).encode(texels, 3, block);
   }
}

} // namespace tepui::blocks
