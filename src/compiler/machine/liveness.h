#pragma once

#include "compiler/machine/program.h"

namespace tepui::mir {

/// Each instruction has a position, and so has the end of each block. Both ends are included.
struct interval {
   uint32_t start = UINT32_MAX;
   uint32_t end = 0;

   bool is_empty() const { return start > end; }
};

/// Where each register needs its location.
///
/// Lanes that skip a block keep their values while others run it, and those that leave a loop keep
/// theirs through all later trips. So an interval has no holes, and covers every loop that its
/// value enters or leaves. Instructions that ignore the lane mask are then harmless too.
struct liveness {
   explicit liveness(const program &code);

   /// The units of a class that are needed at each position.
   std::vector<uint32_t> pressure(const program &code, uint8_t file) const;

   std::vector<interval> intervals;
   /// The first position of each block, and then the number of positions.
   std::vector<uint32_t> block_starts;
};

} // namespace tepui::mir
