#include "compiler/targets/formats.h"

namespace tepui {
namespace {

using enum number_format;

constexpr number_format byte_numbers[] = {unorm,          snorm, uscaled, sscaled, unsigned_integer,
                                          signed_integer, srgb};
constexpr number_format short_numbers[] = {
   unorm, snorm, uscaled, sscaled, unsigned_integer, signed_integer, floating};
constexpr number_format word_numbers[] = {unsigned_integer, signed_integer, floating};
constexpr std::span ten_bit_numbers = std::span(byte_numbers).first(6);
constexpr number_format only_unorm[] = {unorm};
constexpr number_format only_floating[] = {floating};

/// Consecutive values of VkFormat that differ only in their number format.
struct format_family {
   uint32_t first;
   std::span<const number_format> numbers;
   uint8_t channels;
   uint8_t bits;
   bool is_packed = false;
   bool swaps_red_and_blue = false;
};

constexpr format_family families[] = {
   {1, only_unorm, 2, 4, true},                // R4G4
   {2, only_unorm, 4, 4, true},                // R4G4B4A4
   {3, only_unorm, 4, 4, true},                // B4G4R4A4
   {4, only_unorm, 3, 6, true, true},          // R5G6B5
   {5, only_unorm, 3, 6, true},                // B5G6R5
   {6, only_unorm, 4, 5, true},                // R5G5B5A1
   {7, only_unorm, 4, 5, true},                // B5G5R5A1
   {8, only_unorm, 4, 5, true, true},          // A1R5G5B5
   {9, byte_numbers, 1, 8},                    // R8
   {16, byte_numbers, 2, 8},                   // R8G8
   {23, byte_numbers, 3, 8},                   // R8G8B8
   {30, byte_numbers, 3, 8, false, true},      // B8G8R8
   {37, byte_numbers, 4, 8},                   // R8G8B8A8
   {44, byte_numbers, 4, 8, false, true},      // B8G8R8A8
   {51, byte_numbers, 4, 8},                   // A8B8G8R8
   {58, ten_bit_numbers, 4, 10, true, true},   // A2R10G10B10
   {64, ten_bit_numbers, 4, 10, true},         // A2B10G10R10
   {70, short_numbers, 1, 16},                 // R16
   {77, short_numbers, 2, 16},                 // R16G16
   {84, short_numbers, 3, 16},                 // R16G16B16
   {91, short_numbers, 4, 16},                 // R16G16B16A16
   {98, word_numbers, 1, 32},                  // R32
   {101, word_numbers, 2, 32},                 // R32G32
   {104, word_numbers, 3, 32},                 // R32G32B32
   {107, word_numbers, 4, 32},                 // R32G32B32A32
   {110, word_numbers, 1, 64},                 // R64
   {113, word_numbers, 2, 64},                 // R64G64
   {116, word_numbers, 3, 64},                 // R64G64B64
   {119, word_numbers, 4, 64},                 // R64G64B64A64
   {122, only_floating, 3, 11, true},          // B10G11R11
   {123, only_floating, 3, 9, true},           // E5B9G9R9
   {1000340000, only_unorm, 4, 4, true, true}, // A4R4G4B4
   {1000340001, only_unorm, 4, 4, true},       // A4B4G4R4
};

} // namespace

std::optional<format_info> describe_format(uint32_t format)
{
   for (const format_family &family : families) {
      const uint32_t index = format - family.first;
      if (index < family.numbers.size())
         return format_info{family.channels, family.bits, family.numbers[index], family.is_packed,
                            family.swaps_red_and_blue};
   }
   return std::nullopt;
}

uint32_t plain_format(base_type base, unsigned channels)
{
   const unsigned bits = bit_size(base) == 64 ? 64 : 32;
   for (const format_family &family : families) {
      if (family.bits == bits && family.channels == channels)
         return family.first + (is_float(base) ? 2 : is_signed(base));
   }
   return 0;
}

} // namespace tepui
