// Chaitin's coalescing, of the copies that phis have left.
//
// An instruction that heeds the lane mask changes only what its own lanes see. So registers that
// are written only by such can be merged by the liveness of one lane, along the edges that it may
// take:
//
//    x = ...                    x = ...
//    y = x                      if (c)
//    if (c)            =>          x = x + 1
//       y = x + 1               use x
//    use y
//
// Only registers that copies connect are ever compared, which keeps the interference graph small.

#include "compiler/machine/passes.h"

#include <algorithm>
#include <functional>
#include <numeric>

namespace tepui::mir {
namespace {

class disjoint_sets {
public:
   explicit disjoint_sets(size_t count) : parents(count)
   {
      std::iota(parents.begin(), parents.end(), 0);
   }

   uint32_t find(uint32_t member)
   {
      while (parents[member] != member)
         member = parents[member] = parents[parents[member]];
      return member;
   }

   void attach(uint32_t child, uint32_t root) { parents[find(child)] = find(root); }

private:
   std::vector<uint32_t> parents;
};

class web_coalescer {
public:
   explicit web_coalescer(program &code) : code(code), indices(code.registers.size(), none) {}

   void run()
   {
      find_copies();
      if (copies.empty())
         return;
      disjoint_sets connected(members.size());
      for (const candidate &move : copies)
         connected.attach(move.source, move.result);
      for (uint32_t index = 0; index < members.size(); index++)
         members[index].web = connected.find(index);
      find_liveness();
      for (uint32_t index = 0; index < code.blocks.size(); index++)
         find_conflicts(index);
      merge();
   }

private:
   static constexpr uint32_t none = UINT32_MAX;

   struct member {
      register_id id;
      uint32_t web = 0;
      /// The blocks that read it before they write it, and those that write it.
      std::vector<uint32_t> reading, writing;
      std::vector<uint32_t> conflicts;
      /// For the first of a web: those that are live at the place being looked at.
      std::vector<uint32_t> live;
   };
   struct candidate {
      uint32_t result;
      uint32_t source;
      uint32_t depth;
   };

   uint32_t index_of(reference part) const { return part ? indices[part.id] : none; }

   uint32_t enrol(register_id id)
   {
      if (indices[id] == none) {
         indices[id] = uint32_t(members.size());
         members.push_back({id});
      }
      return indices[id];
   }

   void find_copies()
   {
      std::vector<bool> has_parts(code.registers.size());
      for (const block &one : code.blocks) {
         for (const instruction &in : one.instructions) {
            if (in.result && in.result != code.whole(in.result.id))
               has_parts[in.result.id] = true;
         }
      }
      const auto is_plain = [&](reference part) {
         const virtual_register &held = code.registers[part.id];
         return part == code.whole(part.id) && !has_parts[part.id] && !held.is_fixed() &&
                !held.is_shared;
      };
      const loop_nest loops(code.blocks);
      for (uint32_t index = 0; index < code.blocks.size(); index++) {
         for (const instruction &in : code.blocks[index].instructions) {
            if (in.kind == instruction_kind::copy && is_plain(in.result) && is_plain(in.sources[0]))
               copies.push_back({enrol(in.result.id), enrol(in.sources[0].id),
                                 loops.around(index) ? loops.around(index)->depth : 0});
         }
      }
   }

   void note_accesses(const instruction &in, uint32_t index)
   {
      const auto ends_here = [&](const std::vector<uint32_t> &list) {
         return !list.empty() && list.back() == index;
      };
      for (const reference source : in.sources) {
         member *read = index_of(source) == none ? nullptr : &members[index_of(source)];
         if (read && !ends_here(read->writing) && !ends_here(read->reading))
            read->reading.push_back(index);
      }
      if (index_of(in.result) != none)
         members[index_of(in.result)].writing.push_back(index);
   }

   /// Walks up from the uses of each register, as far as its definitions.
   void find_liveness()
   {
      std::vector<std::vector<uint32_t>> predecessors(code.blocks.size());
      for (uint32_t index = 0; index < code.blocks.size(); index++) {
         for (const uint32_t next : code.blocks[index].successors)
            predecessors[next].push_back(index);
         for (const instruction &in : code.blocks[index].instructions)
            note_accesses(in, index);
      }
      live_out.resize(code.blocks.size());
      for (uint32_t index = 0; index < members.size(); index++) {
         std::vector<uint32_t> &pending = members[index].reading;
         while (!pending.empty()) {
            const uint32_t reader = pending.back();
            pending.pop_back();
            for (const uint32_t before : predecessors[reader]) {
               if (!live_out[before].empty() && live_out[before].back() == index)
                  continue;
               live_out[before].push_back(index);
               if (!std::ranges::binary_search(members[index].writing, before))
                  pending.push_back(before);
            }
         }
      }
   }

   std::vector<uint32_t> &live_beside(uint32_t index) { return members[members[index].web].live; }

   void separate(uint32_t first, uint32_t second)
   {
      if (first == none || second == none || first == second)
         return;
      members[first].conflicts.push_back(second);
      members[second].conflicts.push_back(first);
   }

   void find_conflicts(uint32_t where)
   {
      std::vector<uint32_t> touched = std::move(live_out[where]);
      for (const uint32_t index : touched)
         live_beside(index).push_back(index);
      const std::vector<instruction> &list = code.blocks[where].instructions;
      for (auto in = list.rbegin(); in != list.rend(); ++in) {
         if (const uint32_t result = index_of(in->result); result != none) {
            std::erase(live_beside(result), result);
            for (const uint32_t other : live_beside(result)) {
               if (in->kind == instruction_kind::target ||
                   (in->kind == instruction_kind::copy && other != index_of(in->sources[0])))
                  separate(result, other);
            }
         }
         for (const reference source : in->sources) {
            const uint32_t read = index_of(source);
            if (read != none && !std::ranges::count(live_beside(read), read)) {
               live_beside(read).push_back(read);
               touched.push_back(read);
            }
            if (read != none && in->kind == instruction_kind::target && !in->is_lanewise)
               for_each_reference(*in, [&](reference other) { separate(read, index_of(other)); });
         }
      }
      for (const uint32_t index : touched)
         live_beside(index).clear();
   }

   void merge()
   {
      disjoint_sets merged(members.size());
      std::ranges::stable_sort(copies, std::greater(), &candidate::depth);
      for (const candidate &move : copies) {
         uint32_t small = merged.find(move.result);
         uint32_t large = merged.find(move.source);
         if (members[small].conflicts.size() > members[large].conflicts.size())
            std::swap(small, large);
         const std::vector<uint32_t> &others = members[small].conflicts;
         if (small == large || std::ranges::any_of(others, [&](uint32_t other) {
                return merged.find(other) == large;
             }))
            continue;
         members[large].conflicts.insert(members[large].conflicts.end(), others.begin(),
                                         others.end());
         merged.attach(small, large);
      }
      for (block &one : code.blocks) {
         for (instruction &in : one.instructions) {
            for_each_reference(in, [&](reference &part) {
               if (index_of(part) != none)
                  part.id = members[merged.find(index_of(part))].id;
            });
         }
         std::erase_if(one.instructions, std::mem_fn(&instruction::is_idle_copy));
      }
   }

   program &code;
   /// By register.
   std::vector<uint32_t> indices;
   std::vector<member> members;
   std::vector<candidate> copies;
   std::vector<std::vector<uint32_t>> live_out;
};

} // namespace

void coalesce_webs(program &code)
{
   if (code.blocks.size() > 1)
      web_coalescer(code).run();
}

} // namespace tepui::mir
