#pragma once

#include <cstdint>

/// The descriptors of Gen12's `send` messages.
namespace tepui::intel {

struct descriptor_field {
   uint8_t low;
   uint8_t count;

   constexpr uint32_t mask() const { return (1U << count) - 1; }
   /// The value, moved into place.
   template <class T>
   constexpr uint32_t operator()(T value) const
   {
      return (uint32_t(value) & mask()) << low;
   }
   constexpr uint32_t of(uint32_t descriptor) const { return descriptor >> low & mask(); }
};

/// Lengths are in registers.
namespace message {
constexpr descriptor_field surface{0, 8};
constexpr descriptor_field has_header{19, 1};
constexpr descriptor_field response_length{20, 5};
constexpr descriptor_field length{25, 4};
} // namespace message

namespace extended_message {
constexpr descriptor_field function{0, 4};
constexpr descriptor_field ends_thread{5, 1};
/// Of the second payload.
constexpr descriptor_field length{6, 5};
/// In units of 64 bytes from the bindless surface state base.
constexpr descriptor_field bindless_surface{12, 20};
constexpr descriptor_field render_target{12, 3};
constexpr descriptor_field has_source0_alpha{15, 1};
constexpr descriptor_field is_null_render_target{20, 1};
} // namespace extended_message

/// Binding table indices that name no entry.
enum special_surface : uint8_t {
   bindless_surface = 252,
   stateless_surface = 253,
   shared_memory_surface = 254,
   coherent_stateless_surface = 255,
};

enum class sampler_message : uint8_t {
   sample,
   sample_bias,
   sample_lod,
   sample_compare,
   sample_gradients,
   sample_bias_compare,
   sample_lod_compare,
   load,
   gather,
   query_lod,
   query_size,
   query_samples,
   gather_compare = 16,
   gather_offset,
   gather_offset_compare,
   sample_gradients_compare = 20,
   sample_level0 = 24,
   sample_level0_compare,
   load_level0,
   load_multisample_wide = 28,
   load_sample_map,
   load_multisample,
};

namespace sampler_descriptor {
constexpr descriptor_field sampler{8, 4};
constexpr descriptor_field type{12, 5};
/// 1 for SIMD8, 2 for SIMD16.
constexpr descriptor_field simd_mode{17, 2};
constexpr descriptor_field returns_halves{30, 1};
} // namespace sampler_descriptor

/// Word 2 of a sampler message's header. Word 3 is the offset of the sampler states.
namespace sampler_header {
constexpr descriptor_field offsets[] = {{8, 4}, {4, 4}, {0, 4}};
constexpr descriptor_field disabled_channels{12, 4};
constexpr descriptor_field gather_channel{16, 2};
} // namespace sampler_header

/// The constant cache takes the block reads too.
enum class data_cache0_message : uint8_t {
   block_read,
   unaligned_block_read,
   dword_read = 3,
   byte_read,
   fence = 7,
   block_write,
   dword_write = 11,
   byte_write,
};

enum class data_cache1_message : uint8_t {
   untyped_read = 1,
   untyped_atomic,
   typed_read = 5,
   typed_atomic,
   untyped_write = 9,
   typed_write = 13,
   a64_scattered_read = 16,
   a64_untyped_read,
   a64_atomic,
   a64_block_read = 20,
   a64_block_write,
   a64_untyped_write = 25,
   a64_scattered_write,
   untyped_float_atomic,
   a64_float_atomic = 29,
};

enum class integer_atomic : uint8_t {
   bit_and = 1,
   bit_or,
   bit_xor,
   exchange,
   increment,
   decrement,
   add,
   subtract,
   reverse_subtract,
   signed_max,
   signed_min,
   unsigned_max,
   unsigned_min,
   compare_exchange,
   predecrement,
};

enum class float_atomic : uint8_t { max = 1, min, compare_exchange };

namespace data_port {
constexpr descriptor_field type{14, 5};

constexpr descriptor_field disabled_channels{8, 4};
/// Untyped reads and writes: 1 for SIMD16, 2 for SIMD8.
constexpr descriptor_field simd_mode{12, 2};
/// Typed reads and writes: 1 for the low eight channels, 2 for the high.
constexpr descriptor_field slot_group{12, 2};

constexpr descriptor_field atomic{8, 4};
constexpr descriptor_field atomic_is_simd8{12, 1};
constexpr descriptor_field typed_atomic_is_high{12, 1};
constexpr descriptor_field a64_atomic_is_wide{12, 1};
constexpr descriptor_field atomic_returns{13, 1};

constexpr descriptor_field scattered_is_simd16{8, 1};
/// Always set for the dword messages.
constexpr descriptor_field dwords_are_scattered{9, 1};
constexpr descriptor_field a64_scattered_is_simd16{12, 1};
/// The logarithm of the bytes.
constexpr descriptor_field scattered_size{10, 2};

/// 0 for 16 bytes, and 2, 3 and 4 for one, two and four registers.
constexpr descriptor_field block_size{8, 3};
constexpr descriptor_field a64_block_is_unaligned{11, 2};

constexpr descriptor_field fence_commits{13, 1};
} // namespace data_port

/// Whole registers in a thread's scratch memory, through data cache 0, with r0 as the header.
namespace scratch_block {
/// In registers.
constexpr descriptor_field offset{0, 12};
/// The logarithm of the registers.
constexpr descriptor_field size{12, 2};
constexpr descriptor_field writes{17, 1};
constexpr descriptor_field is_scratch{18, 1};
} // namespace scratch_block

enum class render_target_layout : uint8_t {
   simd16,
   simd16_replicated,
   dual_source_low,
   dual_source_high,
   simd8,
};

namespace render_target {
constexpr uint32_t write = 12;
constexpr descriptor_field layout{8, 3};
constexpr descriptor_field slot_group{11, 1};
constexpr descriptor_field is_last{12, 1};
constexpr descriptor_field type{14, 4};
} // namespace render_target

namespace urb {
constexpr uint32_t simd8_write = 7;
constexpr uint32_t simd8_read = 8;
constexpr descriptor_field type{0, 4};
/// In slots of 16 bytes.
constexpr descriptor_field offset{4, 11};
constexpr descriptor_field has_channel_mask{15, 1};
constexpr descriptor_field has_slot_offsets{17, 1};
} // namespace urb

enum class interpolator_message : uint8_t { shared_offset, sample, centroid, slot_offsets };

namespace interpolator {
constexpr descriptor_field sample{4, 4};
constexpr descriptor_field type{12, 2};
constexpr descriptor_field is_linear{14, 1};
constexpr descriptor_field is_simd16{16, 1};
} // namespace interpolator

namespace gateway {
constexpr uint32_t barrier = 4;
constexpr descriptor_field type{0, 3};
/// The bits of r0.2 that word 2 of a barrier message repeats.
constexpr uint32_t barrier_id_mask = 0x7f000000;
} // namespace gateway

} // namespace tepui::intel
