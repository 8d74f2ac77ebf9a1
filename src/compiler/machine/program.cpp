#include "compiler/machine/passes.h"

#include <algorithm>

namespace tepui::mir {

loop_nest::loop_nest(std::span<const block> blocks) : innermost(blocks.size())
{
   // Nothing may move, and there is at most one loop for each block.
   loops.reserve(blocks.size());
   const loop *current = nullptr;
   for (auto index = uint32_t(blocks.size()); index-- > 0;) {
      while (current && !current->contains(index))
         current = current->outer;
      for (const uint32_t next : blocks[index].successors) {
         if (next <= index)
            current =
               &loops.emplace_back(loop{next, index, current, current ? current->depth + 1 : 1});
      }
      innermost[index] = current;
   }
}

const loop_nest::loop *loop_nest::between(uint32_t inside, uint32_t outside) const
{
   const loop *found = nullptr;
   for (const loop *next = around(inside); next && !next->contains(outside); next = next->outer)
      found = next;
   return found;
}

void remove_unused(program &code)
{
   std::vector<bool> is_used(code.registers.size());
   const auto use = [&](reference part) {
      if (part)
         is_used[part.id] = true;
   };
   for (const block &one : code.blocks) {
      for (const phi &merge : one.phis) {
         for (const phi::edge &edge : merge.incoming)
            use(edge.value);
      }
   }
   const auto is_needed = [&](const instruction &in) {
      return in.has_effect || in.ends_block || (in.result && is_used[in.result.id]);
   };

   // But for phis, every use follows its definition.
   for (auto one = code.blocks.rbegin(); one != code.blocks.rend(); ++one) {
      std::vector<instruction> &list = one->instructions;
      auto kept = list.end();
      for (auto end = list.end(), first = end; end != list.begin(); end = first) {
         while ((--first)->is_glued) {
         }
         if (std::none_of(first, end, is_needed))
            continue;
         for (const instruction &in : std::span(first, end))
            std::ranges::for_each(in.sources, use);
         kept = kept == end ? first : std::copy_backward(first, end, kept);
      }
      list.erase(list.begin(), kept);
   }
}

} // namespace tepui::mir
