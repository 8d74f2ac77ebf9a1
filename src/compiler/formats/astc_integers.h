#pragma once

#include "compiler/formats/block_codecs.h"

/// ASTC's "Integer Sequence Encoding", and the unquantization of what it holds.
namespace tepui::blocks {

/// Each number has some plain bits, and above them a digit.
struct integer_range {
   /// 3 or 5, or 1 if there is no digit.
   uint8_t base;
   uint8_t bits;

   unsigned bits_for(unsigned count) const
   {
      return count * bits + (base == 3 ? (8 * count + 4) / 5 : base == 5 ? (7 * count + 2) / 3 : 0);
   }
};

/// From the smallest, which has two values, to that of 256.
constexpr integer_range integer_ranges[] = {
   {1, 1}, {3, 0}, {1, 2}, {5, 0}, {3, 1}, {1, 3}, {5, 1}, {3, 2}, {1, 4}, {5, 2}, {3, 3},
   {1, 5}, {5, 3}, {3, 4}, {1, 6}, {5, 4}, {3, 5}, {1, 7}, {5, 5}, {3, 6}, {1, 8},
};

/// Each from 0 to 255. The sequence starts at the lowest bit.
void read_color_values(bit_stream::wide bits, integer_range range, std::span<int> values);
/// Each from 0 to 64.
void read_weights(bit_stream::wide bits, integer_range range, std::span<int> weights);

} // namespace tepui::blocks
