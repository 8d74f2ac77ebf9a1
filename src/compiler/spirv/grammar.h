#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace tepui {

/// SPIR-V's grammar, as generate_grammar.py takes it from SPIRV-Headers.

enum class spirv_operand_kind : uint8_t {
   result_type,
   result,
   id,
   integer,
   string,
   /// As wide as the instruction's result type.
   typed_number,
   /// In OpExtInst, and in OpSpecConstantOp.
   extended_opcode,
   specialization_opcode,
   /// Each enumerant, or each set bit from the lowest, is followed by its own operands.
   value_enumeration,
   bit_enumeration,
   /// The number is as wide as OpSwitch's selector.
   number_and_id,
   id_and_integer,
   id_and_id,
};

enum class spirv_quantifier : uint8_t { one, optional, any };

/// An enumeration of the grammar, by its place there.
enum class spirv_enumeration : uint8_t {};

struct spirv_operand {
   spirv_operand_kind kind;
   spirv_quantifier quantifier;
   spirv_enumeration enumeration;
};

/// An instruction or an enumerant. It holds offsets, not pointers, so loading relocates nothing.
struct spirv_grammar_entry {
   uint32_t value;
   uint32_t name_offset;
   uint16_t first_operand;
   uint8_t operand_count;
   /// The operands that are not optional: a lower bound on their words.
   uint8_t required_operands;
   bool has_result_type;
   bool has_result;

   /// An instruction's starts with "Op". Of several names for one value, the most standard.
   std::string_view name() const;
   /// With the result type and the result; an enumerant's parameters.
   std::span<const spirv_operand> operands() const;
};

/// These give null for what the grammar lacks. Look a bit enumeration up one bit at a time.
const spirv_grammar_entry *find_spirv_instruction(uint32_t opcode);
const spirv_grammar_entry *find_glsl_std_450_instruction(uint32_t number);
const spirv_grammar_entry *find_spirv_enumerant(spirv_enumeration enumeration, uint32_t value);
/// With the enumeration named as in the specification: "Decoration", "BuiltIn".
const spirv_grammar_entry *find_spirv_enumerant(std::string_view enumeration, uint32_t value);

} // namespace tepui
