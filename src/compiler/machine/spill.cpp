#include "compiler/machine/liveness.h"
#include "compiler/machine/passes.h"

#include <algorithm>
#include <map>
#include <set>

namespace tepui::mir {
namespace {

class spill_rewriter {
public:
   spill_rewriter(program &code, std::span<const register_id> spilled)
      : code(code), live(code), slots(code.registers.size())
   {
      assign_slots({spilled.begin(), spilled.end()});
      code.spilled_registers += uint32_t(spilled.size());
      for (const block &one : code.blocks) {
         for (const instruction &in : one.instructions) {
            if (in.result)
               slots[in.result.id].definitions++;
         }
      }
   }

   void run()
   {
      for (register_id id = 0; id < slots.size(); id++) {
         if (slots[id].is_spilled && code.registers[id].place == placement::argument)
            spill_argument(id);
      }
      const loop_nest loops(code.blocks);
      for (uint32_t index = 0; index < code.blocks.size(); index++) {
         for (const instruction &in : code.blocks[index].instructions)
            rewrite(in,
                    loops.around(index) && in.result && leaves(in.result.id, *loops.around(index)));
         code.blocks[index].instructions.swap(rewritten);
         rewritten.clear();
      }
   }

private:
   struct slot {
      bool is_spilled = false;
      uint32_t offset = 0;
      uint32_t definitions = 0;
   };

   /// Registers of one size take turns in a slot.
   void assign_slots(std::vector<register_id> spilled)
   {
      std::ranges::sort(spilled, {},
                        [&](register_id id) { return std::pair(live.intervals[id].start, id); });
      // By size: when each slot comes free, and its offset.
      std::map<uint32_t, std::set<std::pair<uint32_t, uint32_t>>> used;
      for (const register_id id : spilled) {
         const uint32_t size = in_granules(code.whole(id)).size;
         auto &candidates = used[size];
         uint32_t offset = code.spill_area_units;
         if (!candidates.empty() && candidates.begin()->first < live.intervals[id].start)
            offset = candidates.extract(candidates.begin()).value().second;
         else
            code.spill_area_units += size;
         candidates.emplace(live.intervals[id].end, offset);
         slots[id] = {true, offset};
      }
   }

   bool leaves(register_id id, const loop_nest::loop &loop) const
   {
      return live.intervals[id].end >= live.block_starts[loop.last + 1];
   }

   reference in_granules(reference part) const
   {
      const unsigned granule = code.classes[code.registers[part.id].file].granule;
      const unsigned first = part.offset / granule * granule;
      const unsigned end = (part.offset + part.size + granule - 1) / granule * granule;
      return {part.id, uint16_t(first), uint16_t(end - first)};
   }

   void spill_argument(register_id id)
   {
      virtual_register arriving = code.registers[id];
      arriving.stands_for = id;
      code.registers[id].place = placement::free;
      rewritten.push_back({.kind = instruction_kind::spill,
                           .code = slots[id].offset,
                           .sources = {code.add_register(arriving), code.spill_context}});
   }

   /// Points the reference into a new register, and returns the reload that would fill that.
   instruction redirect(reference &part, source_location location)
   {
      const reference moved = in_granules(part);
      const reference temporary = code.add_register(
         {moved.size, code.registers[part.id].file, placement::unspillable, 0, part.id});
      part = {temporary.id, uint16_t(part.offset - moved.offset), part.size};
      return {.kind = instruction_kind::reload,
              .code = slots[moved.id].offset + moved.offset,
              .location = location,
              .result = temporary,
              .sources = {reference(), code.spill_context}};
   }

   void rewrite(instruction in, bool outlives_trip)
   {
      const bool spills_result = in.result && slots[in.result.id].is_spilled;
      const auto given = in.sources;
      for (size_t i = 0; i < given.size(); i++) {
         const size_t first = std::ranges::find(given, given[i]) - given.begin();
         if (first < i)
            in.sources[i] = in.sources[first];
         else if (given[i] && slots[given[i].id].is_spilled)
            rewritten.push_back(redirect(in.sources[i], in.location));
      }
      if (!spills_result)
         return rewritten.push_back(in);

      // A spill writes all lanes, so it must carry along what other lanes, other instructions or
      // earlier trips round a loop have left.
      const bool is_only_write = slots[in.result.id].definitions == 1 && !outlives_trip;
      instruction transfer = redirect(in.result, in.location);
      rewritten.push_back(
         is_only_write ? instruction{.kind = instruction_kind::undefined, .result = transfer.result}
                       : transfer);
      rewritten.push_back(in);
      transfer.kind = instruction_kind::spill;
      std::swap(transfer.sources[0], transfer.result);
      rewritten.push_back(transfer);
   }

   program &code;
   const liveness live;
   std::vector<slot> slots;
   std::vector<instruction> rewritten;
};

} // namespace

void spill_registers(program &code, std::span<const register_id> spilled)
{
   spill_rewriter(code, spilled).run();
}

} // namespace tepui::mir
