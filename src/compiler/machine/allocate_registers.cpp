#include "compiler/machine/liveness.h"
#include "compiler/machine/passes.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace tepui::mir {
namespace {

/// Who holds each unit of a register file, as a linear scan moves on.
class occupancy {
public:
   explicit occupancy(register_class shape) : shape(shape) { reserved_from.fill(UINT32_MAX); }

   void reserve(const virtual_register &fixed, uint32_t start)
   {
      std::fill_n(&reserved_from[fixed.location], fixed.size, start);
   }

   void hold(const virtual_register &held, uint32_t until)
   {
      std::fill_n(&free_from[held.location], held.size, until);
   }

   /// With `rotates`, it goes on from the last place given. A location that was just in use would
   /// have to wait for its readers.
   std::optional<unsigned> find(unsigned size, interval range, bool rotates)
   {
      const unsigned granule = shape.granule;
      if (size < granule) {
         for (const unsigned start : packed_granules) {
            for (unsigned unit = start; unit + size <= start + granule; unit += size) {
               if (fits(unit, size, range) && !fits(start, granule, range))
                  return unit;
            }
         }
      }
      const unsigned rounded = (size + granule - 1) / granule * granule;
      unsigned unit = rotates && size >= granule ? next : 0;
      for (unsigned tried = 0; tried < shape.units; tried += granule, unit += granule) {
         unit = unit >= shape.units ? 0 : unit;
         if (unit + rounded > shape.units || !fits(unit, rounded, range))
            continue;
         std::erase_if(packed_granules, [&](unsigned old) { return old - unit < rounded; });
         if (size < granule)
            packed_granules.push_back(unit);
         else
            next = unit + rounded;
         return unit;
      }
      return std::nullopt;
   }

private:
   bool fits(unsigned first, unsigned size, interval range) const
   {
      for (unsigned unit = first; unit < first + size; unit++) {
         if (free_from[unit] > range.start || reserved_from[unit] <= range.end)
            return false;
      }
      return true;
   }

   register_class shape;
   std::array<uint32_t, most_units> free_from{};
   std::array<uint32_t, most_units> reserved_from;
   std::vector<unsigned> packed_granules;
   unsigned next = 0;
};

/// Linear scan (Poletto and Sarkar), with whole intervals that are spilled everywhere.
class linear_scan {
public:
   explicit linear_scan(program &code) : code(code), live(code)
   {
      for (register_id id = 0; id < code.registers.size(); id++) {
         if (!live.intervals[id].is_empty() && !code.registers[id].is_fixed())
            order.push_back(id);
      }
      std::ranges::stable_sort(order, {}, [&](register_id id) { return live.intervals[id].start; });
   }

   /// Where a register does not fit, up to `victims` others join `spilled` at a time, and the scan
   /// goes on as if they were gone.
   bool run(bool rotates, unsigned victims)
   {
      std::vector<occupancy> files(code.classes.begin(), code.classes.end());
      active.clear();
      for (register_id id = 0; id < code.registers.size(); id++) {
         const virtual_register &fixed = code.registers[id];
         if (live.intervals[id].is_empty())
            continue;
         if (fixed.place == placement::argument)
            files[fixed.file].hold(fixed, live.intervals[id].end + 1);
         else if (fixed.place == placement::final)
            files[fixed.file].reserve(fixed, live.intervals[id].start);
         if (fixed.place == placement::argument && fixed.stands_for == no_register &&
             id != code.spill_context.id)
            active.push_back(id);
      }
      return std::ranges::all_of(order, [&](register_id id) {
         return place(id, files[code.registers[id].file], rotates, victims);
      });
   }

   std::vector<register_id> spilled;

private:
   bool place(register_id id, occupancy &file, bool rotates, unsigned victims)
   {
      virtual_register &placed = code.registers[id];
      const interval range = live.intervals[id];
      if (victims && placed.place == placement::free)
         active.push_back(id);
      for (;;) {
         if (const std::optional<unsigned> found = file.find(placed.size, range, rotates)) {
            placed.location = uint16_t(*found);
            file.hold(placed, range.end + 1);
            return true;
         }
         const size_t before = spilled.size();
         while (spilled.size() < before + victims && choose_victim(placed.file, range.start)) {
            if (spilled.back() == id)
               return true;
            file.hold(code.registers[spilled.back()], 0);
         }
         if (spilled.size() == before)
            return false;
      }
   }

   /// The one that frees most for longest, for the fewest accesses.
   bool choose_victim(uint8_t file, uint32_t position)
   {
      if (costs.empty())
         count_costs();
      std::erase_if(active, [&](register_id id) { return live.intervals[id].end < position; });
      const auto gain = [&](register_id id) {
         const virtual_register &held = code.registers[id];
         const uint32_t rest = live.intervals[id].end - position + 1;
         return held.file == file ? float(held.size) * float(rest) / costs[id] : 0;
      };
      const auto victim = std::ranges::max_element(active, {}, gain);
      if (victim == active.end() || gain(*victim) == 0)
         return false;
      spilled.push_back(*victim);
      active.erase(victim);
      return true;
   }

   void count_costs()
   {
      constexpr uint32_t deepest_counted = 6;
      costs.resize(code.registers.size());
      const loop_nest loops(code.blocks);
      for (uint32_t index = 0; index < code.blocks.size(); index++) {
         const uint32_t depth = loops.around(index) ? loops.around(index)->depth : 0;
         const float weight = std::ldexp(1.0F, int(3 * std::min(depth, deepest_counted)));
         for (const instruction &in : code.blocks[index].instructions)
            for_each_reference(in, [&](reference part) { costs[part.id] += weight; });
      }
   }

   program &code;
   const liveness live;
   std::vector<register_id> order;
   /// Those that could be spilled.
   std::vector<register_id> active;
   std::vector<float> costs;
};

} // namespace

bool allocate_registers(program &code, bool may_spill)
{
   // Spill code needs registers too. Taking more victims each round keeps the rounds few.
   for (unsigned victims = 1;; victims = std::min(2 * victims, most_units)) {
      linear_scan scan(code);
      if (victims == 1 && scan.run(true, 0))
         return true;
      const bool is_placed = scan.run(false, may_spill ? victims : 0);
      if (scan.spilled.empty())
         return is_placed;
      spill_registers(code, scan.spilled);
   }
}

} // namespace tepui::mir
