#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <vector>

namespace tepui::sim::navi {

/// A bit for each lane.
using lane_mask = uint64_t;

/// What keeps a VGPR busy. Operations of one kind end in the order that they began.
enum class busy_with : uint8_t { vector_memory, shared_memory, exporting };

/// The interpreter does a memory operation at once. This remembers which registers hardware could
/// still be filling, or an export could still be reading, until an s_waitcnt rules that out. It
/// goes by lane, as the two sides of a divergent branch may use one register for different things.
class scoreboard {
public:
   void begin(busy_with kind, uint32_t first, uint32_t count, lane_mask lanes);
   /// Adds a register to the operation that began last.
   void extend(busy_with kind, uint32_t index, lane_mask lanes);
   /// Until at most that many are left.
   void wait(busy_with kind, uint32_t left);

   lane_mask lanes(busy_with kind, uint32_t index) const { return busy[size_t(kind)][index]; }

   /// Scalar loads end in any order, so only a count of zero waits for one.
   std::bitset<128> loading_scalars;

private:
   struct held_register {
      uint64_t operation;
      uint32_t index;
      lane_mask lanes;
   };

   std::array<uint64_t, 3> begun{};
   std::array<std::vector<held_register>, 3> held;
   std::array<std::array<lane_mask, 256>, 3> busy{};
};

} // namespace tepui::sim::navi
