#pragma once

#include "compiler/glsl/parser/expression_parser.h"

namespace tepui::glsl {

class statement_parser;

/// Parses declarations of every kind, at any scope.
class declaration_parser {
public:
   declaration_parser(token_stream &tokens, checker &checks, expression_parser &expressions,
                      statement_parser &statements)
      : tokens(tokens), checks(checks), state(checks.state), expressions(expressions),
        statements(statements)
   {
   }

   /// Whether the current token starts a declaration, or perhaps a constructor.
   bool may_start_declaration();
   /// With its semicolon or body. Within a function, it takes a statement that starts with a
   /// constructor too.
   void parse_declaration();
   /// The condition of a loop, which may declare a variable.
   value parse_condition();

private:
   void parse_qualifiers(qualifier_list &list);
   void parse_layout(qualifier_list &list);
   void parse_subroutine_types(qualifier_list &list);
   bool parse_without_type(const qualifier_list &list);
   void parse_default_precision();
   const ir_type *parse_type();
   const ir_type *parse_structure();
   std::vector<member_syntax> parse_members(bool is_block);
   declarator parse_declarator(const ir_type *type);
   void parse_block(const qualifier_list &list);
   void parse_variables(const qualifier_list &list, const ir_type *type, declarator first);
   void parse_subroutine_uniforms(const qualifier_list &list, subroutine_type &type);
   void parse_function(const qualifier_list &list, const declarator &declared);
   member_syntax parse_parameter();
   bool is_mistyped_type();

   token_stream &tokens;
   checker &checks;
   context &state;
   expression_parser &expressions;
   statement_parser &statements;
};

} // namespace tepui::glsl
