#include "compiler/machine/passes.h"

#include <algorithm>

namespace tepui::mir {
namespace {

/// Where registers are mentioned, and which have been merged into others.
class coalescer {
public:
   explicit coalescer(program &code) : code(code), facts(code.registers.size())
   {
      for (uint32_t index = 0; index < code.blocks.size(); index++) {
         for (const phi &merge : code.blocks[index].phis) {
            for (const phi::edge &edge : merge.incoming)
               note_edge(edge);
         }
         for (const instruction &in : code.blocks[index].instructions) {
            for_each_reference(in, [&](reference part) { note(part, index); });
            if (in.result && !facts[in.result.id].definitions++)
               facts[in.result.id].definer = &in;
         }
      }
   }

   void merge_copies()
   {
      const loop_nest loops(code.blocks);
      for (uint32_t index = 0; index < code.blocks.size(); index++) {
         // Where branches meet, they may as well write to the place that the value is copied to.
         const bool is_header = loops.around(index) && loops.around(index)->first == index;
         for (const phi &merge : code.blocks[index].phis) {
            register_facts &known = facts[merge.result.id];
            known.is_local_phi = !is_header && known.first_block == index;
         }
         for (const instruction &in : code.blocks[index].instructions) {
            if (in.kind != instruction_kind::copy)
               continue;
            const reference source = in.sources[0];
            if (is_local(source) && !facts[source.id].feeds_phi && !facts[source.id].is_host) {
               facts[source.id].home = in.result;
               facts[in.result.id].is_host = true;
            }
         }
      }
      rename();
   }

   void replace_phis()
   {
      const loop_nest loops(code.blocks);
      std::vector<std::vector<instruction>> at_start(code.blocks.size());
      std::vector<std::vector<instruction>> at_end(code.blocks.size());
      for (uint32_t index = 0; index < code.blocks.size(); index++) {
         const loop_nest::loop *loop = loops.around(index);
         const std::vector<register_id> swapped = read_at_latch(loop, index);
         for (const phi &merge : code.blocks[index].phis) {
            reference target = merge.result;
            if (std::ranges::binary_search(swapped, target.id) ||
                outlives_latch(target.id, loop, index)) {
               const reference incoming = code.add_register(code.registers[target.id]);
               at_start[index].push_back(copy(target, incoming));
               target = incoming;
            }
            for (const phi::edge &edge : merge.incoming)
               at_end[edge.block].push_back(copy(target, edge.value));
         }
      }
      facts.resize(code.registers.size());
      for (uint32_t index = 0; index < code.blocks.size(); index++) {
         block &one = code.blocks[index];
         merge_into_phis(one, at_end[index]);
         one.instructions.insert(std::ranges::find_if(one.instructions, &instruction::ends_block),
                                 at_end[index].begin(), at_end[index].end());
         one.instructions.insert(one.instructions.begin(), at_start[index].begin(),
                                 at_start[index].end());
         one.phis.clear();
      }
      rename();
   }

private:
   struct register_facts {
      uint32_t first_block = UINT32_MAX;
      uint32_t last_block = 0;
      uint32_t definitions = 0;
      const instruction *definer = nullptr;
      /// Within the block that is being looked at.
      const instruction *last_reader = nullptr;
      bool is_local_phi = false;
      bool feeds_phi = false;
      bool is_host = false;
      reference home;
   };

   static instruction copy(reference result, reference source)
   {
      return {.kind = source ? instruction_kind::copy : instruction_kind::undefined,
              .is_lanewise = true,
              .result = result,
              .sources = {source}};
   }

   void note(reference part, uint32_t index)
   {
      register_facts &known = facts[part.id];
      known.first_block = std::min(known.first_block, index);
      known.last_block = std::max(known.last_block, index);
   }

   void note_edge(const phi::edge &edge)
   {
      if (!edge.value)
         return;
      note(edge.value, edge.block);
      facts[edge.value.id].feeds_phi = true;
   }

   /// It is a whole register that is made and used in one block, and can go anywhere.
   bool is_local(reference part) const
   {
      const register_facts &known = facts[part.id];
      return part == code.whole(part.id) && !code.registers[part.id].is_fixed() &&
             (known.definer || known.is_local_phi) && known.first_block == known.last_block &&
             !known.home;
   }

   /// The copies at the end of a loop are not parallel, so none may read what another writes.
   std::vector<register_id> read_at_latch(const loop_nest::loop *loop, uint32_t header) const
   {
      std::vector<register_id> read;
      if (!loop || loop->first != header)
         return read;
      for (const uint32_t next : code.blocks[loop->last].successors) {
         for (const phi &merge : code.blocks[next].phis) {
            const auto edge = std::ranges::find(merge.incoming, loop->last, &phi::edge::block);
            read.push_back(edge->value.id);
         }
      }
      std::ranges::sort(read);
      return read;
   }

   /// Those copies also run for the lanes that leave there.
   bool outlives_latch(register_id id, const loop_nest::loop *loop, uint32_t header) const
   {
      return loop && loop->first == header && facts[id].last_block > loop->last &&
             code.blocks[loop->last].successors.size() > 1;
   }

   void merge_into_phis(const block &one, std::span<const instruction> copies)
   {
      if (copies.empty())
         return;
      for (const instruction &move : copies)
         facts[move.result.id].last_reader = nullptr;
      for (const instruction &in : one.instructions) {
         for (const reference source : in.sources) {
            if (source)
               facts[source.id].last_reader = &in;
         }
      }
      for (const instruction &move : copies) {
         if (!move.sources[0] || !is_local(move.sources[0]))
            continue;
         register_facts &value = facts[move.sources[0].id];
         const instruction *reader = facts[move.result.id].last_reader;
         if (!reader || reader < value.definer ||
             (reader == value.definer && value.definitions == 1 && reader->is_lanewise))
            value.home = move.result;
      }
   }

   void rename()
   {
      const auto move_home = [&](reference &part) {
         while (const reference home = facts[part.id].home)
            part = {home.id, uint16_t(home.offset + part.offset), part.size};
      };
      for (block &one : code.blocks) {
         for (phi &merge : one.phis)
            move_home(merge.result);
         for (instruction &in : one.instructions)
            for_each_reference(in, move_home);
         std::erase_if(one.instructions, [](const instruction &in) { return in.is_idle_copy(); });
      }
   }

   program &code;
   std::vector<register_facts> facts;
};

} // namespace

void coalesce_copies(program &code)
{
   coalescer(code).merge_copies();
}

void leave_ssa(program &code)
{
   if (code.blocks.size() > 1)
      coalescer(code).replace_phis();
}

} // namespace tepui::mir
