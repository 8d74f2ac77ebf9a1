#pragma once

#include "compiler/glsl/preprocessor/expander.h"

#include <optional>

namespace tepui::glsl {

/// Reads the rest of a directive with macros expanded, and evaluates its integer expressions by
/// the rules of the C++ preprocessor.
class directive_reader {
public:
   directive_reader(directive_line line, macro_expander &expander, macro_table &macros,
                    const language &dialect);

   const token &peek() const { return current; }
   token take();

   /// Nothing after an error.
   std::optional<int64_t> evaluate();

   /// Must be called last. False if there was an error, such as a token left over.
   bool finish(std::string_view directive);

   /// C++ computes in its widest types, and an unsigned operand makes the other unsigned.
   struct pp_integer {
      uint64_t bits = 0;
      bool is_unsigned = false;
   };

private:
   pp_integer read_binary(int lowest_precedence, bool is_evaluated);
   pp_integer read_unary(bool is_evaluated);
   pp_integer read_operand(bool is_evaluated);
   pp_integer read_defined();
   pp_integer fail(source_location at, const std::string &message);

   macro_expander &expander;
   macro_table &macros;
   const language &dialect;
   token current;
   uint32_t depth = 0;
   bool has_failed = false;
};

} // namespace tepui::glsl
