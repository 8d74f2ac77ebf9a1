#include "compiler/spirv/grammar.h"

#include <algorithm>

namespace tepui {

namespace {

/// Entries in order of their values.
struct entry_range {
   uint32_t name_offset;
   uint16_t first;
   uint16_t count;
};

#include "spirv_grammar.inc"

const spirv_grammar_entry *find_in(const entry_range &range, uint32_t value)
{
   const spirv_grammar_entry *begin = entries + range.first;
   const spirv_grammar_entry *end = begin + range.count;
   const spirv_grammar_entry *found =
      std::partition_point(begin, end, [&](const auto &entry) { return entry.value < value; });
   return found != end && found->value == value ? found : nullptr;
}

} // namespace

std::string_view spirv_grammar_entry::name() const
{
   return names + name_offset;
}

std::span<const spirv_operand> spirv_grammar_entry::operands() const
{
   return {operand_lists + first_operand, operand_count};
}

const spirv_grammar_entry *find_spirv_instruction(uint32_t opcode)
{
   if (opcode >= std::size(core_instruction_places))
      return find_in(instructions, opcode);
   const spirv_grammar_entry &entry = entries[core_instruction_places[opcode]];
   return entry.value == opcode ? &entry : nullptr;
}

const spirv_grammar_entry *find_glsl_std_450_instruction(uint32_t number)
{
   return find_in(glsl_instructions, number);
}

const spirv_grammar_entry *find_spirv_enumerant(spirv_enumeration enumeration, uint32_t value)
{
   return find_in(enumerations[unsigned(enumeration)], value);
}

const spirv_grammar_entry *find_spirv_enumerant(std::string_view enumeration, uint32_t value)
{
   for (const entry_range &range : enumerations) {
      if (enumeration == names + range.name_offset)
         return find_in(range, value);
   }
   return nullptr;
}

} // namespace tepui
