#include "compiler/machine/liveness.h"
#include "compiler/targets/intel/isa/messages.h"
#include "compiler/targets/intel/isa/validate.h"
#include "compiler/targets/intel/kernel/kernel.h"

#include <algorithm>
#include <bit>
#include <set>

namespace tepui::intel {
namespace {

constexpr region by_channel{1, 1, 0};
constexpr unsigned longest_scratch_block = 4;

class instruction_placer {
public:
   explicit instruction_placer(const kernel &allocated)
      : given(allocated), code(allocated.code), live(code), pressure(live.pressure(code, 0)),
        blocks(code.blocks.size())
   {
   }

   std::vector<placed_block> run()
   {
      find_waiting_places();
      std::set<uint32_t> waited_at;
      for (uint32_t index = 0; index < blocks.size(); index++) {
         out = &blocks[index];
         out->reserve(code.blocks[index].instructions.size() + 1);
         flag_tests = {};
         const bool has_join = waited_at.erase(index);
         waited_at.insert(first_waits[index].begin(), first_waits[index].end());
         // With no channel left, a thread goes on to the nearest place where some may wait.
         next_join = int32_t(waited_at.empty() ? index : *waited_at.begin());
         position = live.block_starts[index];
         // An empty block starts where the next does, so one join serves both.
         if (has_join &&
             !(code.blocks[index].instructions.empty() && waited_at.contains(index + 1)))
            add({.op = operation::join, .width = given.simd_width, .jip = next_join});
         for (const mir::instruction &in : code.blocks[index].instructions) {
            location = in.location;
            place(in);
            position++;
         }
      }
      return std::move(blocks);
   }

private:
   void find_waiting_places()
   {
      const mir::loop_nest loops(code.blocks);
      first_waits.resize(blocks.size());
      for (uint32_t index = 0; index < blocks.size(); index++) {
         for (const mir::instruction &in : code.blocks[index].instructions) {
            if (!in.ends_block || !given.forms[in.code].is_jump())
               continue;
            const instruction &jump = given.forms[in.code];
            const uint32_t target = jump.has_branch_control ? index + 1 : uint32_t(jump.uip);
            // Channels that left a loop are waiting all through its later trips.
            const mir::loop_nest::loop *left = loops.between(index, target);
            first_waits[left ? left->first : index].push_back(target);
         }
      }
   }

   operand at(mir::reference part, operand relative = {.elements = by_channel}) const
   {
      if (!part)
         return relative;
      const unsigned byte = code.location_of(part) * unit_bytes + relative.offset;
      relative.file = register_file::general;
      relative.number = uint8_t(byte / register_bytes);
      relative.offset = uint8_t(byte % register_bytes);
      return relative;
   }

   /// Gives a test a flag, and returns whether that already holds its result.
   bool choose_flag(const instruction &in)
   {
      instruction test = in;
      test.destination = {};
      const auto known = std::ranges::find(flag_tests, test);
      if (known != flag_tests.end()) {
         flag = uint8_t(known - flag_tests.begin());
         return true;
      }
      flag = oldest_flag;
      oldest_flag = (oldest_flag + 1) % ballot_flag;
      flag_tests[flag] = test;
      return false;
   }

   void add(instruction in)
   {
      const bool sets_flag =
         in.test != condition::none && in.op != operation::sel && in.flag != ballot_flag;
      if (sets_flag && choose_flag(in) && in.destination.is_null())
         return;
      if (sets_flag || in.predicate != predication::none)
         in.flag = flag;
      const register_span written = registers_written(in);
      for (std::optional<instruction> &test : flag_tests) {
         if (test && (written.overlaps(registers_read(*test, 0)) ||
                      written.overlaps(registers_read(*test, 1))))
            test.reset();
      }
      const uint32_t registers = (pressure[position] + units_per_register - 1) / units_per_register;
      out->push_back({in, location, registers});
   }

   void place(const mir::instruction &in)
   {
      switch (in.kind) {
      case mir::instruction_kind::target: return place_own(in);
      case mir::instruction_kind::undefined: return;
      case mir::instruction_kind::copy:
         if (in.result.size < units_per_register)
            return add({.op = operation::mov,
                        .ignores_mask = true,
                        .destination = at(in.result),
                        .sources = {at(in.sources[0], {})}});
         return add({.op = operation::mov,
                     .width = given.simd_width,
                     .destination = at(in.result),
                     .sources = {at(in.sources[0])}});
      default: return transfer(in);
      }
   }

   void place_own(const mir::instruction &in)
   {
      instruction placed = given.forms[in.code];
      placed.destination = at(in.result, placed.destination);
      for (unsigned i = 0; i < placed.sources.size(); i++)
         placed.sources[i] = at(in.sources[i], placed.sources[i]);
      if (placed.is_jump())
         placed.jip = next_join;
      if (placed.sources[0].is_indirect)
         set_addresses(placed);
      has_used_accumulator |= placed.writes_accumulator;
      // Wa_14010017096: a thread must not end with the accumulator's data in flight.
      if (placed.ends_thread && has_used_accumulator) {
         add({.op = operation::mov,
              .width = 16,
              .ignores_mask = true,
              .destination = {.type = data_type::f,
                              .number = accumulator_register,
                              .elements = by_channel},
              .sources = {{{.file = register_file::immediate, .type = data_type::f}}}});
      }
      add(placed);
   }

   /// Takes a move whose second source has byte offsets into its first.
   void set_addresses(instruction &move)
   {
      operand &source = move.sources[0];
      const operand base{.file = register_file::immediate,
                         .type = data_type::uw,
                         .bits = source.first_byte() * 0x10001};
      instruction sum = move;
      sum.op = operation::add;
      sum.destination = {.type = data_type::uw, .number = address_register, .elements = by_channel};
      sum.sources = {move.sources[1], base};
      // The hardware follows the addresses of inactive channels too.
      if (move.width > 1) {
         add({.op = operation::mov,
              .width = move.width,
              .ignores_mask = true,
              .destination = sum.destination,
              .sources = {base}});
      }
      add(sum);
      source.elements = move.width > 1 ? region{address_per_row, 1, 0} : region();
      move.sources[1] = {};
   }

   void transfer(const mir::instruction &in)
   {
      const bool writes = in.kind == mir::instruction_kind::spill;
      const mir::reference part = writes ? in.sources[0] : in.result;
      const unsigned registers = part.size / units_per_register;
      for (unsigned done = 0, count = 0; done < registers; done += count) {
         count = std::min(std::bit_floor(registers - done), longest_scratch_block);
         operand data = at(part);
         data.number = uint8_t(data.number + done);
         const unsigned offset = given.first_spill_register + in.code / units_per_register + done;
         add({.op = operation::send,
              .width = 8,
              .ignores_mask = true,
              .function = uint8_t(shared_function::data_cache0),
              .destination = writes ? operand() : data,
              .sources = {at(in.sources[1]), writes ? data : operand()},
              .descriptor = scratch_block::is_scratch(1) | scratch_block::writes(writes) |
                            scratch_block::size(std::countr_zero(count)) |
                            scratch_block::offset(offset) | message::has_header(1) |
                            message::length(1) | message::response_length(writes ? 0 : count),
              .extended_descriptor = extended_message::length(writes ? count : 0)});
      }
   }

   const kernel &given;
   const mir::program &code;
   const mir::liveness live;
   const std::vector<uint32_t> pressure;
   std::vector<placed_block> blocks;
   /// By block: the blocks where channels may be waiting from then on.
   std::vector<std::vector<uint32_t>> first_waits;

   placed_block *out = nullptr;
   uint32_t position = 0;
   source_location location;
   int32_t next_join = 0;
   /// What each flag holds, and the one that the last test chose.
   std::array<std::optional<instruction>, ballot_flag> flag_tests;
   uint8_t flag = 0;
   uint8_t oldest_flag = 0;
   bool has_used_accumulator = false;
};

} // namespace

bool placed_instruction::is_awaited() const
{
   return is_send() && function == uint8_t(shared_function::data_cache0) &&
          data_port::type.of(descriptor) == uint32_t(data_cache0_message::fence);
}

std::vector<placed_block> place_instructions(const kernel &allocated)
{
   return instruction_placer(allocated).run();
}

placed_block resolve_jumps(std::span<const placed_block> blocks)
{
   std::vector<int32_t> starts = {0};
   for (const placed_block &one : blocks)
      starts.push_back(starts.back() + int32_t(one.size()));
   placed_block all;
   all.reserve(size_t(starts.back()));
   for (int32_t index = 0; index < std::ssize(blocks); index++) {
      for (placed_instruction in : blocks[index]) {
         const auto distance = [&](int32_t block) {
            return (starts[block] - int32_t(all.size())) * int32_t(instruction_bytes);
         };
         // A join that names its own block is the last, and just goes on.
         if (in.is_jump())
            in.jip = in.jip == index ? int32_t(instruction_bytes) : distance(in.jip);
         if (in.op == operation::goto_)
            in.uip = distance(in.uip);
         all.push_back(in);
      }
   }
   return all;
}

} // namespace tepui::intel
