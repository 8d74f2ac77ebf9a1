#pragma once

#include "compiler/ir/opcodes.h"

#include <string_view>

namespace tepui {

/// One side of a rule of algebra_rules.inc, parsed while Tepui is compiled: a mistake in the table
/// fails the build, and nothing is done at start-up.
class algebra_pattern {
public:
   static constexpr unsigned capture_count = 6;

   enum class kind : uint8_t { operation, any_value, any_constant, number, all_ones };

   /// Terms are in prefix order.
   struct term {
      kind what = kind::operation;
      opcode op = opcode::constant;
      /// Which letter it is.
      uint8_t capture = 0;
      /// With its operands, so that the next operand of its parent is this many terms on.
      uint8_t size = 1;
      float number = 0;
   };

   consteval algebra_pattern(const char *text)
   {
      std::string_view rest = text;
      parse(rest);
      expect(rest.empty());
   }

   constexpr const term &root() const { return terms[0]; }
   /// How often a letter stands in the pattern.
   constexpr unsigned mentions(unsigned capture) const { return counts[capture]; }

private:
   static constexpr const char *opcode_names[] = {
#define OP(name, ...) #name,
#include "compiler/ir/opcodes.inc"
   };

   static consteval void expect(bool condition)
   {
      if (!condition)
         throw "malformed pattern";
   }

   static consteval opcode opcode_named(std::string_view word)
   {
      // Comparing the first letters alone keeps this within a compiler's limit on steps.
      const char first = word[0];
      unsigned index = 0;
      while (opcode_names[index][0] != first || opcode_names[index] != word)
         index++;
      return opcode(index);
   }

   static consteval float number_spelled(std::string_view word)
   {
      if (word[0] == '-')
         return -number_spelled(word.substr(1));
      float digits = 0;
      float scale = 0;
      for (const char letter : word) {
         expect(letter == '.' || (letter >= '0' && letter <= '9'));
         scale = letter == '.' ? 1 : scale * 10;
         digits = letter == '.' ? digits : digits * 10 + float(letter - '0');
      }
      return scale > 0 ? digits / scale : digits;
   }

   consteval void parse(std::string_view &rest)
   {
      const std::string_view word = rest.substr(0, rest.find_first_of("(,)"));
      rest.remove_prefix(word.size());
      const uint8_t first = count++;
      term &made = terms[first];

      const size_t letter = word.size() == 1 ? std::string_view("abcdkl").find(word) : word.npos;
      if (rest.starts_with('(')) {
         made.op = opcode_named(word);
         do {
            rest.remove_prefix(rest.starts_with(", ") ? 2 : 1);
            parse(rest);
         } while (rest.starts_with(','));
         expect(rest.starts_with(')'));
         rest.remove_prefix(1);
         made.size = count - first;
      } else if (letter != word.npos) {
         made = {.what = word[0] >= 'k' ? kind::any_constant : kind::any_value,
                 .capture = uint8_t(letter)};
         counts[letter]++;
      } else if (word == "ones") {
         made.what = kind::all_ones;
      } else {
         made = {.what = kind::number, .number = number_spelled(word)};
      }
   }

   term terms[8] = {};
   uint8_t counts[capture_count] = {};
   uint8_t count = 0;
};

} // namespace tepui
