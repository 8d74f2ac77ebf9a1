#pragma once

#include "compiler/formats/formats.h"

#include <cstddef>

/// Texels in memory to values and back, as Vulkan converts them. A format here is not compressed,
/// and has one aspect: see format_info::plane(). To skip the sRGB curve, pass format_info::linear.
namespace tepui {

/// R, G, B and A: integers if the format's are, and otherwise floats. Depth or stencil is in R.
/// A 64-bit channel is narrowed to 32 bits.
using texel_value = VkClearColorValue;

/// The most that a texel of an image, or a compressed block, takes.
constexpr unsigned max_texel_bytes = 16;
using packed_texel = std::array<std::byte, max_texel_bytes>;

/// Channels that the format lacks are those of (0, 0, 0, 1).
void unpack_texels(const format_info &format, const std::byte *source,
                   std::span<texel_value> texels);
texel_value unpack_texel(const format_info &format, const std::byte *source);

/// Rounds to the nearest, and clamps to the format's range, integers too.
void pack_texels(const format_info &format, std::span<const texel_value> texels,
                 std::byte *destination);
void pack_texel(const format_info &format, const texel_value &texel, std::byte *destination);

/// The texel of one plane of any format that is not compressed.
packed_texel pack_clear_value(const format_info &format, VkImageAspectFlags aspect,
                              const VkClearValue &value);

float srgb_to_linear(float encoded);
float linear_to_srgb(float linear);
/// srgb_to_linear() of each 8-bit value.
std::span<const float, 256> srgb_table();

/// Floats with a 5-bit exponent. A half has 10 bits of mantissa and a sign; those of B10G11R11 have
/// 6 or 5 and no sign, and take a finite value past their range for their largest.
float small_float_value(uint32_t bits, unsigned mantissa_bits);
uint32_t small_float_bits(float value, unsigned mantissa_bits);

} // namespace tepui
