#include "compiler/targets/amd/data_formats.h"

#include <algorithm>
#include <bit>

namespace tepui::amd {
namespace {

constexpr uint8_t bit_of(number_format number)
{
   return 1 << unsigned(number);
}

constexpr uint8_t unorm = bit_of(number_format::unorm);
constexpr uint8_t snorm = bit_of(number_format::snorm);
constexpr uint8_t srgb = bit_of(number_format::srgb);
constexpr uint8_t floats = bit_of(number_format::floating);
constexpr uint8_t integers =
   bit_of(number_format::unsigned_integer) | bit_of(number_format::signed_integer);
constexpr uint8_t fixed_point = srgb - 1;

/// Formats that differ only in their kind of number are numbered in number_format's order.
struct format_family {
   format_encoding encoding;
   /// Of x, y, z and w, for a plain encoding.
   std::array<uint8_t, 4> bits;
   uint8_t numbers;
   uint8_t first_number;
   uint8_t first_rdna3_number;
   uint8_t color_format;
};

constexpr format_encoding plain = format_encoding::plain;

constexpr format_family families[] = {
   {plain, {8}, fixed_point, 1, 1, 1},
   {plain, {16}, fixed_point | floats, 7, 7, 2},
   {plain, {8, 8}, fixed_point, 14, 14, 3},
   {plain, {32}, integers | floats, 20, 20, 4},
   {plain, {16, 16}, fixed_point | floats, 23, 23, 5},
   {format_encoding::small_floats, {}, floats, 36, 30, 6},
   {plain, {10, 10, 10, 2}, fixed_point, 50, 36, 9},
   {plain, {8, 8, 8, 8}, fixed_point, 56, 42, 10},
   {plain, {32, 32}, integers | floats, 62, 48, 11},
   {plain, {16, 16, 16, 16}, fixed_point | floats, 65, 51, 12},
   {plain, {32, 32, 32}, integers | floats, 72, 58, 0},
   {plain, {32, 32, 32, 32}, integers | floats, 75, 61, 14},
   {plain, {8}, srgb, 128, 0, 1},
   {plain, {8, 8}, srgb, 129, 0, 3},
   {plain, {8, 8, 8, 8}, srgb, 130, 0, 10},
   {format_encoding::shared_exponent, {}, floats, 132, 0, 24},
   {plain, {5, 6, 5}, unorm, 133, 0, 16},
   {plain, {5, 5, 5, 1}, unorm, 134, 0, 17},
   {plain, {1, 5, 5, 5}, unorm, 135, 0, 18},
   {plain, {4, 4, 4, 4}, unorm, 136, 0, 19},
   {plain, {24}, unorm, 141},
   {format_encoding::bc1, {}, unorm | srgb, 169},
   {format_encoding::bc1_alpha, {}, unorm | srgb, 169},
   {format_encoding::bc2, {}, unorm | srgb, 171},
   {format_encoding::bc3, {}, unorm | srgb, 173},
   {format_encoding::bc4, {}, unorm | snorm, 175},
   {format_encoding::bc5, {}, unorm | snorm, 177},
   {format_encoding::bc6h, {}, floats, 179},
   {format_encoding::bc7, {}, unorm | srgb, 181},
};

} // namespace

std::optional<data_format> data_format_of(const format_info &format)
{
   std::array<uint8_t, 4> channel_of{};
   std::array<uint8_t, 4> bits{};
   for (unsigned i = 0; i < 4; i++) {
      if (i >= format.channels || format.encoding != plain) {
         channel_of[i] = i < format.channels ? i : data_format::absent;
         continue;
      }
      channel_of[i] = std::ranges::count_if(format.rgba, [&](const format_channel &other) {
         return other.bits && other.shift < format.rgba[i].shift;
      });
      bits[channel_of[i]] = format.rgba[i].bits;
   }
   const uint8_t wanted = bit_of(format.number);
   for (const format_family &family : families) {
      if (family.encoding != format.encoding || family.bits != bits || !(family.numbers & wanted))
         continue;
      const uint32_t place = std::popcount(unsigned(family.numbers & (wanted - 1))) +
                             (format.format == VK_FORMAT_BC6H_SFLOAT_BLOCK);
      return data_format{family.first_number + place, family.first_rdna3_number + place,
                         family.color_format, channel_of};
   }
   return std::nullopt;
}

} // namespace tepui::amd
