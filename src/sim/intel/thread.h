#pragma once

#include "sim/drm/fault.h"
#include "sim/intel/memory.h"
#include "sim/intel/scoreboard.h"

#include <bit>
#include <functional>
#include <span>
#include <utility>
#include <vector>

namespace tepui::sim::xe {

using namespace tepui::intel;

constexpr unsigned register_words = register_bytes / 4;
/// What registers and shared memory start as: a NaN, so that reading it shows in the results.
constexpr uint32_t poison = 0x7fdead00;

/// Bits of cr0.0.
namespace float_control {
enum rounding : uint8_t { to_nearest, upward, downward, toward_zero };
constexpr unsigned rounding_shift = 4;
constexpr uint32_t keeps_float_denormals = 1 << 7;
constexpr uint32_t keeps_half_denormals = 1 << 10;
} // namespace float_control

/// What STATE_BASE_ADDRESS sets.
class state_heap {
public:
   explicit state_heap(const char *name) : name(name) {}

   /// Faults unless the bytes are inside.
   uint64_t address_of(uint64_t offset, uint64_t bytes) const
   {
      if (!base)
         fail("the {} base address has not been set", name);
      if (offset + bytes > size)
         fail("offset {:#x} is past the {:#x} bytes of {}", offset, size, name);
      return *base + offset;
   }

   std::optional<uint64_t> base;
   uint64_t size = uint64_t(1) << 32;

private:
   const char *name;
};

struct state_heaps {
   state_heap general{"general state"};
   state_heap surfaces{"surface state"};
   state_heap dynamic{"dynamic state"};
   state_heap instructions{"instruction"};
   state_heap bindless_surfaces{"bindless surface state"};
   /// If it is not set, binding tables are in `surfaces`.
   state_heap binding_tables{"binding table pool"};
};

/// A message to a shared function, with its two payloads joined.
struct sent_message {
   shared_function target;
   uint32_t descriptor;
   uint32_t extended_descriptor;
   /// The channels that take part, counted from the instruction's first.
   uint32_t channels;
   uint32_t first_channel;
   uint32_t width;
   bool ends_thread;
   /// It is a `sendc`.
   bool waits_for_earlier_pixels;
   std::vector<uint32_t> payload;
};

struct request;

/// What the threads of one kernel have in common.
class kernel {
public:
   kernel(const device_memory &memory, const state_heaps &heaps, uint32_t start);

   /// Decodes an instruction when it is first reached.
   const instruction &at(uint32_t offset);
   bool is_first_visit(uint32_t offset)
   {
      return !std::exchange(decoded[offset / instruction_bytes].is_visited, true);
   }

   template <class T>
   T read_state(const state_heap &heap, uint64_t offset) const
   {
      return memory.read<T>(heap.address_of(offset, sizeof(T)), client::state_cache);
   }

   const device_memory memory;
   const state_heaps &heaps;
   /// From the instruction base.
   const uint32_t start;
   /// Each thread runs as if it were fused to one that takes every path: it passes through the
   /// blocks in which none of its channels is on.
   const bool is_fused;
   uint32_t binding_table = 0;
   bool has_barrier = false;
   /// Of the workgroup that is running.
   std::vector<uint32_t> shared_memory;
   /// Takes the messages to the 3D pipeline. A compute kernel has none.
   std::function<void(const request &)> fixed_functions;

private:
   struct slot {
      std::optional<instruction> known;
      bool is_visited = false;
   };

   std::vector<slot> decoded;
};

/// An integer of any type, or a float. `bits` is what a copy moves.
struct element {
   int64_t integer = 0;
   double real = 0;
   uint32_t bits = 0;
};

enum class thread_state : uint8_t { running, at_barrier, ended };

/// One hardware thread of an execution unit.
class thread {
public:
   /// The payload goes to r0 and up.
   thread(kernel &code, std::span<const uint32_t> payload, uint32_t channels);

   /// Returns when the thread stops running, or has had its turn.
   void run();

   kernel &code;
   /// The first register as it was dispatched, which messages with no header imply.
   std::array<uint32_t, register_words> header{};
   thread_state state = thread_state::running;
   /// It has sent its barrier message, and the barrier has not opened since.
   bool has_arrived = false;
   /// Barriers that have opened and that no `sync.bar` has waited for.
   uint32_t notifications = 0;
   /// The dispatch mask: the channels, less a fragment thread's helpers.
   uint32_t lit;
   /// cr0.
   std::array<uint32_t, 3> control{};

private:
   // thread.cpp
   void step(const instruction &in);
   void synchronize(const instruction &in);
   void send(const instruction &in);
   /// Both are counted from the instruction's first channel.
   uint32_t enabled_channels(const instruction &in) const;
   uint32_t passing_channels(const instruction &in) const;

   // control_flow.cpp
   void branch(const instruction &in);
   void park(uint32_t channels, uint32_t until);
   uint32_t parked_at(uint32_t offset) const;
   void jump(int32_t distance);

   // operands.cpp
   std::byte *locate(const instruction &in, const operand &place, unsigned channel, bool writes);
   std::byte *locate_special(const instruction &in, const operand &place, unsigned byte,
                             bool writes);
   element &accumulator_of(const operand &place, unsigned channel);
   element load(const instruction &in, const operand &source, unsigned channel);
   void store(const instruction &in, unsigned channel, const element &value);

   // arithmetic.cpp
   void compute(const instruction &in);
   void set_flag(const instruction &in, unsigned channel, bool value);

   std::array<uint32_t, size_t(general_registers) * register_words> registers;
   std::array<element, 32> accumulators{};
   bool is_accumulator_clear = true;
   std::array<uint32_t, 2> flags;
   std::array<uint16_t, 16> addresses;
   /// Holds a read-only register while it is read.
   std::array<uint32_t, 4> special{};
   scoreboard dependencies;

   const uint32_t dispatched;
   uint32_t active;
   /// Where each channel that is dispatched and not active goes on.
   std::array<uint32_t, 32> resumes{};
   uint32_t position = 0;
   uint32_t next = 0;
   uint64_t executed = 0;
};

constexpr uint32_t low_bits(unsigned count)
{
   return uint32_t((uint64_t(1) << count) - 1);
}

template <class Action>
void for_each_channel(uint32_t channels, Action action)
{
   for (; channels; channels &= channels - 1)
      action(unsigned(std::countr_zero(channels)));
}

/// The value that the bits have in a type.
element element_of(uint32_t bits, data_type type);

/// Faults an instruction that Xe-LP does not have.
void check_restrictions(const instruction &in);

} // namespace tepui::sim::xe
