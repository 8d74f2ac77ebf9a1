#include "compiler/machine/liveness.h"

#include <algorithm>
#include <numeric>

namespace tepui::mir {

liveness::liveness(const program &code) : intervals(code.registers.size()), block_starts{0}
{
   for (const block &one : code.blocks)
      block_starts.push_back(block_starts.back() + uint32_t(one.instructions.size()) + 1);
   const auto touch = [&](reference part, uint32_t position) {
      interval &range = intervals[part.id];
      range = {std::min(range.start, position), std::max(range.end, position)};
   };

   std::vector<uint32_t> block_at;
   block_at.reserve(block_starts.back());
   for (uint32_t index = 0; index < code.blocks.size(); index++) {
      uint32_t position = block_starts[index];
      block_at.resize(block_starts[index + 1], index);
      for (const phi &merge : code.blocks[index].phis) {
         for (const phi::edge &edge : merge.incoming) {
            touch(merge.result, block_starts[edge.block + 1] - 1);
            if (edge.value)
               touch(edge.value, block_starts[edge.block + 1] - 1);
         }
      }
      for (const instruction &in : code.blocks[index].instructions) {
         for_each_reference(in, [&](reference part) { touch(part, position); });
         position++;
      }
   }

   const loop_nest loops(code.blocks);
   for (register_id id = 0; id < intervals.size(); id++) {
      interval &range = intervals[id];
      if (range.is_empty())
         continue;
      const bool is_argument = code.registers[id].place == placement::argument;
      range.start = is_argument ? 0 : range.start;
      const uint32_t first = block_at[range.start];
      const uint32_t last = block_at[range.end];
      if (const loop_nest::loop *left = loops.between(first, last))
         range.start = block_starts[left->first];
      if (const loop_nest::loop *entered = loops.between(last, first))
         range.end = block_starts[entered->last + 1] - 1;
   }
}

std::vector<uint32_t> liveness::pressure(const program &code, uint8_t file) const
{
   std::vector<uint32_t> units(block_starts.back() + 1);
   for (register_id id = 0; id < intervals.size(); id++) {
      if (intervals[id].is_empty() || code.registers[id].file != file)
         continue;
      units[intervals[id].start] += code.registers[id].size;
      units[intervals[id].end + 1] -= code.registers[id].size;
   }
   std::partial_sum(units.begin(), units.end(), units.begin());
   return units;
}

} // namespace tepui::mir
