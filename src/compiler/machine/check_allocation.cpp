#include "compiler/machine/passes.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace tepui::mir {
namespace {

/// Follows one lane along every path, and keeps which register each unit holds for it.
///
/// While the lane waits on an edge, the machine runs the blocks in between, and the whole of any
/// loop that the lane has left. What those write to other registers may land on this lane's.
class allocation_checker {
public:
   explicit allocation_checker(const program &code)
      : code(code), loops(code.blocks), at_start(code.blocks.size())
   {
   }

   std::string run()
   {
      contents &first = at_start[0];
      first.assign(code.classes.size() * most_units + code.spill_area_units, no_register);
      for (register_id id = 0; id < code.registers.size(); id++) {
         if (code.registers[id].place == placement::argument)
            write(first, code.whole(id));
      }
      for (pending = {0}; !pending.empty() && problem.empty();)
         follow(pending.extract(pending.begin()).value());
      return problem;
   }

private:
   using contents = std::vector<register_id>;

   std::span<register_id> units_of(contents &held, reference part) const
   {
      return std::span(held).subspan(
         code.registers[part.id].file * most_units + code.location_of(part), part.size);
   }

   void write(contents &held, reference part) const
   {
      for (register_id &unit : units_of(held, part))
         unit = part.id;
   }

   void check_sources(contents &held, const instruction &in, uint32_t index)
   {
      for (const reference source : in.sources) {
         if (!source)
            continue;
         for (const register_id unit : units_of(held, source)) {
            if (unit != source.id)
               problem =
                  fmt::format("block {} reads register {} where it is lost", index, source.id);
         }
      }
   }

   std::span<register_id> slot_of(contents &held, const instruction &in, reference part) const
   {
      return std::span(held).subspan(code.classes.size() * most_units + in.code, part.size);
   }

   /// Spill code carries what is lost along with the rest: only a real read of that is wrong.
   void transfer(contents &held, const instruction &in) const
   {
      const bool is_reload = in.kind == instruction_kind::reload;
      const reference part = is_reload ? in.result : in.sources[0];
      const register_id spilled = code.registers[part.id].stands_for;
      const std::span<register_id> slot = slot_of(held, in, part);
      for (size_t i = 0; register_id & unit : units_of(held, part)) {
         if (is_reload)
            unit = slot[i++] == spilled ? part.id : no_register;
         else
            slot[i++] = unit == part.id ? spilled : no_register;
      }
   }

   void follow(uint32_t index)
   {
      contents held = at_start[index];
      for (const instruction &in : code.blocks[index].instructions) {
         if (in.kind == instruction_kind::spill || in.kind == instruction_kind::reload) {
            transfer(held, in);
            check_sources(held, {.sources = {in.sources[1]}}, index);
            continue;
         }
         check_sources(held, in, index);
         if (!in.result)
            continue;
         write(held, in.result);
         // The hardware may write the start of a result before it has read all sources.
         check_sources(held, in, index);
      }
      for (const uint32_t next : code.blocks[index].successors) {
         contents after = held;
         const loop_nest::loop *left = loops.between(index, next);
         for (uint32_t other = left ? left->first : index + 1; other < next; other++)
            wait_through(after, code.blocks[other]);
         merge(after, next);
      }
   }

   static void keep_only(std::span<register_id> units, register_id owner)
   {
      for (register_id &unit : units)
         unit = unit == owner ? unit : no_register;
   }

   void wait_through(contents &held, const block &other) const
   {
      for (const instruction &in : other.instructions) {
         if (in.kind == instruction_kind::spill)
            keep_only(slot_of(held, in, in.sources[0]),
                      code.registers[in.sources[0].id].stands_for);
         else if (in.result)
            keep_only(units_of(held, in.result), in.result.id);
      }
   }

   void merge(const contents &held, uint32_t next)
   {
      contents &known = at_start[next];
      bool has_changed = known.empty();
      if (known.empty())
         known = held;
      for (size_t unit = 0; unit < held.size(); unit++) {
         if (known[unit] != held[unit] && known[unit] != no_register) {
            known[unit] = no_register;
            has_changed = true;
         }
      }
      if (has_changed)
         pending.insert(next);
   }

   const program &code;
   const loop_nest loops;
   std::vector<contents> at_start;
   std::set<uint32_t> pending;
   std::string problem;
};

} // namespace

std::string check_allocation(const program &code)
{
   return allocation_checker(code).run();
}

} // namespace tepui::mir
