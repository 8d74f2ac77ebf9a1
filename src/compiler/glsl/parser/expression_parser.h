#pragma once

#include "compiler/glsl/parser/token_stream.h"
#include "compiler/glsl/semantics/checker.h"
#include "compiler/glsl/semantics/selection.h"

namespace tepui::glsl {

/// Parses expressions. A chain of operators of any length takes no recursion; brackets do.
class expression_parser {
public:
   expression_parser(token_stream &tokens, checker &checks);

   /// With the comma operator. The result has been read.
   value parse_value() { return state.read(parse_sequence()); }
   /// Without it.
   value parse_single_value() { return state.read(parse_assignment()); }
   /// An expression whose value is not used. If it starts with a constructor, the caller may have
   /// parsed the type already.
   void parse_discarded(const ir_type *constructed = nullptr);
   /// An expression or a list in braces, for an object of that type.
   value parse_initializer(const ir_type *type);

   /// The type that the current token names, or null.
   const ir_type *current_type();
   /// Takes a type's name and any array sizes, or gives null and takes nothing.
   const ir_type *accept_type();
   /// Any number of `[size]` and `[]`.
   const ir_type *parse_array_sizes(const ir_type *element);

   /// Forgets the operands that a syntax error left waiting.
   void reset();

private:
   /// A left operand, waiting for its right one.
   struct pending_operator {
      token_kind kind;
      uint8_t precedence;
      source_location at;
      value left;
      sequence_point point;
      /// For `&&` and `||`: where the right operand goes, and where the cursor was.
      lazy_operand *right;
      ir_list *outer;
   };

   value parse_sequence();
   value parse_assignment();
   value finish_assignment(value target, uint64_t start);
   value parse_conditional(value condition);
   value parse_binary();
   void push_operator(value left, uint8_t precedence);
   value reduce(value right);
   value parse_unary();
   value parse_postfix(value operand, uint64_t start);
   value parse_field(value base);
   value parse_primary();
   value parse_word();
   value parse_call(located_name name);
   value parse_constructor(const ir_type *type, source_location at);
   value parse_debug_printf(source_location at);
   value parse_subroutine_call(value selector);
   size_t parse_arguments();
   std::span<argument> arguments_from(size_t first) { return std::span(arguments).subspan(first); }
   const ir_type *sized_array(const ir_type *element, const value &size);
   bool is_result_unused(uint64_t start) const;

   token_stream &tokens;
   checker &checks;
   context &state;
   std::vector<pending_operator> operators;
   std::vector<argument> arguments;
   std::vector<conditional_arm> arms;
   /// The position of the first token of an expression whose value is not used.
   uint64_t discarded_start = 0;
   const ir_type *parsed_type = nullptr;
};

} // namespace tepui::glsl
