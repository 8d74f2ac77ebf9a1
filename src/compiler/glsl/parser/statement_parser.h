#pragma once

#include "compiler/glsl/parser/declaration_parser.h"

namespace tepui::glsl {

/// Parses statements, and the file as a whole. This is where a syntax error stops.
class statement_parser {
public:
   statement_parser(token_stream &tokens, checker &checks)
      : tokens(tokens), state(checks.state), builder(state.builder), expressions(tokens, checks),
        declarations(tokens, checks, expressions, *this)
   {
   }

   void parse_file();
   /// From the opening brace on, in the scope of the parameters.
   void parse_function_body(ir_function &function);

private:
   /// Makes a loop or switch what `break` and `continue` name, for as long as it lives.
   class jump_scope;
   class case_list;

   /// What `[[...]]` asks of a selection and of a loop.
   struct control_hints {
      control_hint selection = control_hint::none;
      control_hint loop = control_hint::none;
   };

   template <typename Parse>
   void recovering(Parse &&parse);
   void parse_statement();
   void parse_simple_statement();
   void parse_statements_in_braces();
   void parse_body();
   void parse_scoped_body(ir_list &list);
   control_hints parse_attributes();
   ir_expression *checked_condition(value condition);
   ir_expression *parse_bracketed_condition();
   void parse_if(control_hint hint);
   void parse_switch(control_hint hint);
   void parse_label(case_list &cases);
   void leave_unless(ir_expression *condition, ir_loop *loop);
   void parse_for(control_hint hint);
   void parse_while(control_hint hint);
   void parse_do(control_hint hint);
   void parse_break_or_continue();
   void parse_return();
   void parse_termination(opcode op, shader_stage stage);

   token_stream &tokens;
   context &state;
   ir_builder &builder;
   expression_parser expressions;
   declaration_parser declarations;
   ir_statement *break_target = nullptr;
   ir_loop *continue_target = nullptr;
};

} // namespace tepui::glsl
