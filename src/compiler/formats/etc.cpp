#include "compiler/formats/block_codecs.h"

#include <algorithm>

namespace tepui::blocks {
namespace {

constexpr int intensity_steps[8][2] = {{2, 8},   {5, 17},  {9, 29},   {13, 42},
                                       {18, 60}, {24, 80}, {33, 106}, {47, 183}};
constexpr int paint_distances[8] = {3, 6, 11, 16, 23, 32, 41, 64};
/// The first four of each row. The others are their complements.
constexpr int8_t eac_steps[16][4] = {
   {-3, -6, -9, -15}, {-3, -7, -10, -13}, {-2, -5, -8, -13}, {-2, -4, -6, -13},
   {-3, -6, -8, -12}, {-3, -7, -9, -11},  {-4, -7, -8, -11}, {-3, -5, -8, -11},
   {-2, -6, -8, -10}, {-2, -5, -8, -10},  {-2, -4, -8, -10}, {-2, -5, -7, -10},
   {-3, -4, -7, -10}, {-1, -2, -3, -10},  {-4, -6, -8, -9},  {-3, -5, -7, -9},
};

using paints = std::array<color, 4>;

/// Eight bytes, the most significant first.
class etc_word {
public:
   explicit etc_word(const std::byte *block)
   {
      for (unsigned i = 0; i < 8; i++)
         value = value << 8 | uint8_t(block[i]);
   }

   /// From the highest bit to the lowest, as the specification's figures name them.
   unsigned operator()(unsigned high, unsigned low) const
   {
      return unsigned(value >> low) & ((2U << (high - low)) - 1);
   }
   unsigned operator[](unsigned bit) const { return value >> bit & 1; }

private:
   uint64_t value = 0;
};

/// Indices go down the columns.
unsigned column_major(unsigned texel)
{
   return texel % 4 * 4 + texel / 4;
}

color from_nibbles(unsigned red, unsigned green, unsigned blue)
{
   return {replicate(red, 4, 8), replicate(green, 4, 8), replicate(blue, 4, 8), 255};
}

color brightened(color base, int step)
{
   for (unsigned i = 0; i < 3; i++)
      base[i] = std::clamp(base[i] + step, 0, 255);
   return base;
}

paints intensity_paints(const color &base, unsigned table, bool is_opaque)
{
   const auto [small, large] = intensity_steps[table];
   return {brightened(base, is_opaque ? small : 0), brightened(base, large),
           brightened(base, -small), brightened(base, -large)};
}

paints t_paints(const etc_word &word)
{
   const color first = from_nibbles(word(60, 59) << 2 | word(57, 56), word(55, 52), word(51, 48));
   const color second = from_nibbles(word(47, 44), word(43, 40), word(39, 36));
   const int distance = paint_distances[word(35, 34) << 1 | word[32]];
   return {first, brightened(second, distance), second, brightened(second, -distance)};
}

paints h_paints(const etc_word &word)
{
   const color first =
      from_nibbles(word(62, 59), word(58, 56) << 1 | word[52], word[51] << 3 | word(49, 47));
   const color second = from_nibbles(word(46, 43), word(42, 39), word(38, 35));
   const int distance = paint_distances[word[34] << 2 | word[32] << 1 | (first >= second)];
   return {brightened(first, distance), brightened(first, -distance), brightened(second, distance),
           brightened(second, -distance)};
}

void decode_planar(const etc_word &word, color_block texels)
{
   const auto expand = [](unsigned red, unsigned green, unsigned blue) {
      return color{replicate(red, 6, 8), replicate(green, 7, 8), replicate(blue, 6, 8), 255};
   };
   const color origin = expand(word(62, 57), word[56] << 6 | word(54, 49),
                               word[48] << 5 | word(44, 43) << 3 | word(41, 39));
   const color across = expand(word(38, 34) << 1 | word[32], word(31, 25), word(24, 19));
   const color down = expand(word(18, 13), word(12, 6), word(5, 0));
   for (int i = 0; i < int(block_texels); i++) {
      for (unsigned channel = 0; channel < 4; channel++) {
         const int base = origin[channel];
         const int sum = i % 4 * (across[channel] - base) + i / 4 * (down[channel] - base);
         texels[i][channel] = std::clamp((sum + 4 * base + 2) >> 2, 0, 255);
      }
   }
}

void decode_etc_colors(const etc_word &word, bool punches_through, color_block texels)
{
   const bool is_opaque = !punches_through || word[33];
   color bases[] = {from_nibbles(word(63, 60), word(55, 52), word(47, 44)),
                    from_nibbles(word(59, 56), word(51, 48), word(43, 40))};
   // In the differential mode, the first channel whose sum overflows selects another mode.
   unsigned overflowing = 3;
   for (unsigned i = 0; i < overflowing && (punches_through || word[33]); i++) {
      const unsigned base = word(63 - 8 * i, 59 - 8 * i);
      const unsigned sum = base + extend_sign(word(58 - 8 * i, 56 - 8 * i), 3);
      if (sum > 31)
         overflowing = i;
      bases[0][i] = replicate(base, 5, 8);
      bases[1][i] = replicate(sum & 31, 5, 8);
   }
   if (overflowing == 2)
      return decode_planar(word, texels);

   paints halves[] = {intensity_paints(bases[0], word(39, 37), is_opaque),
                      intensity_paints(bases[1], word(36, 34), is_opaque)};
   if (overflowing < 2)
      halves[0] = halves[1] = overflowing == 0 ? t_paints(word) : h_paints(word);
   for (unsigned i = 0; i < block_texels; i++) {
      const unsigned index = word[16 + column_major(i)] << 1 | word[column_major(i)];
      const unsigned half = (word[32] ? i / 4 : i % 4) / 2;
      texels[i] = is_opaque || index != 2 ? halves[half][index] : color{};
   }
}

int eac_step(const etc_word &word, unsigned texel)
{
   const unsigned lowest = 45 - 3 * column_major(texel);
   const int step = eac_steps[word(51, 48)][word(lowest + 1, lowest)];
   return word[lowest + 2] ? ~step : step;
}

void decode_eac_channel(const etc_word &word, bool is_signed, color_block texels, unsigned channel)
{
   const int base =
      is_signed ? std::max(extend_sign(word(63, 56), 8), -127) * 8 : int(word(63, 56)) * 8 + 4;
   const int scale = std::max(int(word(55, 52)) * 8, 1);
   for (unsigned i = 0; i < block_texels; i++) {
      const int value = base + eac_step(word, i) * scale;
      texels[i][channel] =
         is_signed ? (value < 0 ? -1 : 1) * replicate(std::min(std::abs(value), 1023), 10, 15)
                   : replicate(std::clamp(value, 0, 2047), 11, 16);
   }
}

} // namespace

void decode_etc(const format_info &format, const std::byte *block, color_block texels)
{
   if (format.encoding >= format_encoding::eac_r) {
      for (unsigned i = 0; i < format.channels; i++)
         decode_eac_channel(etc_word(block + 8 * i), format.is_signed_number(), texels, i);
      return;
   }
   decode_etc_colors(etc_word(block + format.bytes - 8),
                     format.encoding == format_encoding::etc2_punch_through, texels);
   if (format.encoding == format_encoding::etc2_alpha) {
      const etc_word word(block);
      for (unsigned i = 0; i < block_texels; i++)
         texels[i][3] =
            std::clamp(int(word(63, 56)) + eac_step(word, i) * int(word(55, 52)), 0, 255);
   }
}

} // namespace tepui::blocks
