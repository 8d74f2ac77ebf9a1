#include "compiler/formats/blocks.h"

#include "compiler/formats/block_codecs.h"

#include <algorithm>
#include <cassert>

namespace tepui {
namespace {

using blocks::color;

int64_t squared_distance(const color &first, const color &second, unsigned channels)
{
   int64_t total = 0;
   for (unsigned i = 0; i < channels; i++)
      total += int64_t(first[i] - second[i]) * (first[i] - second[i]);
   return total;
}

template <typename Channel>
void write_colors(std::span<const color> colors, unsigned channels, std::byte *texels)
{
   for (const color &texel : colors) {
      for (unsigned i = 0; i < channels; i++, texels += sizeof(Channel)) {
         const Channel value = Channel(texel[i]);
         std::memcpy(texels, &value, sizeof value);
      }
   }
}

color read_color(const format_info &decoded, const std::byte *texel)
{
   blocks::bit_stream bits(texel, decoded.bytes);
   color result{};
   for (unsigned i = 0; i < decoded.channels; i++) {
      const unsigned raw = bits.take(decoded.bits);
      result[i] = decoded.is_signed_number() ? blocks::extend_sign(raw, decoded.bits) : int(raw);
   }
   return result;
}

void encode_block(const format_info &format, blocks::source_block texels, std::byte *block)
{
   if (format.encoding == format_encoding::bc6h)
      blocks::encode_bc6h(format, texels, block);
   else if (format.encoding == format_encoding::bc7)
      blocks::encode_bc7(texels, block);
   else
      blocks::encode_s3tc(format, texels, block);
}

} // namespace

std::array<color, 2> blocks::extreme_colors(std::span<const color> texels, unsigned channels)
{
   const auto furthest_from = [&](const color &start) {
      return std::ranges::max(
         texels, {}, [&](const color &texel) { return squared_distance(texel, start, channels); });
   };
   const color first = furthest_from(texels[0]);
   return {first, furthest_from(first)};
}

unsigned blocks::nearest_color(std::span<const color> palette, const color &texel,
                               unsigned channels)
{
   const auto distance = [&](const color &entry) {
      return squared_distance(entry, texel, channels);
   };
   return unsigned(std::ranges::min_element(palette, {}, distance) - palette.begin());
}

void decode_block(const format_info &format, const std::byte *block, std::byte *texels)
{
   color storage[12 * 12];
   const std::span colors(storage, format.block_width * format.block_height);
   if (format.encoding < format_encoding::bc6h)
      blocks::decode_s3tc(format, block, colors);
   else if (format.encoding == format_encoding::bc6h)
      blocks::decode_bc6h(format, block, colors);
   else if (format.encoding == format_encoding::bc7)
      blocks::decode_bc7(block, colors);
   else if (format.encoding == format_encoding::astc)
      blocks::decode_astc(format, block, colors);
   else
      blocks::decode_etc(format, block, colors);

   const format_info &decoded = info_of(format.decoded);
   if (decoded.bits == 8)
      write_colors<uint8_t>(colors, decoded.channels, texels);
   else
      write_colors<uint16_t>(colors, decoded.channels, texels);
}

void decode_blocks(const format_info &format, VkExtent2D extent, const std::byte *blocks,
                   size_t block_pitch, std::byte *texels, size_t texel_pitch)
{
   const size_t bytes = info_of(format.decoded).bytes;
   std::byte decoded[max_decoded_block_bytes];
   for (uint32_t top = 0; top < extent.height; top += format.block_height) {
      const std::byte *block = blocks + top / format.block_height * block_pitch;
      for (uint32_t left = 0; left < extent.width; left += format.block_width) {
         decode_block(format, block, decoded);
         block += format.bytes;
         const size_t width = std::min<size_t>(format.block_width, extent.width - left);
         for (uint32_t y = 0; y < format.block_height && top + y < extent.height; y++)
            std::memcpy(texels + (top + y) * texel_pitch + left * bytes,
                        decoded + y * format.block_width * bytes, width * bytes);
      }
   }
}

bool can_encode(const format_info &format)
{
   return format.is_compressed() && format.encoding <= format_encoding::bc7;
}

void encode_blocks(const format_info &format, VkExtent2D extent, const std::byte *texels,
                   size_t texel_pitch, std::byte *blocks, size_t block_pitch)
{
   assert(can_encode(format));
   const format_info &decoded = info_of(format.decoded);
   for (uint32_t top = 0; top < extent.height; top += 4) {
      for (uint32_t left = 0; left < extent.width; left += 4) {
         color colors[blocks::block_texels];
         for (uint32_t i = 0; i < blocks::block_texels; i++) {
            const size_t x = std::min(left + i % 4, extent.width - 1);
            const size_t y = std::min(top + i / 4, extent.height - 1);
            colors[i] = read_color(decoded, texels + y * texel_pitch + x * decoded.bytes);
         }
         encode_block(format, colors, blocks + top / 4 * block_pitch + left / 4 * format.bytes);
      }
   }
}

} // namespace tepui
