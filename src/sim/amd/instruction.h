#pragma once

#include "compiler/targets/amd/registers.h"

#include <array>
#include <functional>
#include <span>
#include <string>

/// The simulated Navi 21.
namespace tepui::sim::navi {

using namespace tepui::amd;

class wave;

enum class encoding : uint8_t {
   sop1,
   sop2,
   sopk,
   sopc,
   sopp,
   smem,
   vop1,
   vop2,
   vopc,
   vop3,
   vop3p,
   vintrp,
   ds,
   flat,
   mubuf,
   mtbuf,
   mimg,
   exp,
};

/// LLVM's disassembler gives the mnemonic and the length. Operands are taken from the bits.
struct encoded_instruction {
   /// Without "_e32", "_e64", "_sdwa" or "_dpp".
   std::string_view name;
   encoding form;
   std::span<const uint32_t> words;

   uint32_t operator[](descriptor_field field) const { return field.of(words.data()); }
   uint32_t literal() const { return words.back(); }
};

/// Does an instruction to a wave whose program counter is already past it.
using executor = std::function<void(wave &)>;

// Each unit gives an empty executor for what it does not know.

executor decode_scalar(const encoded_instruction &encoded);
executor decode_control(const encoded_instruction &encoded);
executor decode_scalar_memory(const encoded_instruction &encoded);
executor decode_vector(const encoded_instruction &encoded);
executor decode_cross_lane(const encoded_instruction &encoded);
executor decode_shared_memory(const encoded_instruction &encoded);
executor decode_buffer(const encoded_instruction &encoded);
executor decode_flat(const encoded_instruction &encoded);
executor decode_image(const encoded_instruction &encoded);
executor decode_interpolation(const encoded_instruction &encoded);
executor decode_export(const encoded_instruction &encoded);

/// The numbers by which an instruction names its operands.
namespace operand {
constexpr uint32_t vcc = 106, first_trap_register = 108, m0 = 124, null = 125, exec = 126;
constexpr uint32_t zero = 128, last_positive = 192, last_negative = 208;
constexpr uint32_t dpp8 = 233, dpp8_fetching_inactive = 234;
constexpr uint32_t first_float = 240, last_float = 248;
constexpr uint32_t sdwa = 249, dpp16 = 250, vccz = 251, execz = 252, scc = 253, literal = 255;
constexpr uint32_t first_vector = 256;
} // namespace operand

constexpr int64_t sign_extend(uint64_t value, unsigned bits)
{
   return int64_t(value << (64 - bits)) >> (64 - bits);
}

constexpr uint64_t low_bits(unsigned count)
{
   return count >= 64 ? ~uint64_t(0) : (uint64_t(1) << count) - 1;
}

/// Takes the prefix off the name, if it is there.
inline bool take(std::string_view &name, std::string_view prefix)
{
   const bool is_there = name.starts_with(prefix);
   name.remove_prefix(is_there ? prefix.size() : 0);
   return is_there;
}

inline bool take_suffix(std::string_view &name, std::string_view suffix)
{
   const bool is_there = name.ends_with(suffix);
   name.remove_suffix(is_there ? suffix.size() : 0);
   return is_there;
}

} // namespace tepui::sim::navi
