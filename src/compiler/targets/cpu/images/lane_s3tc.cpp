// A texel of these formats is a blend of its block's two ends. That takes fewer instructions for
// all lanes at once than finding each lane's block in the cache of decoded ones.

#include "compiler/targets/cpu/images/lane_s3tc.h"

namespace tepui::host {
namespace {

constexpr uint32_t in_both_halves(uint32_t half)
{
   return half | half << 16;
}

/// For each of the four codes, a nibble: how many sixths of the first end it has, and in the upper
/// half those of the second. Black has none.
constexpr uint32_t four_color_weights = 0x4260'2406;
constexpr uint32_t three_color_weights = 0x0360'0306;

/// `ends` has a 5:6:5 colour in each half, and both are widened at once.
lanes blended_byte(const lanes &ends, unsigned shift, unsigned bits, const lanes &weights)
{
   const lanes narrow = ends >> shift & in_both_halves((1 << bits) - 1);
   const lanes wide = (narrow << (8 - bits) | narrow >> (2 * bits - 8)) & in_both_halves(255);
   constexpr int32_t one_sixth = (1 << 16) / 6 + 1;
   return sum_of_paired_products(sum_of_paired_products(wide, weights) + 3,
                                 ends.code->constant(int32, one_sixth))
             .as(uint32) >>
          16;
}

/// Its alpha is 0 unless the format has none of its own.
lanes decode_color(format_encoding encoding, const lanes &ends, const lanes &codes,
                   const lanes &index)
{
   lanes table = ends.code->constant(uint32, four_color_weights);
   if (encoding <= format_encoding::bc1_alpha)
      table = select((ends & 0xffff) > ends >> 16, table, three_color_weights);
   const lanes weights = table >> ((codes >> index * 2 & 3) * 4) & in_both_halves(15);
   const lanes color = blended_byte(ends, 11, 5, weights) | blended_byte(ends, 5, 6, weights) << 8 |
                       blended_byte(ends, 0, 5, weights) << 16;
   constexpr uint32_t opaque = 0xff000000;
   if (encoding == format_encoding::bc1_alpha)
      return select(weights == 0, color, color | opaque);
   return encoding == format_encoding::bc1 ? color | opaque : color;
}

/// The alpha of BC3, or a channel of BC4 or BC5.
lanes decode_channel(const format_info &format, const lanes &low, const lanes &high,
                     const lanes &index)
{
   const bool is_signed = format.is_signed_number();
   const int stored_one = is_signed ? 127 : 255;
   const int decoded_one = (1 << (format.bits - is_signed)) - 1;
   const auto end = [&](unsigned byte) {
      const lanes top = low << (24 - 8 * byte);
      return ((is_signed ? top.as(int32) : top) >> 24).as(int32);
   };
   const auto level = [&](unsigned byte) { return max(end(byte), -stored_one).to(float32); };

   const lanes codes = select(index < 8, low >> 16 | high << 16, high >> 8);
   const lanes code = (codes >> (index & 7) * 3 & 7).as(int32);
   const lanes has_eight = end(0) > end(1);
   const lanes steps = select(has_eight, 7.0F, 5.0F);
   const lanes step = select(code == 1, steps, max(code - 1, 0).to(float32));
   const float scale = float(decoded_one) / float(stored_one);
   const lanes blend = multiply_add(level(1) - level(0), step, level(0) * steps) *
                       select(has_eight, scale / 7, scale / 5);
   const lanes extreme = select(code == 7, decoded_one, is_signed ? -decoded_one : 0);
   return select(has_eight | (code < 6), round_even(blend).to(int32), extreme).as(uint32);
}

} // namespace

lanes decode_s3tc_lanes(const format_info &format, const lanes_list &block, const lanes &index)
{
   const auto channel = [&](unsigned word) {
      return decode_channel(format, block[word], block[word + 1], index);
   };
   const auto color = [&](unsigned word) {
      return decode_color(format.encoding, block[word], block[word + 1], index);
   };
   switch (format.encoding) {
   case format_encoding::bc2:
      return color(2) | (select(index < 8, block[0], block[1]) >> index * 4 & 15) * 0x11000000;
   case format_encoding::bc3: return color(2) | channel(0) << 24;
   case format_encoding::bc4: return channel(0);
   case format_encoding::bc5: return (channel(0) & 0xffff) | channel(2) << 16;
   default: return color(0);
   }
}

} // namespace tepui::host
