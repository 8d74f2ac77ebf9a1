#pragma once

#include "compiler/targets/intel/isa/instruction.h"
#include "compiler/targets/intel/isa/messages.h"

namespace tepui::intel {

enum class header_source : uint8_t { none, zeros, thread_header };

/// What a message can do about results at its end that nothing reads.
enum class spare_results : uint8_t { returned, masked, atomic };

/// How the operands of a message are packed, and all that its descriptors hold but their lengths.
struct message_form {
   shared_function unit = shared_function::null;
   uint32_t descriptor = 0;
   uint32_t extended_descriptor = 0;
   /// What the descriptor has too: for SIMD16, for the low eight channels and for the high eight.
   std::array<uint32_t, 3> width_bits{};
   bool is_simd8_only = false;
   /// It is sent once for the thread, whatever channels are on. Its results count registers.
   bool is_uniform = false;

   header_source header = header_source::none;
   /// Where the header operands go; 0 for none.
   std::array<uint8_t, 2> header_words{};
   /// How many operands are in the first payload, unless the header is.
   uint8_t leading_operands = 1;
   /// The first two operands are the halves of a 64-bit address.
   bool has_wide_address = false;
   /// For the first and the last operand: the bytes of a channel, if fewer than four.
   uint8_t first_operand_bytes = 0;
   uint8_t last_operand_bytes = 0;

   uint8_t results = 0;
   spare_results spare = spare_results::returned;
   /// It reads four words that nothing writes. At a uniform offset, a block read can stand for it.
   bool may_be_block = false;
   /// It waits for earlier threads on the same pixels.
   bool is_in_pixel_order = false;
   bool ends_thread = false;

   bool operator==(const message_form &) const = default;
};

/// Reads whole registers of a buffer, at the offset in its first header operand.
constexpr message_form block_read_form(data_cache0_message type, uint8_t bytes)
{
   const unsigned size_code = bytes < register_bytes ? 0 : 1 + bytes / register_bytes;
   return {.unit = shared_function::constant_cache,
           .descriptor = data_port::type(type) | data_port::block_size(size_code),
           .is_uniform = true,
           .header = header_source::zeros,
           .header_words = {2},
           .results = uint8_t((bytes + register_bytes - 1) / register_bytes)};
}

} // namespace tepui::intel
