#pragma once

#include <array>
#include <cstdint>
#include <cstring>

namespace tepui::gallium::cpu {

using four_words = uint32_t __attribute__((vector_size(16)));

/// Reads four words at each place, of any alignment. Result i has word i of each.
inline std::array<four_words, 4> transpose_words(const void *first, const void *second,
                                                 const void *third, const void *fourth)
{
   four_words rows[4];
   std::memcpy(&rows[0], first, sizeof(four_words));
   std::memcpy(&rows[1], second, sizeof(four_words));
   std::memcpy(&rows[2], third, sizeof(four_words));
   std::memcpy(&rows[3], fourth, sizeof(four_words));
   const four_words low_front = __builtin_shufflevector(rows[0], rows[1], 0, 4, 1, 5);
   const four_words high_front = __builtin_shufflevector(rows[0], rows[1], 2, 6, 3, 7);
   const four_words low_back = __builtin_shufflevector(rows[2], rows[3], 0, 4, 1, 5);
   const four_words high_back = __builtin_shufflevector(rows[2], rows[3], 2, 6, 3, 7);
   return {__builtin_shufflevector(low_front, low_back, 0, 1, 4, 5),
           __builtin_shufflevector(low_front, low_back, 2, 3, 6, 7),
           __builtin_shufflevector(high_front, high_back, 0, 1, 4, 5),
           __builtin_shufflevector(high_front, high_back, 2, 3, 6, 7)};
}

} // namespace tepui::gallium::cpu
