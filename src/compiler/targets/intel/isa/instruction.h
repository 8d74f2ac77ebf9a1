#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// The instructions of Gen12 (Xe-LP). Enumerators have the values that the hardware gives them.
namespace tepui::intel {

constexpr unsigned register_bytes = 32;
constexpr unsigned general_registers = 128;
/// A message that ends a thread must come from this register or a later one.
constexpr unsigned first_final_register = 112;
constexpr unsigned instruction_bytes = 16;
constexpr unsigned scoreboard_tokens = 16;
constexpr unsigned longest_distance = 7;

enum class operation : uint8_t {
#define OPERATION(name, mnemonic, opcode, format, sources) name = (opcode),
#include "compiler/targets/intel/isa/operations.inc"
};

/// A `jump` has JIP, and a `double_jump` UIP too.
enum class instruction_format : uint8_t { bare, sync, basic, ternary, send, jump, double_jump };

struct operation_info {
   /// Empty if there is no such opcode.
   std::string_view mnemonic;
   instruction_format format = instruction_format::bare;
   uint8_t sources = 0;
};

const operation_info &info(operation op);

/// The last three are packed immediates, and take the codes of ub, b and an 8-bit float.
enum class data_type : uint8_t {
   ub = 0,
   uw = 1,
   ud = 2,
   uq = 3,
   b = 4,
   w = 5,
   d = 6,
   q = 7,
   hf = 9,
   f = 10,
   df = 11,
   uv = 16,
   v = 20,
   vf = 24,
};

/// Of one element, once it is unpacked.
constexpr unsigned bytes_of(data_type type)
{
   if (type >= data_type::uv)
      return type == data_type::vf ? 4 : 2;
   return 1U << (unsigned(type) & 3);
}
constexpr bool is_float(data_type type)
{
   return unsigned(type) & 8;
}
constexpr bool is_signed(data_type type)
{
   return unsigned(type) & 4;
}

enum class register_file : uint8_t { architecture, general, immediate };

/// The low four bits of the number choose among registers of one kind.
enum architecture_register : uint8_t {
   null_register = 0x00,
   address_register = 0x10,
   accumulator_register = 0x20,
   flag_register = 0x30,
   channel_enable_register = 0x40,
   state_register = 0x70,
   control_register = 0x80,
   notification_register = 0x90,
   instruction_pointer_register = 0xa0,
   thread_dependency_register = 0xb0,
   timestamp_register = 0xc0,
};

/// Channel c reads element `c / width * vertical + c % width * horizontal`.
struct region {
   uint8_t vertical = 0;
   uint8_t width = 1;
   uint8_t horizontal = 0;

   bool operator==(const region &) const = default;
   unsigned element(unsigned channel) const
   {
      return channel / width * vertical + channel % width * horizontal;
   }
};

/// As `vertical`: each row has an address subregister of its own.
constexpr uint8_t address_per_row = 255;

struct operand {
   register_file file = register_file::architecture;
   data_type type = data_type::ud;
   uint8_t number = null_register;
   /// Where it starts in the register, or if indirect, the index of its word in a0.
   uint8_t offset = 0;
   /// A destination's is <stride;1,0>. So is a ternary's third source, and its first two are
   /// given the width that the hardware infers.
   region elements;
   /// In a logical operation this inverts the bits.
   bool is_negated = false;
   bool is_absolute = false;
   bool is_indirect = false;
   /// An immediate, with 16 bits repeated in both halves; or signed bytes to add to an address.
   uint32_t bits = 0;

   bool operator==(const operand &) const = default;
   bool is_general() const { return file == register_file::general; }
   bool is_immediate() const { return file == register_file::immediate; }
   bool is(architecture_register kind) const
   {
      return file == register_file::architecture && (number & 0xf0) == kind;
   }
   bool is_null() const { return is(null_register); }
   /// In the register file.
   unsigned first_byte() const { return number * register_bytes + offset; }
};

enum class condition : uint8_t {
   none,
   equal,
   not_equal,
   greater,
   greater_equal,
   less,
   less_equal,
   overflow = 8,
   unordered,
};

enum class predication : uint8_t {
   none,
   normal,
   any_vertical,
   all_vertical,
   any2,
   all2,
   any4,
   all4,
   any8,
   all8,
   any16,
   all16,
   any32,
   all32,
};

enum class math_function : uint8_t {
   inverse = 1,
   log,
   exp,
   sqrt,
   inverse_sqrt,
   sin,
   cos,
   quotient_and_remainder = 11,
   quotient,
   remainder,
};

enum class sync_function : uint8_t { nop, all_reads = 2, all_writes, barrier = 14, host };

enum class shared_function : uint8_t {
   null,
   sampler = 2,
   gateway,
   sampler_cache,
   render_cache,
   urb,
   thread_spawner,
   constant_cache = 9,
   data_cache0,
   pixel_interpolator,
   data_cache1,
};

enum class token_use : uint8_t { none, set, wait_source, wait_destination };

/// Software scoreboarding. With a distance, an unordered instruction can only set a token, and an
/// ordered one can only wait for a destination.
struct dependency {
   /// Waits for the ordered instruction this many ordered instructions back; 0 for none.
   uint8_t distance = 0;
   token_use use = token_use::none;
   uint8_t token = 0;

   bool operator==(const dependency &) const = default;
};

struct instruction {
   operation op = operation::illegal;
   /// Channels, from `first_channel` of the execution mask and of the flag.
   uint8_t width = 1;
   uint8_t first_channel = 0;
   bool ignores_mask = false;
   predication predicate = predication::none;
   bool inverts_predicate = false;
   /// f0.0, f0.1, f1.0 or f1.1, for both the predicate and the condition.
   uint8_t flag = 0;
   condition test = condition::none;
   /// A math_function, sync_function or shared_function.
   uint8_t function = 0;
   bool saturates = false;
   bool writes_accumulator = false;
   /// In a backward `goto`, this makes the channels that pass the predicate jump.
   bool has_branch_control = false;
   bool is_atomic = false;
   dependency wait;

   operand destination;
   /// Those of a send are its two payloads.
   std::array<operand, 3> sources;

   /// In bytes from this instruction.
   int32_t jip = 0;
   int32_t uip = 0;

   uint32_t descriptor = 0;
   /// Bits 6 and up.
   uint32_t extended_descriptor = 0;
   /// The descriptor is in a0.0.
   bool has_indirect_descriptor = false;
   /// The extended descriptor is in this 32-bit word of a0. `extended_descriptor` is then not
   /// encoded.
   std::optional<uint8_t> extended_descriptor_word;
   bool ends_thread = false;
   /// Keeps the message of a fused pair of threads apart.
   bool is_serialized = false;

   bool operator==(const instruction &) const = default;
   instruction_format format() const { return info(op).format; }
   bool is_send() const { return format() == instruction_format::send; }
   bool is_jump() const { return format() >= instruction_format::jump; }
   /// It completes out of order, so a token tracks it and distances do not count it.
   bool is_unordered() const { return is_send() || op == operation::math; }
   unsigned source_count() const
   {
      const bool is_unary = op == operation::math && function <= uint8_t(math_function::cos);
      return is_unary ? 1 : info(op).sources;
   }
};

using encoded_instruction = std::array<uint64_t, 2>;

/// A compacted instruction has 8 bytes, and must be expanded before it is decoded.
constexpr bool is_compacted(uint64_t first_half)
{
   return first_half >> 29 & 1;
}

encoded_instruction encode(const instruction &in);
/// Nothing if the opcode is unknown, or the instruction is compacted or has a 64-bit immediate.
std::optional<instruction> decode(const encoded_instruction &bits);

/// In the syntax of Intel's assembler. A jump names `L` and its target's address.
std::string print(const instruction &in, uint32_t address = 0);

} // namespace tepui::intel
