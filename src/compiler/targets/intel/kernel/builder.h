#pragma once

#include "compiler/targets/intel/kernel/kernel.h"
#include "compiler/targets/intel/kernel/message_form.h"
#include "util/hash_map.h"

namespace tepui::intel {

/// An operand that may be in a virtual register. As it is made, it is undefined.
struct value : operand {
   mir::register_id id = mir::no_register;
   uint16_t byte = 0;

   static value immediate(uint32_t bits, data_type type = data_type::ud);

   bool operator==(const value &) const = default;
   /// All channels read the same.
   bool is_uniform() const { return is_immediate() || elements == region(); }
   bool has_modifiers() const { return is_negated || is_absolute; }
   value as(data_type other) const;
   value negated() const;
   value absolute() const;
   value advanced(unsigned bytes) const;
   value with(region other) const;
   value from_channel(unsigned channel) const;
   /// A part of each 32-bit channel.
   value part(data_type narrow, unsigned index = 0) const;
};

struct channels {
   uint8_t width;
   uint8_t first = 0;
   bool ignores_mask = false;
};

constexpr channels one_channel{1, 0, true};
constexpr channels whole_register{8, 0, true};

/// A condition, as the instruction that puts it in the flag. Booleans in registers are 0 or ~0.
struct flag_test {
   operation op = operation::cmp;
   condition test = condition::not_equal;
   value left;
   value right = value::immediate(0);
   bool is_inverted = false;
};

struct message_operands {
   std::optional<flag_test> predicate;
   /// Uniform: more bits of the descriptor, and a bindless surface unless it is an immediate.
   value descriptor = value::immediate(0);
   value handle = value::immediate(0);
   std::array<value, 2> header;
   std::vector<value> payload;
   bool has_effect = false;
   /// Nothing reads the results after these.
   unsigned used_results = 0;
};

struct scan_form {
   operation op;
   /// For `sel`.
   condition test;
   value identity;
   /// The channels that are combined together, a power of two.
   uint8_t cluster;
};

/// Builds a kernel from instructions that the hardware can run. A result is uniform, and computed
/// in one channel, wherever all operands are.
class kernel_builder {
public:
   explicit kernel_builder(kernel &built);

   void enter(uint32_t block, bool has_loop);
   channels all_channels() const { return {built.simd_width}; }

   // builder.cpp
   value new_value(bool is_uniform, data_type type = data_type::ud);
   value new_registers(unsigned count);
   /// Registers of the thread's payload.
   value argument(unsigned first, unsigned count = 1);
   mir::reference reference_to(const value &place, unsigned width) const;
   instruction &emit(channels where, operation op, const value &result,
                     const std::array<value, 3> &sources = {});
   void move(channels where, const value &result, const value &source);
   value in_register(const value &source);
   value without_modifiers(const value &source);
   /// With a word for each channel, and no modifiers.
   value in_channels(const value &source);
   /// A uniform value in a register of its own, as a copy needs it.
   value in_own_unit(const value &source);
   value compute(operation op, data_type type, std::array<value, 3> sources);
   value compare(flag_test test);
   value select(const flag_test &test, value if_true, value if_false);
   void jump(uint32_t block, const std::optional<flag_test> &test);

   // sequences.cpp
   value math(math_function function, const value &first, const value &second = {});
   value extreme(condition test, const value &left, const value &right);
   /// With `may_overwrite`, nothing else reads the source.
   value saturate(const value &source, bool may_overwrite);
   /// With `is_narrow`, the right operand is less than 65536.
   value multiply(const value &left, const value &right, bool is_narrow);
   value multiply_high(const value &left, const value &right);
   value to_half(const value &source);
   value from_half(const value &source);
   value derivative(const value &source, bool is_vertical, bool is_fine);
   /// From a byte of the thread's payload on. With no bytes for each channel, it is a uniform word.
   value payload(unsigned byte, unsigned channel_bytes);
   value weight(unsigned first_register, unsigned axis);
   value pixel(unsigned axis);
   value clock(unsigned word);
   value channel_index();
   value ballot(const flag_test &test);
   value shuffle(const value &source, const value &channel);
   value reduce(const scan_form &form, const value &source);
   value scan(const scan_form &form, const value &source, bool is_exclusive);
   /// That of the first active channel.
   value uniform(const value &source);
   void barrier();

   // messages.cpp
   /// Returns where the first result is. The others follow it.
   value send(message_form form, message_operands operands);

   source_location location;

private:
   mir::instruction &last() { return built.code.blocks[current].instructions.back(); }
   void add(mir::instruction_kind kind, mir::reference result, mir::reference source = {});
   /// Whatever reads the flag must be the very next, and call use_flag.
   void set_flag(flag_test test, channels where, const value &result = {});
   void use_flag(instruction &user, const flag_test &test);

   /// In bytes, from a value's first channel.
   value channel_offset(const value &channel);
   value read_at(const value &source, const value &offset);
   value scan_all_channels(const scan_form &form, const value &source);

   value build_header(const message_form &form, const message_operands &operands);
   struct message_payload {
      value start;
      unsigned registers = 0;
   };
   message_payload pack(const message_form &form, std::span<const value> all, size_t first,
                        size_t end, channels where);
   value separate_weights(const value &reply);
   void send_once(const message_form &form, const message_operands &operands, const value &header,
                  channels where, const value &response);

   kernel &built;
   uint32_t current = 0;
   std::array<mir::register_id, general_registers> arguments;
   /// By their bits: those of the first block, which serve all, and those of this one.
   std::array<hash_map<uint32_t, value>, 2> constants;
   bool is_in_loop = false;
   /// The offset of this block's first active channel, once it is known.
   value first_active;
   struct recipe {
      operation op;
      data_type type;
      std::array<value, 3> sources;
   };
   /// By register: how this block's uniform sums and the like were computed.
   hash_map<mir::register_id, recipe> recipes;
   struct known_header {
      header_source source;
      std::array<uint8_t, 2> places;
      std::array<value, 2> words;
      value header;
   };
   /// The last few of this block.
   std::vector<known_header> headers;
   /// By register: the index of the form that last wrote it.
   std::vector<uint32_t> writers;
};

} // namespace tepui::intel
