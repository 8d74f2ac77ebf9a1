#include "compiler/machine/liveness.h"
#include "compiler/machine/passes.h"

#include <algorithm>

namespace tepui::mir {
namespace {

/// How far ahead of the first unscheduled node another may be taken from.
constexpr uint32_t lookahead = 48;
constexpr uint32_t issue_cycles = 2;
constexpr uint32_t end_of_list = UINT32_MAX;

/// A top-down list scheduler, by critical path.
///
/// Only what is moved ahead of its turn can need more registers than the given order does. So it
/// keeps the sum of such results within what that order leaves free, and never causes a spill by
/// greed.
class list_scheduler {
public:
   explicit list_scheduler(program &code) : code(code), heads(code.registers.size()) {}

   void run(block &one, std::span<int32_t> spare_units)
   {
      given.swap(one.instructions);
      one.instructions.clear();
      one.instructions.reserve(given.size());
      build_graph();
      uint32_t now = 0;
      for (uint32_t first = 0; first < nodes.size();) {
         node &chosen = nodes[choose(first, now, spare_units)];
         chosen.is_done = true;
         spare_units[chosen.file] -= chosen.new_units;
         one.instructions.insert(one.instructions.end(), given.begin() + chosen.first,
                                 given.begin() + chosen.end);
         now = std::max(now, chosen.ready_at) + issue_cycles * (chosen.end - chosen.first);
         for (uint32_t next = chosen.edges; next != end_of_list; next = edges[next].next) {
            node &later = nodes[edges[next].node];
            later.waits_for--;
            later.ready_at = std::max(later.ready_at, now + edges[next].delay);
         }
         for (; first < nodes.size() && nodes[first].is_done; first++)
            spare_units[nodes[first].file] += nodes[first].new_units;
      }
   }

private:
   /// Instructions that are glued together.
   struct node {
      uint32_t first;
      uint32_t end;
      uint32_t edges = end_of_list;
      uint32_t waits_for = 0;
      uint32_t ready_at = 0;
      uint32_t height = 0;
      /// Of the registers that it is the first to write.
      int32_t new_units = 0;
      uint8_t file = 0;
      bool ends_block = false;
      bool is_done = false;
   };
   struct edge {
      uint32_t node;
      uint32_t delay;
      uint32_t next;
   };
   struct access {
      reference part;
      uint32_t node;
      uint32_t latency;
      uint32_t next;
   };
   struct access_lists {
      uint32_t reads = end_of_list;
      uint32_t writes = end_of_list;
   };

   void depend(uint32_t earlier, uint32_t delay)
   {
      const auto later = uint32_t(nodes.size() - 1);
      if (earlier == later)
         return;
      edges.push_back({later, delay, nodes[earlier].edges});
      nodes[earlier].edges = uint32_t(edges.size() - 1);
      nodes[later].waits_for++;
   }

   void depend_on_all(uint32_t list, reference part)
   {
      for (; list != end_of_list; list = accesses[list].next) {
         if (accesses[list].part.overlaps(part))
            depend(accesses[list].node, accesses[list].latency);
      }
   }

   void record(uint32_t &list, reference part, uint32_t latency)
   {
      accesses.push_back({part, uint32_t(nodes.size() - 1), latency, list});
      list = uint32_t(accesses.size() - 1);
   }

   void add_accesses(const instruction &in)
   {
      for (const reference source : in.sources) {
         if (!source)
            continue;
         depend_on_all(heads[source.id].writes, source);
         record(heads[source.id].reads, source, 0);
      }
      if (!in.result)
         return;
      access_lists &lists = heads[in.result.id];
      if (lists.writes == end_of_list) {
         nodes.back().new_units += code.registers[in.result.id].size;
         nodes.back().file = code.registers[in.result.id].file;
      }
      depend_on_all(lists.reads, in.result);
      depend_on_all(lists.writes, in.result);
      record(lists.writes, in.result, in.latency);
   }

   void build_graph()
   {
      for (const access &old : accesses)
         heads[old.part.id] = {};
      accesses.clear();
      edges.clear();
      nodes.clear();
      uint32_t last_effect = end_of_list;
      for (uint32_t index = 0; index < given.size(); index++) {
         const instruction &in = given[index];
         if (!in.is_glued)
            nodes.push_back({index, index});
         nodes.back().end++;
         nodes.back().ends_block |= in.ends_block;
         nodes.back().height = in.latency;
         add_accesses(in);
         if (in.has_effect && last_effect != end_of_list)
            depend(last_effect, 0);
         last_effect = in.has_effect ? uint32_t(nodes.size() - 1) : last_effect;
      }
      for (auto one = nodes.rbegin(); one != nodes.rend(); ++one) {
         for (uint32_t next = one->edges; next != end_of_list; next = edges[next].next) {
            one->height = std::max(one->height, nodes[edges[next].node].height + edges[next].delay +
                                                   issue_cycles);
         }
      }
   }

   uint32_t choose(uint32_t first, uint32_t now, std::span<const int32_t> spare_units) const
   {
      uint32_t best = first;
      const uint32_t end = std::min(first + lookahead, uint32_t(nodes.size()));
      for (uint32_t index = first + 1; index < end; index++) {
         const node &other = nodes[index];
         if (other.waits_for || other.is_done || other.ends_block ||
             other.new_units > spare_units[other.file])
            continue;
         const uint32_t start = std::max(now, other.ready_at);
         const uint32_t best_start = std::max(now, nodes[best].ready_at);
         if (start < best_start || (start == best_start && other.height > nodes[best].height))
            best = index;
      }
      return best;
   }

   program &code;
   std::vector<instruction> given;
   std::vector<node> nodes;
   std::vector<edge> edges;
   std::vector<access> accesses;
   std::vector<access_lists> heads;
};

} // namespace

void schedule(program &code)
{
   const liveness live(code);
   std::vector<std::vector<uint32_t>> pressures;
   for (size_t file = 0; file < code.classes.size(); file++)
      pressures.push_back(live.pressure(code, uint8_t(file)));

   list_scheduler scheduler(code);
   std::vector<int32_t> spare_units(code.classes.size());
   for (size_t index = 0; index < code.blocks.size(); index++) {
      for (size_t file = 0; file < code.classes.size(); file++) {
         const auto start = pressures[file].begin();
         const uint32_t peak = *std::max_element(start + live.block_starts[index],
                                                 start + live.block_starts[index + 1]);
         // A quarter is left for the gaps between registers.
         spare_units[file] = std::max(code.classes[file].units * 3 / 4 - int32_t(peak), 0);
      }
      scheduler.run(code.blocks[index], spare_units);
   }
}

} // namespace tepui::mir
