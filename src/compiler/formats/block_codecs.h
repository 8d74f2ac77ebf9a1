#pragma once

#include "compiler/formats/formats.h"

#include <cstddef>
#include <cstring>

/// What the codecs share. The Khronos Data Format Specification defines every one of them.
namespace tepui::blocks {

constexpr unsigned block_texels = 16;

/// R, G, B and A, on the scale of the decoded format's channels.
using color = std::array<int, 4>;
using color_block = std::span<color>;
using source_block = std::span<const color, block_texels>;

/// A block's bits, taken or given in order from the lowest. Past the end they are zeros.
class bit_stream {
public:
   __extension__ using wide = unsigned __int128;

   bit_stream() = default;
   explicit bit_stream(wide bits) : bits(bits) {}
   bit_stream(const std::byte *block, size_t bytes) { std::memcpy(&bits, block, bytes); }

   unsigned at(unsigned first, unsigned count) const
   {
      return first < 128 ? unsigned(bits >> first) & ((1U << count) - 1) : 0;
   }
   unsigned take(unsigned count)
   {
      position += count;
      return at(position - count, count);
   }
   void put(unsigned value, unsigned count)
   {
      bits |= wide(value & ((1U << count) - 1)) << position;
      position += count;
   }
   void write(std::byte *block, size_t bytes) const { std::memcpy(block, &bits, bytes); }

   wide bits = 0;
   unsigned position = 0;
};

/// Widens a number by repeating its bits.
inline int replicate(unsigned value, unsigned from, unsigned to)
{
   unsigned result = value << (to - from);
   for (unsigned filled = from; filled < to; filled *= 2)
      result |= result >> filled;
   return int(result);
}

inline int extend_sign(unsigned value, unsigned bits)
{
   return int(value << (32 - bits)) >> (32 - bits);
}

/// With a weight of 0 to 64 for the second.
inline int blend_64(int first, int second, int weight)
{
   return (first * (64 - weight) + second * weight + 32) >> 6;
}

/// The two texels that are furthest apart in the first channels.
std::array<color, 2> extreme_colors(std::span<const color> texels, unsigned channels);
unsigned nearest_color(std::span<const color> palette, const color &texel, unsigned channels);

/// BC1 to BC5.
void decode_s3tc(const format_info &format, const std::byte *block, color_block texels);
void encode_s3tc(const format_info &format, source_block texels, std::byte *block);
void decode_bc6h(const format_info &format, const std::byte *block, color_block texels);
void encode_bc6h(const format_info &format, source_block texels, std::byte *block);
void decode_bc7(const std::byte *block, color_block texels);
void encode_bc7(source_block texels, std::byte *block);
/// ETC2 and EAC.
void decode_etc(const format_info &format, const std::byte *block, color_block texels);
void decode_astc(const format_info &format, const std::byte *block, color_block texels);

} // namespace tepui::blocks
