#include "sim/amd/scoreboard.h"

namespace tepui::sim::navi {

void scoreboard::begin(busy_with kind, uint32_t first, uint32_t count, lane_mask lanes)
{
   // A wave stalls rather than let a counter overflow.
   const uint32_t counter_limit = kind == busy_with::exporting ? 7 : 63;
   begun[size_t(kind)]++;
   wait(kind, counter_limit);
   for (uint32_t index = first; index < first + count; index++)
      extend(kind, index, lanes);
}

void scoreboard::extend(busy_with kind, uint32_t index, lane_mask lanes)
{
   held[size_t(kind)].push_back({begun[size_t(kind)], index, lanes});
   busy[size_t(kind)][index] |= lanes;
}

void scoreboard::wait(busy_with kind, uint32_t left)
{
   std::vector<held_register> &registers = held[size_t(kind)];
   const auto is_over = [&](const held_register &entry) {
      return entry.operation + left <= begun[size_t(kind)];
   };
   if (registers.empty() || !is_over(registers.front()))
      return;
   for (const held_register &entry : registers)
      busy[size_t(kind)][entry.index] = 0;
   std::erase_if(registers, is_over);
   for (const held_register &entry : registers)
      busy[size_t(kind)][entry.index] |= entry.lanes;
}

} // namespace tepui::sim::navi
