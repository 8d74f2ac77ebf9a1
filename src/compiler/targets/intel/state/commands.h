#pragma once

#include <cstdint>
#include <span>

/// What Gen12's render command streamer takes for compute work.
namespace tepui::intel {

/// Bits of one 32-bit word of a command or a state.
struct state_field {
   uint8_t word;
   uint8_t low = 0;
   uint8_t count = 32;

   constexpr uint32_t mask() const { return uint32_t((uint64_t(1) << count) - 1); }
   constexpr uint32_t of(std::span<const uint32_t> words) const
   {
      return words[word] >> low & mask();
   }
   /// An aligned offset keeps its low bits, as zeros.
   constexpr uint32_t in_place(std::span<const uint32_t> words) const { return of(words) << low; }
   /// The value, moved into place.
   template <class T>
   constexpr uint32_t operator()(T value) const
   {
      return (uint32_t(value) & mask()) << low;
   }
   template <class T>
   constexpr void set(std::span<uint32_t> words, T value) const
   {
      words[word] |= (*this)(value);
   }
};

/// The bits of a command's first word that say which it is.
enum class command : uint32_t {
   noop = 0,
   arbitration_check = 0x05 << 23,
   batch_end = 0x0a << 23,
   predicate = 0x0c << 23,
   math = 0x1a << 23,
   semaphore_wait = 0x1c << 23,
   store_data = 0x20 << 23,
   load_register_immediate = 0x22 << 23,
   store_register = 0x24 << 23,
   load_register = 0x29 << 23,
   copy_register = 0x2a << 23,
   copy_word = 0x2e << 23,
   batch_start = 0x31 << 23,
   state_base_address = 0x6101'0000,
   pipeline_select = 0x6904'0000,
   media_front_end_state = 0x7000'0000,
   load_constants = 0x7001'0000,
   load_interface_descriptor = 0x7002'0000,
   media_state_flush = 0x7004'0000,
   walker = 0x7105'0000,
   binding_table_pool = 0x7919'0000,
   pipe_control = 0x7a00'0000,
   primitive = 0x7b00'0000,
};

constexpr command command_of(uint32_t header)
{
   return command(header & (header >> 29 ? 0xffff'0000 : 0xff80'0000));
}

/// Other commands have their length, less two, in the low byte.
constexpr bool is_one_word(command which)
{
   return uint32_t(which) < 0x10 << 23 || uint32_t(which) >> 27 == 0b01101;
}

/// Offsets of the registers that commands read and write.
namespace streamer_register {
constexpr uint32_t timestamp = 0x2358;
constexpr uint32_t predicate_sources[] = {0x2400, 0x2408};
constexpr uint32_t predicate_result = 0x2418;
/// Three of them: the workgroups of an indirect walker.
constexpr uint32_t dispatch_size = 0x2500;
/// Sixteen, of 64 bits.
constexpr uint32_t general = 0x2600;
constexpr uint32_t level3_allocation = 0xb134;
/// Where the render streamer's own registers start.
constexpr uint32_t render_base = 0x2000;
} // namespace streamer_register

namespace level3_allocation {
constexpr state_field urb_ways{0, 1, 7};
constexpr state_field shared_ways{0, 25, 7};
} // namespace level3_allocation

namespace register_command {
constexpr state_field is_relative{0, 19, 1};
constexpr state_field source_is_relative{0, 18, 1};
constexpr state_field is_predicated{0, 21, 1};
} // namespace register_command

namespace batch_start {
constexpr state_field is_per_process{0, 8, 1};
constexpr state_field is_predicated{0, 15, 1};
constexpr state_field is_call{0, 22, 1};
} // namespace batch_start

namespace store_data {
constexpr state_field is_wide{0, 21, 1};
} // namespace store_data

namespace semaphore_wait {
enum comparison : uint8_t { greater, greater_equal, less, less_equal, equal, not_equal };
constexpr state_field test{0, 12, 3};
constexpr state_field polls{0, 15, 1};
constexpr state_field reads_register{0, 16, 1};
} // namespace semaphore_wait

namespace predicate_command {
enum comparison : uint8_t { always, never, sources_equal };
enum combination : uint8_t { replace, with_and, with_or, with_xor };
enum loading : uint8_t { keep, load = 2, load_inverse };
constexpr state_field compare{0, 0, 2};
constexpr state_field combine{0, 3, 2};
constexpr state_field result{0, 6, 2};
} // namespace predicate_command

namespace streamer_math {
enum opcode : uint16_t {
   load = 0x080,
   load_zero,
   add = 0x100,
   subtract,
   bit_and,
   bit_or,
   bit_xor,
   store = 0x180,
   /// Added to a load or a store.
   inverted = 0x400,
};
/// Lower numbers are the general registers.
enum place : uint8_t { source_a = 0x20, source_b, accumulator = 0x31, zero_flag, carry_flag };
constexpr state_field source{0, 0, 10};
constexpr state_field destination{0, 10, 10};
constexpr state_field operation{0, 20, 12};
} // namespace streamer_math

namespace pipeline_select {
constexpr uint32_t compute = 2;
constexpr state_field pipeline{0, 0, 2};
constexpr state_field gates_sampler_clock{0, 4, 1};
/// Which of the low bits are written.
constexpr state_field written{0, 8, 8};
} // namespace pipeline_select

namespace pipe_control {
constexpr unsigned words = 6;
constexpr unsigned address = 2;
constexpr unsigned data = 4;
enum written_value : uint8_t { nothing, immediate, depth_count, timestamp };
constexpr state_field flushes_data_port{0, 9, 1};
constexpr state_field flushes_depth{1, 0, 1};
constexpr state_field invalidates_state{1, 2, 1};
constexpr state_field invalidates_constants{1, 3, 1};
constexpr state_field flushes_data_cache{1, 5, 1};
constexpr state_field invalidates_textures{1, 10, 1};
constexpr state_field invalidates_instructions{1, 11, 1};
constexpr state_field flushes_render_targets{1, 12, 1};
constexpr state_field stalls_at_depth{1, 13, 1};
constexpr state_field writes{1, 14, 2};
constexpr state_field stalls_streamer{1, 20, 1};
} // namespace pipe_control

namespace state_base_address {
constexpr unsigned words = 22;
/// The first of the two words of each base.
enum base : uint8_t {
   general = 1,
   surface = 4,
   dynamic = 6,
   indirect = 8,
   instruction = 10,
   bindless_surface = 16,
   bindless_sampler = 19,
};
// In the first word of a base, and `is_changed` in each size too.
constexpr state_field is_changed{0, 0, 1};
constexpr state_field caching{0, 4, 7};
constexpr state_field stateless_caching{3, 16, 7};
/// In pages: general, dynamic, indirect and instruction.
constexpr state_field sizes[] = {{12, 12, 20}, {13, 12, 20}, {14, 12, 20}, {15, 12, 20}};
/// In surface states, less one.
constexpr state_field last_bindless_surface{18, 12, 20};
} // namespace state_base_address

namespace binding_table_pool {
constexpr state_field is_enabled{1, 11, 1};
} // namespace binding_table_pool

namespace front_end {
constexpr unsigned words = 9;
/// Of each thread: the logarithm of its kilobytes.
constexpr state_field scratch_size{1, 0, 4};
/// From the general state base.
constexpr state_field scratch_offset{1, 10, 22};
constexpr state_field urb_entries{3, 8, 8};
constexpr state_field last_thread{3, 16, 16};
/// In registers.
constexpr state_field constant_space{5, 0, 16};
constexpr state_field urb_entry_size{5, 16, 16};
} // namespace front_end

/// Of constants and of interface descriptors.
namespace media_load {
constexpr unsigned words = 4;
constexpr state_field bytes{2, 0, 17};
/// From the dynamic state base.
constexpr state_field offset{3};
} // namespace media_load

namespace interface_descriptor {
constexpr unsigned words = 8;
constexpr state_field kernel{0, 6, 26};
constexpr state_field has_alternate_floats{2, 16, 1};
constexpr state_field is_single_flow{2, 18, 1};
constexpr state_field keeps_denormals{2, 19, 1};
constexpr state_field forbids_preemption{2, 20, 1};
constexpr state_field samplers{3, 5, 27};
constexpr state_field binding_table{4, 5, 11};
constexpr state_field thread_constant_registers{5, 16, 16};
constexpr state_field threads{6, 0, 10};
/// 0 for none, and then 1 for a kilobyte, 2 for two, 3 for four.
constexpr state_field shared_size{6, 16, 5};
constexpr state_field has_barrier{6, 21, 1};
constexpr state_field rounding{6, 22, 2};
constexpr state_field common_constant_registers{7, 0, 8};
} // namespace interface_descriptor

namespace walker {
constexpr unsigned words = 15;
constexpr state_field is_predicated{0, 8, 1};
constexpr state_field is_indirect{0, 10, 1};
constexpr state_field descriptor{1, 0, 6};
constexpr state_field indirect_bytes{2, 0, 17};
constexpr state_field last_thread{4, 0, 6};
constexpr state_field last_row_and_slice{4, 8, 14};
/// The logarithm of an eighth of the channels.
constexpr state_field simd_size{4, 30, 2};
constexpr state_field first_group[] = {{5}, {8}, {11}};
constexpr state_field end_group[] = {{7}, {10}, {12}};
/// The channels of a workgroup's last thread.
constexpr state_field right_mask{13};
constexpr state_field bottom_mask{14};
} // namespace walker

/// Tiger Lake GT2.
namespace tiger_lake {
constexpr uint32_t subslices = 6;
constexpr uint32_t units_per_subslice = 16;
constexpr uint32_t threads_per_unit = 7;
/// Scratch memory is indexed as if each unit had eight threads.
constexpr uint32_t scratch_slots = subslices * units_per_subslice * 8;
constexpr uint32_t workgroup_threads = 64;
constexpr uint32_t shared_bytes = 64 * 1024;
/// The entry of the kernel's table of cache controls that writes back through all caches.
constexpr uint32_t write_back_caching = 2 << 1;
} // namespace tiger_lake

} // namespace tepui::intel
