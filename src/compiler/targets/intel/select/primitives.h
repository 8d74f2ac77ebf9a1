#pragma once

#include "compiler/llvm/builder.h"

/// What Xe has and LLVM does not. The stages call these as functions, on 32-bit values and
/// booleans, and instruction selection knows them by name.
namespace tepui::intel {

enum class primitive : uint8_t {
   /// (register, byte from there, bytes for each channel or 0 for a uniform word)
   payload,
   /// (register, axis): a barycentric coordinate.
   weight,
   /// (axis): the whole number of a fragment's column or row.
   pixel,
   channel_index,
   /// (condition)
   ballot,
   /// (word, channel)
   shuffle,
   /// (word or float, identity, scan_step, scan_kind, cluster size)
   scan,
   /// (word): that of the first active channel.
   first,
   /// (float, derivative_kind)
   derivative,
   fract,
   /// (float, math_function)
   math,
   /// (word, word, is_signed)
   multiply_high,
   /// Between a float and the bits of a half.
   to_half,
   from_half,
   /// (index): a word of the timestamp.
   clock,
   barrier,
   /// The operands of message_argument, and then the payload.
   message,
   /// (the reply to a uniform message, index)
   reply_word,
};

constexpr const char *primitive_names[] = {
   "xe.payload", "xe.weight",        "xe.pixel",     "xe.channel_index", "xe.ballot",
   "xe.shuffle", "xe.scan",          "xe.first",     "xe.derivative",    "xe.fract",
   "xe.math",    "xe.multiply_high", "xe.to_half",   "xe.from_half",     "xe.clock",
   "xe.barrier", "xe.message",       "xe.reply_word"};
static_assert(std::size(primitive_names) == size_t(primitive::reply_word) + 1);

enum message_argument : unsigned {
   /// An index into the shader's message forms.
   form_argument,
   predicate_argument,
   descriptor_argument,
   handle_argument,
   header_arguments,
   payload_arguments = header_arguments + 2,
};

enum class derivative_kind : uint8_t { coarse_x, coarse_y, fine_x, fine_y };

enum class scan_step : uint8_t {
   add,
   multiply,
   min,
   max,
   signed_min,
   signed_max,
   bit_and,
   bit_or,
   bit_xor
};
/// In the order of the opcodes.
enum class scan_kind : uint8_t { reduce, inclusive, exclusive };

enum class purity : uint8_t {
   pure,
   /// It depends on which channels are active, or on their values.
   convergent,
   reads_memory,
   has_effect,
};

/// Tells LLVM what it may do with the call that a result comes from.
void set_purity(llvm_value result, purity kind);

} // namespace tepui::intel
