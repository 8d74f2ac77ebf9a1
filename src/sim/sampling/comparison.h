#pragma once

#include <cstdint>

namespace tepui::sim {

/// Takes a VkCompareOp, which like AMD's functions has a bit each for less, equal and greater.
template <typename Value>
bool passes(uint32_t function, Value given, Value stored)
{
   constexpr uint32_t not_equal = 5;
   if (given < stored || given == stored || given > stored)
      return function >> (given < stored ? 0 : given == stored ? 1 : 2) & 1;
   return (function & not_equal) == not_equal;
}

} // namespace tepui::sim
