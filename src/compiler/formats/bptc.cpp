#include "compiler/formats/block_codecs.h"
#include "compiler/formats/bptc_tables.h"

#include <algorithm>
#include <bit>

namespace tepui::blocks {
namespace {

constexpr int half_one = 0x3c00;
constexpr int half_sign = 0x8000;
constexpr int largest_half = 0x7bff;

using block_weights = std::array<int, block_texels>;

bptc_partition partition_of(unsigned subsets, unsigned number)
{
   return subsets == 1   ? bptc_partition{}
          : subsets == 2 ? two_subsets[number]
                         : three_subsets[number];
}

unsigned subset_at(const bptc_partition &partition, unsigned texel)
{
   return partition.subsets >> 2 * texel & 3;
}

int weight_of(unsigned index, unsigned bits)
{
   const unsigned last = (1 << bits) - 1;
   return int((index * 64 + last / 2) / last);
}

block_weights take_weights(bit_stream &bits, unsigned width, const bptc_partition &partition)
{
   block_weights weights;
   for (unsigned i = 0; i < block_texels; i++) {
      const bool is_anchor = i == 0 || i == partition.second_anchor || i == partition.third_anchor;
      weights[i] = weight_of(bits.take(width - is_anchor), width);
   }
   return weights;
}

color blend_colors(const color &first, const color &second, int weight)
{
   color result;
   for (unsigned i = 0; i < 4; i++)
      result[i] = blend_64(first[i], second[i], weight);
   return result;
}

/// Gives each texel one of 16 steps between the endpoints. If the first texel's would not fit its
/// three bits, it turns the steps round, and says so.
bool choose_steps(const std::array<color, 2> &ends, source_block texels, unsigned channels,
                  std::array<unsigned, block_texels> &steps)
{
   color palette[16];
   for (unsigned i = 0; i < 16; i++)
      palette[i] = blend_colors(ends[0], ends[1], weight_of(i, 4));
   const bool is_turned = nearest_color(palette, texels[0], channels) >= 8;
   for (unsigned i = 0; i < block_texels; i++)
      steps[i] = nearest_color(palette, texels[i], channels) ^ (is_turned ? 15 : 0);
   return is_turned;
}

void put_steps(bit_stream &bits, const std::array<unsigned, block_texels> &steps)
{
   for (unsigned i = 0; i < block_texels; i++)
      bits.put(steps[i], i == 0 ? 3 : 4);
}

std::array<color, 6> take_bc7_endpoints(bit_stream &bits, const bc7_mode &mode)
{
   std::array<color, 6> ends;
   const unsigned count = 2 * mode.subsets;
   const auto width_of = [&](unsigned channel) {
      return channel < 3 ? mode.color_bits : mode.alpha_bits;
   };
   for (unsigned channel = 0; channel < 4; channel++) {
      for (unsigned i = 0; i < count; i++)
         ends[i][channel] = int(bits.take(width_of(channel)));
   }
   const unsigned extra = mode.low_bit_sharers != 0;
   unsigned low_bit = 0;
   for (unsigned i = 0; i < count; i++) {
      if (extra && i % mode.low_bit_sharers == 0)
         low_bit = bits.take(1);
      for (unsigned channel = 0; channel < 4; channel++) {
         int &value = ends[i][channel];
         const unsigned width = width_of(channel);
         value = width ? replicate(value << extra | low_bit, width + extra, 8) : 255;
      }
   }
   return ends;
}

/// To 16 bits, where the endpoints are interpolated.
int widen_bc6h(int value, unsigned bits, bool is_signed)
{
   if (bits >= 15U + is_signed || value == 0)
      return value;
   if (value < 0)
      return -widen_bc6h(-value, bits, true);
   if (value >= (1 << (bits - is_signed)) - 1)
      return 0xffff >> is_signed;
   return ((value << 15) + 0x4000) >> (bits - 1);
}

std::array<color, 4> take_bc6h_endpoints(bit_stream &bits, const bc6h_mode &mode, bool is_signed)
{
   std::array<color, 4> ends{};
   for (const bc6h_field &field : mode.fields)
      ends[field.part / 3][field.part % 3] |= int(bits.take(field.bits) << field.first_bit);
   const unsigned width = mode.endpoint_bits;
   for (unsigned channel = 0; channel < 3; channel++) {
      const int base = ends[0][channel];
      for (unsigned i = 0; i < 4; i++) {
         int &value = ends[i][channel];
         if (i != 0 && mode.delta_bits[channel])
            value = (base + extend_sign(value, mode.delta_bits[channel])) & ((1 << width) - 1);
         value = widen_bc6h(is_signed ? extend_sign(value, width) : value, width, is_signed);
      }
   }
   return ends;
}

bool is_signed_bc6h(const format_info &format)
{
   return format.format == VK_FORMAT_BC6H_SFLOAT_BLOCK;
}

} // namespace

void decode_bc7(const std::byte *block, color_block texels)
{
   bit_stream bits(block, 16);
   const unsigned number = std::countr_zero(uint8_t(block[0]));
   if (number == std::size(bc7_modes))
      return void(std::ranges::fill(texels, color{}));
   const bc7_mode &mode = bc7_modes[number];
   bits.take(number + 1);
   const bptc_partition partition = partition_of(mode.subsets, bits.take(mode.partition_bits));
   const unsigned rotation = bits.take(mode.rotation_bits);
   const bool swaps_indices = bits.take(mode.selection_bits);
   const std::array<color, 6> ends = take_bc7_endpoints(bits, mode);
   block_weights color_weights = take_weights(bits, mode.index_bits, partition);
   block_weights alpha_weights =
      mode.second_index_bits ? take_weights(bits, mode.second_index_bits, {}) : color_weights;
   if (swaps_indices)
      std::swap(color_weights, alpha_weights);

   for (unsigned i = 0; i < block_texels; i++) {
      const color *pair = &ends[2 * subset_at(partition, i)];
      texels[i] = blend_colors(pair[0], pair[1], color_weights[i]);
      texels[i][3] = blend_64(pair[0][3], pair[1][3], alpha_weights[i]);
      if (rotation)
         std::swap(texels[i][3], texels[i][rotation - 1]);
   }
}

/// Always in mode 6: one subset, seven bits a channel, and a lowest bit for each endpoint.
void encode_bc7(source_block texels, std::byte *block)
{
   std::array<color, 2> ends = extreme_colors(texels, 4);
   for (color &end : ends) {
      // Alpha decides the lowest bit, so that opaque stays opaque.
      for (unsigned i = 0; i < 3; i++)
         end[i] = (end[i] & ~1) | (end[3] & 1);
   }
   std::array<unsigned, block_texels> steps;
   if (choose_steps(ends, texels, 4, steps))
      std::swap(ends[0], ends[1]);
   bit_stream bits;
   bits.put(1 << 6, 7);
   for (unsigned i = 0; i < 8; i++)
      bits.put(ends[i % 2][i / 2] >> 1, 7);
   for (const color &end : ends)
      bits.put(end[3], 1);
   put_steps(bits, steps);
   bits.write(block, 16);
}

void decode_bc6h(const format_info &format, const std::byte *block, color_block texels)
{
   bit_stream bits(block, 16);
   const unsigned number = bits.take(bits.at(0, 2) < 2 ? 2 : 5);
   const bc6h_mode *mode = std::ranges::find(bc6h_modes, number, &bc6h_mode::number);
   std::ranges::fill(texels, color{0, 0, 0, half_one});
   if (mode == std::end(bc6h_modes))
      return;
   const bool is_signed = is_signed_bc6h(format);
   const bool has_two = (number & 3) != 3;
   const std::array<color, 4> ends = take_bc6h_endpoints(bits, *mode, is_signed);
   const bptc_partition partition = has_two ? two_subsets[bits.take(5)] : bptc_partition{};
   const block_weights weights = take_weights(bits, has_two ? 3 : 4, partition);

   for (unsigned i = 0; i < block_texels; i++) {
      const color *pair = &ends[2 * subset_at(partition, i)];
      for (unsigned channel = 0; channel < 3; channel++) {
         const int value = blend_64(pair[0][channel], pair[1][channel], weights[i]);
         texels[i][channel] = std::abs(value) * 31 >> (6 - is_signed) | (value < 0 ? half_sign : 0);
      }
   }
}

/// Always in mode 3: one subset, and ten bits a channel.
void encode_bc6h(const format_info &format, source_block halves, std::byte *block)
{
   const bool is_signed = is_signed_bc6h(format);
   color texels[block_texels]{};
   for (unsigned i = 0; i < 3 * block_texels; i++) {
      const int half = halves[i / 3][i % 3];
      const int wide = (std::min(half & ~half_sign, largest_half) << (6 - is_signed)) / 31;
      texels[i / 3][i % 3] = !(half & half_sign) ? wide : is_signed ? -wide : 0;
   }
   std::array<color, 2> ends = extreme_colors(texels, 3);
   std::array<color, 2> stored{};
   for (unsigned i = 0; i < 6; i++) {
      stored[i / 3][i % 3] = ends[i / 3][i % 3] / 64;
      ends[i / 3][i % 3] = widen_bc6h(stored[i / 3][i % 3], 10, is_signed);
   }
   std::array<unsigned, block_texels> steps;
   if (choose_steps(ends, texels, 3, steps))
      std::swap(stored[0], stored[1]);
   bit_stream bits;
   bits.put(3, 5);
   for (unsigned i = 0; i < 6; i++)
      bits.put(stored[i / 3][i % 3], 10);
   put_steps(bits, steps);
   bits.write(block, 16);
}

} // namespace tepui::blocks
