#pragma once

#include "compiler/spirv/grammar.h"

#include <spirv/unified1/spirv.hpp>

#include <cstring>

namespace tepui {

constexpr size_t spirv_header_words = 5;

/// One instruction of a module that is known to be well formed, such as the writer's.
class spirv_instruction {
public:
   explicit spirv_instruction(const uint32_t *first) : words(first, *first >> spv::WordCountShift)
   {
   }

   spv::Op op() const { return spv::Op(words[0] & spv::OpCodeMask); }
   const spirv_grammar_entry &grammar() const { return *find_spirv_instruction(op()); }
   /// These two give 0 if there is none.
   uint32_t result_type() const { return grammar().has_result_type ? words[1] : 0; }
   uint32_t result() const
   {
      const spirv_grammar_entry &entry = grammar();
      return entry.has_result ? words[1 + entry.has_result_type] : 0;
   }

   /// Calls `visit(spirv_operand, std::span<const uint32_t>)` on each operand. A pair is given as
   /// its halves; the numbers of an OpSwitch, as typed numbers of `selector_words` words.
   template <typename Visit>
   void for_each_operand(Visit &&visit, unsigned selector_words = 1) const
   {
      std::span<const uint32_t> rest = words.subspan(1);
      visit_operands(grammar().operands(), rest, visit, selector_words);
   }

   std::span<const uint32_t> words;

private:
   template <typename Visit>
   static void visit_operands(std::span<const spirv_operand> operands,
                              std::span<const uint32_t> &rest, Visit &visit,
                              unsigned selector_words)
   {
      for (const spirv_operand &operand : operands) {
         while (!rest.empty()) {
            visit_operand(operand, rest, visit, selector_words);
            if (operand.quantifier != spirv_quantifier::any)
               break;
         }
      }
   }

   template <typename Visit>
   static void visit_operand(spirv_operand operand, std::span<const uint32_t> &rest, Visit &visit,
                             unsigned selector_words)
   {
      using enum spirv_operand_kind;
      const uint32_t first = rest[0];
      const auto take = [&](spirv_operand_kind kind, size_t count) {
         visit(spirv_operand{kind, operand.quantifier, operand.enumeration}, rest.first(count));
         rest = rest.subspan(count);
      };
      const auto take_parameters = [&](uint32_t value) {
         visit_operands(find_spirv_enumerant(operand.enumeration, value)->operands(), rest, visit,
                        1);
      };
      switch (operand.kind) {
      case string:
         take(string, std::strlen(reinterpret_cast<const char *>(rest.data())) / 4 + 1);
         break;
      case typed_number: take(typed_number, rest.size()); break;
      case number_and_id:
         take(typed_number, selector_words);
         take(id, 1);
         break;
      case id_and_integer:
      case id_and_id:
         take(id, 1);
         take(operand.kind == id_and_id ? id : integer, 1);
         break;
      case specialization_opcode:
         take(operand.kind, 1);
         visit_operands(find_spirv_instruction(first)->operands().subspan(2), rest, visit, 1);
         break;
      case value_enumeration:
         take(operand.kind, 1);
         take_parameters(first);
         break;
      case bit_enumeration:
         take(operand.kind, 1);
         for (uint32_t bits = first; bits != 0; bits &= bits - 1)
            take_parameters(bits & -bits);
         break;
      default: take(operand.kind, 1); break;
      }
   }
};

/// Calls `visit(spirv_instruction)` on each in a sequence.
template <typename Visit>
void for_each_spirv_instruction(std::span<const uint32_t> words, Visit &&visit)
{
   for (size_t at = 0; at < words.size();) {
      const spirv_instruction instruction(&words[at]);
      at += instruction.words.size();
      visit(instruction);
   }
}

} // namespace tepui
