#pragma once

#include "util/named_enum.h"

namespace tepui {

enum class opcode : uint8_t {
#define OP(name, ...) name,
#include "compiler/ir/opcodes.inc"
};

constexpr unsigned opcode_count = unsigned(opcode::unreachable) + 1;

/// The type of a result or operand. T is a scalar or vector type, the same wherever it stands.
enum class type_rule : uint8_t {
   absent,
   T,
   S,     ///< the scalar of T
   B,     ///< booleans in the shape of T
   I,     ///< int32 in the shape of T
   N,     ///< any integers in the shape of T
   n,     ///< any scalar integer
   b,     ///< bool
   u,     ///< uint32
   vec2,  ///< of float32
   vec4,  ///< of float32
   uvec4, ///< of uint32
   nothing,
   own,  ///< by a rule of this opcode alone
   many, ///< any number of operands, by a rule of this opcode alone
};

/// What T may be.
namespace domain {
constexpr uint8_t booleans = 1;
constexpr uint8_t signed_integers = 2;
constexpr uint8_t unsigned_integers = 4;
constexpr uint8_t floats = 8;
constexpr uint8_t references = 16;
constexpr uint8_t integers = signed_integers | unsigned_integers;
constexpr uint8_t signed_numbers = signed_integers | floats;
constexpr uint8_t numbers = integers | floats;
constexpr uint8_t anything = numbers | booleans | references;
} // namespace domain

namespace property {
constexpr uint16_t pure = 0;
/// Each component of the result depends on the same component of each vector operand alone.
constexpr uint16_t per_component = 1 << 0;
/// In its first two operands.
constexpr uint16_t commutative = 1 << 1;
/// For floats only up to rounding, so never where precise.
constexpr uint16_t associative = 1 << 2;
/// May be part of a path.
constexpr uint16_t path_step = 1 << 3;
/// The first operand is a path that names a place: never replace it by the value there.
constexpr uint16_t takes_path = 1 << 4;
/// Stands only as the operation of an ir_effect. Alone: it reads state, and may go if unused.
constexpr uint16_t statement = 1 << 5;
/// Depends on which other invocations execute it, so it stays in its control flow.
constexpr uint16_t convergent = 1 << 6 | statement;
/// Stays even if its result is unused.
constexpr uint16_t side_effect = 1 << 7 | statement;
/// Ends the invocation.
constexpr uint16_t terminates = 1 << 8 | side_effect;
} // namespace property

/// Which member of ir_payload an opcode uses.
enum class payload_kind : uint8_t {
   none,
   values,
   variable,
   function,
   text,
   number,
   swizzle,
   roles,
   order,
   reduction,
   access,
   words,
};

struct opcode_info {
   std::string_view name;
   /// The result, then the operands.
   type_rule types[5];
   uint8_t domain;
   uint16_t properties;
   payload_kind payload;

   constexpr bool has(uint16_t wanted) const { return (properties & wanted) == wanted; }
   constexpr bool is_variadic() const { return types[1] == type_rule::many; }
   /// Unless it is variadic.
   constexpr unsigned operand_count() const
   {
      unsigned count = 0;
      while (count < 4 && types[count + 1] != type_rule::absent)
         count++;
      return count;
   }
};

extern const opcode_info opcode_table[opcode_count];

inline const opcode_info &info(opcode op)
{
   return opcode_table[unsigned(op)];
}

std::optional<opcode> find_opcode(std::string_view name);

} // namespace tepui
