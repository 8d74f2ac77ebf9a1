#include "compiler/formats/astc_integers.h"

#include <algorithm>
#include <optional>

/// The LDR profile. Colours have 16 bits a channel until the end.
namespace tepui::blocks {
namespace {

constexpr color error_color = {0xffff, 0, 0xffff, 0xffff};
constexpr unsigned max_weights = 64;
constexpr unsigned max_color_values = 18;

using endpoints = std::array<color, 2>;

struct weight_grid {
   unsigned width;
   unsigned height;
   unsigned planes;
   integer_range range;

   unsigned count() const { return width * height * planes; }
};

/// "Block Mode". There is none for a reserved mode.
std::optional<weight_grid> read_block_mode(const bit_stream &bits)
{
   const unsigned a = bits.at(5, 2);
   const unsigned b = bits.at(7, 2);
   const bool is_short_form = bits.at(0, 2) != 0;
   const unsigned range = bits.at(is_short_form ? 0 : 2, 2) << 1 | bits.at(4, 1);
   if (range < 2)
      return std::nullopt;
   const auto grid = [&](unsigned width, unsigned height) {
      return weight_grid{width, height, 1 + bits.at(10, 1),
                         integer_ranges[range - 2 + 6 * bits.at(9, 1)]};
   };
   switch (is_short_form ? bits.at(2, 2) : 4 + b) {
   case 0: return grid(b + 4, a + 2);
   case 1: return grid(b + 8, a + 2);
   case 2: return grid(a + 2, b + 8);
   case 3: return b < 2 ? grid(a + 2, b + 6) : grid(b, a + 2);
   case 4: return grid(12, a + 2);
   case 5: return grid(a + 2, 12);
   case 6: return weight_grid{a + 6, bits.at(9, 2) + 6, 1, integer_ranges[range - 2]};
   default: return a >= 2 ? std::nullopt : std::optional(a ? grid(10, 6) : grid(6, 10));
   }
}

color void_extent_color(const bit_stream &bits)
{
   const bool has_extent = bits.at(12, 26) != (1 << 26) - 1 || bits.at(38, 26) != (1 << 26) - 1;
   const bool is_empty = bits.at(12, 13) >= bits.at(25, 13) || bits.at(38, 13) >= bits.at(51, 13);
   // The lowest of these three bits says that the colour is HDR, and the others are reserved.
   if (bits.at(9, 3) != 6 || (has_extent && is_empty))
      return error_color;
   return {int(bits.at(64, 16)), int(bits.at(80, 16)), int(bits.at(96, 16)), int(bits.at(112, 16))};
}

/// The modes that give a second endpoint as an offset keep the base's top bit in that offset.
void apply_offsets(std::span<int> values)
{
   for (size_t i = 0; i < values.size(); i += 2) {
      values[i] = values[i] >> 1 | (values[i + 1] & 0x80);
      values[i + 1] = values[i] + extend_sign(values[i + 1] >> 1, 6);
   }
}

endpoints rgb_endpoints(std::span<const int> v)
{
   const bool has_alpha = v.size() == 8;
   endpoints ends = {color{v[0], v[2], v[4], has_alpha ? v[6] : 255},
                     color{v[1], v[3], v[5], has_alpha ? v[7] : 255}};
   if (v[1] + v[3] + v[5] < v[0] + v[2] + v[4]) {
      std::swap(ends[0], ends[1]);
      for (color &end : ends)
         end = {(end[0] + end[2]) >> 1, (end[1] + end[2]) >> 1, end[2], end[3]};
   }
   return ends;
}

/// "LDR Endpoint Decoding", before the clamp. There are none for an HDR mode.
std::optional<endpoints> decode_endpoints(unsigned mode, std::span<int> v)
{
   const auto greys = [](int first, int second, int first_alpha, int second_alpha) {
      return endpoints{color{first, first, first, first_alpha},
                       color{second, second, second, second_alpha}};
   };
   const auto scaled = [&](int first_alpha, int second_alpha) {
      return endpoints{color{v[0] * v[3] >> 8, v[1] * v[3] >> 8, v[2] * v[3] >> 8, first_alpha},
                       color{v[0], v[1], v[2], second_alpha}};
   };
   if (mode == 5 || mode == 9 || mode == 13)
      apply_offsets(v);
   switch (mode) {
   case 0: return greys(v[0], v[1], 255, 255);
   case 1: {
      const int base = v[0] >> 2 | (v[1] & 0xc0);
      return greys(base, base + (v[1] & 0x3f), 255, 255);
   }
   case 4:
   case 5: return greys(v[0], v[1], v[2], v[3]);
   case 6: return scaled(255, 255);
   case 10: return scaled(v[4], v[5]);
   case 8:
   case 9:
   case 12:
   case 13: return rgb_endpoints(v);
   default: return std::nullopt;
   }
}

/// "Partition Pattern Generation": each partition has a ramp, and a texel is in the highest's.
class partition_pattern {
public:
   partition_pattern(unsigned seed, unsigned count, bool is_small) : count(count)
   {
      uint32_t random = seed + (count - 1) * 1024;
      random ^= random >> 15;
      random *= 0xeede0891;
      random ^= random >> 5;
      random += random << 16;
      random ^= random >> 7;
      random ^= random >> 3;
      random ^= random << 6;
      random ^= random >> 17;

      const unsigned shifts[] = {count == 3 ? 6U : 5U, seed & 2 ? 4U : 5U};
      for (unsigned i = 0; i < 8; i++) {
         const unsigned nibble = random >> 4 * i & 15;
         slopes[i] = nibble * nibble >> shifts[(i ^ seed) & 1] << is_small;
         starts[i / 2] = random >> (14 - i / 2 * 4);
      }
   }

   unsigned at(unsigned x, unsigned y) const
   {
      unsigned heights[4]{};
      for (unsigned i = 0; i < count; i++)
         heights[i] = (slopes[2 * i] * x + slopes[2 * i + 1] * y + starts[i]) & 63;
      return unsigned(std::ranges::max_element(heights) - heights);
   }

private:
   unsigned count;
   unsigned slopes[8];
   unsigned starts[4];
};

bit_stream::wide reversed(bit_stream::wide bits, unsigned count)
{
   bit_stream::wide result = 0;
   for (unsigned i = 0; i < count; i++)
      result |= (bits >> (127 - i) & 1) << i;
   return result;
}

class astc_block {
public:
   astc_block(const format_info &format, const bit_stream &bits) : format(format), bits(bits) {}

   /// False for the "Illegal Encodings".
   bool read()
   {
      const std::optional<weight_grid> mode = read_block_mode(bits);
      if (!mode)
         return false;
      grid = *mode;
      partitions = bits.at(11, 2) + 1;
      const unsigned weight_bits = grid.range.bits_for(grid.count());
      if (grid.count() > max_weights || weight_bits < 24 || weight_bits > 96 ||
          grid.width > format.block_width || grid.height > format.block_height ||
          (grid.planes == 2 && partitions == 4))
         return false;
      read_weights(reversed(bits.bits, weight_bits), grid.range, {weights, grid.count()});

      unsigned end = 128 - weight_bits;
      const std::array<unsigned, 4> modes = read_endpoint_modes(end);
      if (grid.planes == 2) {
         end -= 2;
         second_plane_channel = bits.at(end, 2);
      }
      return read_endpoints(modes, partitions == 1 ? 17 : 29, end);
   }

   void decode(color_block texels) const
   {
      const partition_pattern pattern(bits.at(13, 10), partitions, texels.size() < 31);
      for (unsigned i = 0; i < texels.size(); i++) {
         const unsigned x = i % format.block_width;
         const unsigned y = i / format.block_width;
         const std::optional<endpoints> &pair = ends[pattern.at(x, y)];
         const int weight = weight_at(x, y, 0);
         texels[i] = error_color;
         for (unsigned channel = 0; channel < 4 && pair; channel++)
            texels[i][channel] =
               blend_64((*pair)[0][channel], (*pair)[1][channel],
                        channel == second_plane_channel ? weight_at(x, y, 1) : weight);
      }
   }

private:
   /// Some of their bits may lie below `end`, which then moves down.
   std::array<unsigned, 4> read_endpoint_modes(unsigned &end) const
   {
      std::array<unsigned, 4> modes;
      modes.fill(bits.at(partitions == 1 ? 13 : 25, 4));
      const unsigned base_class = bits.at(23, 2);
      if (partitions == 1 || base_class == 0)
         return modes;
      end -= 3 * partitions - 4;
      const bit_stream fields(bits.at(25, 4) | bits.at(end, 3 * partitions - 4) << 4);
      for (unsigned i = 0; i < partitions; i++)
         modes[i] = (base_class - 1 + fields.at(i, 1)) * 4 + fields.at(partitions + 2 * i, 2);
      return modes;
   }

   bool read_endpoints(const std::array<unsigned, 4> &modes, unsigned start, unsigned end)
   {
      const auto values_of = [](unsigned mode) { return mode / 4 * 2 + 2; };
      unsigned count = 0;
      for (unsigned i = 0; i < partitions; i++)
         count += values_of(modes[i]);
      if (count > max_color_values || start + (13 * count + 4) / 5 > end)
         return false;
      const integer_range *range = std::end(integer_ranges) - 1;
      while (start + range->bits_for(count) > end)
         range--;
      int values[max_color_values];
      read_color_values(bits.bits >> start, *range, {values, count});

      int *next = values;
      for (unsigned i = 0; i < partitions; next += values_of(modes[i++])) {
         ends[i] = decode_endpoints(modes[i], {next, values_of(modes[i])});
         for (unsigned j = 0; j < 8 && ends[i]; j++) {
            int &channel = (*ends[i])[j / 4][j % 4];
            channel = std::clamp(channel, 0, 255);
            channel = channel << 8 | (format.is_srgb() ? 0x80 : channel);
         }
      }
      return true;
   }

   /// "Weight Infill".
   int weight_at(unsigned x, unsigned y, unsigned plane) const
   {
      const auto sixteenths = [](unsigned texel, unsigned texels, unsigned points) {
         return int((1024 + texels / 2) / (texels - 1) * texel * (points - 1) + 32) >> 6;
      };
      const int s = sixteenths(x, format.block_width, grid.width);
      const int t = sixteenths(y, format.block_height, grid.height);
      const auto part = [&](int right, int down, int share) {
         const unsigned point = (t / 16 + down) * grid.width + s / 16 + right;
         return share ? weights[point * grid.planes + plane] * share : 0;
      };
      const int both = (s % 16 * (t % 16) + 8) >> 4;
      return (part(0, 0, 16 - s % 16 - t % 16 + both) + part(1, 0, s % 16 - both) +
              part(0, 1, t % 16 - both) + part(1, 1, both) + 8) >>
             4;
   }

   const format_info &format;
   const bit_stream &bits;
   weight_grid grid{};
   unsigned partitions = 0;
   unsigned second_plane_channel = 4;
   int weights[max_weights];
   std::optional<endpoints> ends[4];
};

} // namespace

void decode_astc(const format_info &format, const std::byte *block, color_block texels)
{
   constexpr unsigned void_extent_mode = 0x1fc;
   const bit_stream bits(block, 16);
   if (bits.at(0, 9) == void_extent_mode)
      std::ranges::fill(texels, void_extent_color(bits));
   else if (astc_block parsed(format, bits); parsed.read())
      parsed.decode(texels);
   else
      std::ranges::fill(texels, error_color);

   for (unsigned i = 0; i < 4 * texels.size() && format.is_srgb(); i++)
      texels[i / 4][i % 4] >>= 8;
}

} // namespace tepui::blocks
