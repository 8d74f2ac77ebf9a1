#include "sim/intel/thread.h"

#include "sim/intel/messages.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace tepui::sim::xe {
namespace {

/// Few enough that a thread which spins lets the one that it waits for run.
constexpr unsigned instructions_per_turn = 256;
constexpr uint32_t largest_kernel = 16 << 20;
/// How far the execution unit reads ahead of an instruction.
constexpr uint32_t prefetched_bytes = 128;

uint64_t instruction_limit()
{
   static const char *const given = std::getenv("TEPUI_SIM_INSTRUCTION_LIMIT");
   static const uint64_t limit = given ? std::strtoull(given, nullptr, 0) : 20'000'000;
   return limit;
}

/// With no columns.
std::string quoted(const instruction &in, uint32_t offset)
{
   std::string text;
   std::istringstream words(print(in, offset));
   for (std::string word; words >> word;)
      text += (text.empty() ? "" : " ") + word;
   return "'" + text + "'";
}

} // namespace

kernel::kernel(const device_memory &memory, const state_heaps &heaps, uint32_t start)
   : memory(memory), heaps(heaps), start(start), is_fused(std::getenv("TEPUI_SIM_FUSED_THREADS"))
{
}

const instruction &kernel::at(uint32_t offset)
{
   if (offset % instruction_bytes || offset >= largest_kernel)
      fail("control reaches offset {:#x}", offset);
   const uint32_t index = offset / instruction_bytes;
   if (index >= decoded.size())
      decoded.resize(2 * index + 64);
   std::optional<instruction> &known = decoded[index].known;
   if (!known) {
      const uint64_t address =
         heaps.instructions.address_of(uint64_t(start) + offset, instruction_bytes);
      const auto bits = memory.read<encoded_instruction>(address, client::instruction_cache);
      memory.at(address + prefetched_bytes, 1, may_read, client::unchecked);
      if (is_compacted(bits[0]))
         fail("compacted instructions are not simulated: give INTEL_DEBUG=nocompact");
      known = decode(bits);
      if (!known)
         fail("unknown instruction {:#018x} {:#018x}", bits[0], bits[1]);
   }
   return *known;
}

thread::thread(kernel &code, std::span<const uint32_t> payload, uint32_t channels)
   : code(code), lit(channels), dispatched(channels), active(channels)
{
   if (payload.size() < header.size() || payload.size() > registers.size())
      fail("a thread cannot have a payload of {} words", payload.size());
   registers.fill(poison);
   flags.fill(poison);
   addresses.fill(uint16_t(poison));
   std::ranges::copy(payload, registers.begin());
   std::ranges::copy(payload.first(header.size()), header.begin());
}

void thread::run()
{
   for (unsigned i = 0; i < instructions_per_turn && state == thread_state::running; i++) {
      const instruction *in = nullptr;
      try {
         in = &code.at(position);
         if (code.is_first_visit(position))
            check_restrictions(*in);
         step(*in);
      } catch (const fault &error) {
         fail("{}, {}at offset {:#x} of the kernel at {:#x}", error.what(),
              in ? fmt::format("in {} ", quoted(*in, position)) : "", position, code.start);
      }
   }
}

void thread::step(const instruction &in)
{
   if (++executed > instruction_limit())
      fail("the shader runs away: a thread has run {} instructions", instruction_limit());
   if (active != dispatched)
      active |= parked_at(position);
   next = position + instruction_bytes;
   // An instruction that a thread only follows its partner through is dropped with its waits.
   dependencies.begin(in, active != 0 || in.ignores_mask || !code.is_fused);
   switch (in.format()) {
   case instruction_format::bare: break;
   case instruction_format::sync: synchronize(in); break;
   case instruction_format::basic:
   case instruction_format::ternary: compute(in); break;
   case instruction_format::send: send(in); break;
   default: branch(in);
   }
   dependencies.end();
   position = next;
}

uint32_t thread::enabled_channels(const instruction &in) const
{
   return (in.ignores_mask ? ~0U : active >> in.first_channel) & low_bits(in.width);
}

uint32_t thread::passing_channels(const instruction &in) const
{
   if (in.predicate == predication::none)
      return low_bits(in.width);
   uint32_t bits = flags[in.flag / 2] >> in.flag % 2 * 16;
   if (in.predicate >= predication::any2) {
      const unsigned code = unsigned(in.predicate) - unsigned(predication::any2);
      const unsigned size = 2 << code / 2;
      for (unsigned first = 0; first < 32; first += size) {
         const uint32_t group = low_bits(size) << first;
         const bool holds = code % 2 ? (bits & group) == group : (bits & group) != 0;
         bits = holds ? bits | group : bits & ~group;
      }
   } else if (in.predicate != predication::normal) {
      const bool needs_all = in.predicate == predication::all_vertical;
      bits = (needs_all ? flags[0] & flags[1] : flags[0] | flags[1]) >> in.flag % 2 * 16;
   }
   return (in.inverts_predicate ? ~bits : bits) >> in.first_channel & low_bits(in.width);
}

void thread::synchronize(const instruction &in)
{
   const auto function = sync_function(in.function);
   if (function == sync_function::all_reads || function == sync_function::all_writes) {
      const operand &tokens = in.sources[0];
      dependencies.wait_for_tokens(tokens.is_immediate() ? tokens.bits : ~0U,
                                   function == sync_function::all_writes);
   } else if (function == sync_function::barrier) {
      if (notifications == 0 && !has_arrived)
         fail("the thread waits for a barrier that it has not signaled");
      if (notifications == 0)
         state = thread_state::at_barrier;
      else
         notifications--;
   } else if (function != sync_function::nop) {
      fail("sync function {} is not simulated", in.function);
   }
}

void thread::send(const instruction &in)
{
   // With no channel on it reads nothing, not even its descriptors.
   const uint32_t channels = enabled_channels(in) & passing_channels(in);
   if (channels == 0 && !in.ends_thread)
      return;

   const auto address_word = [&](unsigned index) {
      dependencies.read(scoreboard::address_start + 4 * index, 4, false);
      return addresses[2 * index] | uint32_t(addresses[2 * index + 1]) << 16;
   };
   sent_message sent{.target = shared_function(in.function),
                     .descriptor = in.has_indirect_descriptor ? address_word(0) : in.descriptor,
                     .extended_descriptor = in.extended_descriptor_word
                                               ? address_word(*in.extended_descriptor_word)
                                               : in.extended_descriptor,
                     .channels = channels,
                     .first_channel = in.first_channel,
                     .width = in.width,
                     .ends_thread = in.ends_thread,
                     .waits_for_earlier_pixels = in.op == operation::sendc};

   const auto block = [&](const operand &first, unsigned count) {
      if (count != 0 && (!first.is_general() || first.number + count > general_registers))
         fail("a message takes {} registers that do not exist", count);
      return std::span(registers).subspan(count ? first.number * register_words : 0,
                                          size_t(count) * register_words);
   };
   const unsigned lengths[] = {message::length.of(sent.descriptor),
                               extended_message::length.of(sent.extended_descriptor)};
   for (unsigned i = 0; i < 2; i++) {
      const std::span<const uint32_t> words = block(in.sources[i], lengths[i]);
      sent.payload.insert(sent.payload.end(), words.begin(), words.end());
      for (unsigned j = 0; j < lengths[i]; j++)
         dependencies.read((in.sources[i].number + j) * register_bytes, register_bytes);
      if (in.ends_thread && lengths[i] && in.sources[i].number < first_final_register)
         fail("the message that ends a thread comes from below r{}", first_final_register);
   }
   if (lengths[1] && in.sources[0].number < in.sources[1].number + lengths[1] &&
       in.sources[1].number < in.sources[0].number + lengths[0])
      fail("the two payloads of the message overlap");
   const unsigned returned = message::response_length.of(sent.descriptor);
   const std::span<uint32_t> response = block(in.destination, returned);
   for (unsigned j = 0; j < returned; j++)
      dependencies.write((in.destination.number + j) * register_bytes, register_bytes);
   deliver({*this, sent, response});

   if (in.ends_thread) {
      if (active != dispatched)
         fail("the thread ends while channels {:#x} wait to go on", dispatched & ~active);
      // Erratum 14010017096.
      if (!is_accumulator_clear)
         fail("the thread ends without clearing the accumulator that it has used");
      state = thread_state::ended;
   }
}

} // namespace tepui::sim::xe
