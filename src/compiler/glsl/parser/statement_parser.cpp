#include "compiler/glsl/parser/statement_parser.h"

#include "compiler/glsl/semantics/conversions.h"
#include "compiler/glsl/semantics/operators.h"

#include <algorithm>

namespace tepui::glsl {
namespace {

/// An else-if chain nests while it is short and shallow. The rest of it goes in one block, which
/// each arm leaves.
constexpr uint32_t most_nested_arms = 16;
constexpr uint32_t deepest_nested_arm = 64;

} // namespace

class statement_parser::jump_scope {
public:
   jump_scope(statement_parser &parser, ir_statement *target)
      : parser(parser), outer_break(std::exchange(parser.break_target, target)),
        outer_continue(parser.continue_target)
   {
      if (auto *loop = target->as<ir_loop>()) {
         parser.continue_target = loop;
         parser.state.loop_depth++;
      }
   }
   jump_scope(const jump_scope &) = delete;
   ~jump_scope()
   {
      parser.state.loop_depth -= parser.continue_target != outer_continue;
      parser.break_target = outer_break;
      parser.continue_target = outer_continue;
   }

private:
   statement_parser &parser;
   ir_statement *outer_break;
   ir_loop *outer_continue;
};

/// Gathers the labels and statements of a switch. Labels in a row share one case.
class statement_parser::case_list {
public:
   case_list(context &state, const ir_type *selector) : state(state), selector(selector) {}

   void add_default(source_location at)
   {
      start_label();
      if (std::exchange(has_default, true))
         state.log.error(at, "this switch already has a 'default'");
      current.is_default = true;
   }

   void add_value(const value &label)
   {
      start_label();
      const std::optional<int64_t> number = constant_integer(state, label, "a case label");
      if (!number || selector->is_error())
         return;
      if (!converts(state.dialect, label.type(), selector) &&
          !(bit_size(label.type()->base) == 32 && converts(state.dialect, selector, label.type())))
         return state.log.error(label.at, "this label is '{}', but the switch is on '{}'",
                                type_name(label.type()), type_name(selector));
      labels.push_back({ir_scalar(*number) & scalar_mask(label_base()), label.at});
   }

   void add_statement(source_location at)
   {
      if (!has_label && !has_statement)
         state.log.error(at, "a statement cannot come before the first label of a switch");
      has_statement = true;
   }

   std::span<ir_case> finish(source_location at)
   {
      if (has_label && !has_statement && state.is_lenient())
         state.log.warning(at, "the last label of a switch has no statement");
      else if (has_label && !has_statement)
         state.log.error(at, "the last label of a switch needs a statement");
      close_case();
      std::ranges::stable_sort(labels, {}, &case_label::bits);
      for (size_t i = 1; i < labels.size(); i++) {
         if (labels[i].bits == labels[i - 1].bits)
            state.log.error(labels[i].at, "this switch already has a case {}",
                            to_integer(labels[i].bits, label_base()));
      }
      return state.shader.memory().copy_array(cases);
   }

   /// A small selector is widened.
   base_type label_base() const
   {
      return integer_base(std::max(bit_size(selector->base), 32U), selector->is_signed());
   }

   /// Where statements go.
   ir_case current;

private:
   struct case_label {
      ir_scalar bits;
      source_location at;
   };

   void start_label()
   {
      if (std::exchange(has_statement, false))
         close_case();
      has_label = true;
   }

   void close_case()
   {
      const std::span<ir_scalar> values =
         state.shader.memory().create_array<ir_scalar>(labels.size() - first_label);
      for (ir_scalar &bits : values)
         bits = labels[first_label++].bits;
      current.values = values;
      if (has_label)
         cases.push_back(current);
      current = {};
   }

   context &state;
   const ir_type *selector;
   std::vector<ir_case> cases;
   std::vector<case_label> labels;
   size_t first_label = 0;
   bool has_default = false;
   bool has_label = false;
   bool has_statement = false;
};

template <typename Parse>
void statement_parser::recovering(Parse &&parse)
{
   const token_stream::recovery_point start = tokens.checkpoint();
   const context::cursor_guard guard(state);
   builder.location = tokens.location();
   state.check_growth(builder.location);
   try {
      parse();
   } catch (const syntax_error &) {
      expressions.reset();
      tokens.recover(start);
   }
}

void statement_parser::parse_file()
{
   if (tokens.is(token_kind::end_of_file) && state.dialect.es)
      state.log.error(state.shader.location, "the shader declares nothing");
   while (!tokens.is(token_kind::end_of_file)) {
      if (!tokens.accept(token_kind::semicolon))
         recovering([&] { declarations.parse_declaration(); });
   }
}

void statement_parser::parse_function_body(ir_function &function)
{
   const context::cursor_guard guard(state);
   builder.move_to_end(function.body);
   state.function = &function;
   state.is_in_main = function.name == std::string_view("main");
   state.has_returned = false;
   if (state.is_in_main)
      state.shader.entry = &function;
   parse_statements_in_braces();
   if (!state.has_returned && !function.return_type->is_void() && !function.return_type->is_error())
      state.log.error(function.declared_at, "'{}' must return a value, but has no 'return'",
                      function.name);
   state.function = nullptr;
   state.is_in_main = false;
}

void statement_parser::parse_statements_in_braces()
{
   tokens.expect(token_kind::left_brace);
   while (!tokens.is(token_kind::right_brace) && !tokens.is(token_kind::end_of_file))
      recovering([&] { parse_statement(); });
   tokens.expect(token_kind::right_brace);
}

/// What an `if` or a loop controls, in the scope that is open.
void statement_parser::parse_body()
{
   if (tokens.is(token_kind::left_brace))
      return parse_statements_in_braces();
   builder.location = tokens.location();
   parse_statement();
}

void statement_parser::parse_scoped_body(ir_list &list)
{
   const context::cursor_guard guard(state, list);
   const symbol_table::scope body_scope(state.symbols);
   parse_body();
}

statement_parser::control_hints statement_parser::parse_attributes()
{
   state.dialect.require({never, never, {extension::EXT_control_flow_attributes}},
                         tokens.location(), "an attribute");
   control_hints hints;
   tokens.advance();
   tokens.expect(token_kind::left_bracket);
   do {
      const located_name name = tokens.expect_name();
      const std::string_view text = name.text();
      if (tokens.accept(token_kind::left_paren)) {
         constant_integer(state, expressions.parse_single_value(), "the value of an attribute");
         tokens.expect(token_kind::right_paren);
      }
      if (text == "unroll" || text == "dont_unroll" || text == "loop")
         hints.loop = text == "unroll" ? control_hint::expand : control_hint::keep;
      else if (text == "flatten" || text == "dont_flatten" || text == "branch")
         hints.selection = text == "flatten" ? control_hint::expand : control_hint::keep;
      else if (text != "dependency_infinite" && text != "dependency_length")
         state.log.warning(name.at, "the attribute '{}' is not known", text);
   } while (tokens.accept(token_kind::comma));
   tokens.expect(token_kind::right_bracket);
   tokens.expect(token_kind::right_bracket);
   return hints;
}

void statement_parser::parse_simple_statement()
{
   if (tokens.accept(token_kind::semicolon))
      return;
   if (declarations.may_start_declaration())
      return declarations.parse_declaration();
   expressions.parse_discarded();
   tokens.expect(token_kind::semicolon);
}

void statement_parser::parse_statement()
{
   if (tokens.is_name() || tokens.is(keyword::type))
      return parse_simple_statement();
   const context::nesting level(state, tokens.location());
   const control_hints hints =
      tokens.is(token_kind::left_bracket) ? parse_attributes() : control_hints();
   switch (tokens.current_keyword()) {
   case keyword::if_then: return parse_if(hints.selection);
   case keyword::switch_on: return parse_switch(hints.selection);
   case keyword::for_loop: parse_for(hints.loop); break;
   case keyword::while_loop: parse_while(hints.loop); break;
   case keyword::do_loop: parse_do(hints.loop); break;
   case keyword::break_out:
   case keyword::continue_loop: return parse_break_or_continue();
   case keyword::return_from: return parse_return();
   case keyword::discard:
   case keyword::terminate_invocation:
      return parse_termination(opcode::discard, shader_stage::fragment);
   case keyword::demote: return parse_termination(opcode::demote, shader_stage::fragment);
   case keyword::ignore_intersection:
      return parse_termination(opcode::ignore_intersection, shader_stage::any_hit);
   case keyword::terminate_ray:
      return parse_termination(opcode::terminate_ray, shader_stage::any_hit);
   case keyword::case_label:
   case keyword::default_label:
      state.log.error(tokens.location(), "a label must stand directly within a switch");
      throw syntax_error{};
   default: {
      if (!tokens.is(token_kind::left_brace))
         return parse_simple_statement();
      const symbol_table::scope block_scope(state.symbols);
      return parse_statements_in_braces();
   }
   }
   if (state.loop_depth == 0)
      state.report_uninitialized_reads();
}

ir_expression *statement_parser::checked_condition(value condition)
{
   condition = as_condition(state, condition, "a condition");
   return condition.is_error() ? builder.bool_constant(false) : condition.tree;
}

ir_expression *statement_parser::parse_bracketed_condition()
{
   tokens.expect(token_kind::left_paren);
   ir_expression *condition = checked_condition(expressions.parse_value());
   tokens.expect(token_kind::right_paren);
   return condition;
}

void statement_parser::parse_if(control_hint hint)
{
   const context::cursor_guard guard(state);
   ir_block *chain = nullptr;
   for (uint32_t arm = 1;; arm++) {
      builder.location = tokens.location();
      tokens.advance();
      ir_if *branch = builder.emit_if(parse_bracketed_condition());
      branch->hint = std::exchange(hint, control_hint::none);
      parse_scoped_body(branch->then_body);
      if (!tokens.accept(keyword::else_part))
         return;
      if (!tokens.is(keyword::if_then))
         return parse_scoped_body(branch->else_body);

      if (chain) {
         builder.within(branch->then_body, [&] { builder.emit_break(chain); });
         continue;
      }
      state.enter(branch->else_body);
      if (arm >= most_nested_arms || state.statement_depth >= deepest_nested_arm) {
         chain = builder.emit_block();
         state.enter(chain->body);
      }
   }
}

void statement_parser::parse_label(case_list &cases)
{
   const source_location at = tokens.location();
   if (tokens.accept(keyword::default_label)) {
      cases.add_default(at);
   } else {
      tokens.advance();
      cases.add_value(expressions.parse_value());
   }
   tokens.expect(token_kind::colon);
}

void statement_parser::parse_switch(control_hint hint)
{
   tokens.advance();
   tokens.expect(token_kind::left_paren);
   value selector = expressions.parse_value();
   tokens.expect(token_kind::right_paren);
   if (!selector.is_error() && !(selector.type()->is_integer() && selector.type()->is_scalar()))
      selector = state.fail(selector.at, "a switch must be on an integer, not '{}'",
                            type_name(selector.type()));
   case_list cases(state, selector.type());
   ir_switch *choice =
      builder.emit_switch(selector.is_error() ? builder.int_constant(0)
                                              : builder.convert(selector.tree, cases.label_base()),
                          0);
   choice->hint = hint;

   const jump_scope jumps(*this, choice);
   const symbol_table::scope body_scope(state.symbols);
   const context::cursor_guard guard(state, cases.current.body);
   tokens.expect(token_kind::left_brace);
   while (!tokens.is(token_kind::right_brace) && !tokens.is(token_kind::end_of_file)) {
      recovering([&] {
         if (tokens.is(keyword::case_label) || tokens.is(keyword::default_label))
            return parse_label(cases);
         cases.add_statement(tokens.location());
         parse_statement();
      });
   }
   choice->cases = cases.finish(tokens.location());
   tokens.expect(token_kind::right_brace);
}

void statement_parser::leave_unless(ir_expression *condition, ir_loop *loop)
{
   if (condition->is_constant() && condition->integer_value() != 0)
      return;
   ir_if *test = builder.emit_if(builder.operation(opcode::logical_not, {condition}));
   builder.within(test->then_body, [&] { builder.emit_break(loop); });
}

void statement_parser::parse_for(control_hint hint)
{
   const symbol_table::scope loop_scope(state.symbols);
   tokens.advance();
   tokens.expect(token_kind::left_paren);
   parse_simple_statement();
   ir_loop *loop = builder.emit_loop();
   loop->hint = hint;
   const jump_scope jumps(*this, loop);
   const context::cursor_guard guard(state, loop->body);
   if (!tokens.is(token_kind::semicolon))
      leave_unless(checked_condition(declarations.parse_condition()), loop);
   tokens.expect(token_kind::semicolon);
   if (!tokens.is(token_kind::right_paren))
      builder.within(loop->continuing, [&] { expressions.parse_discarded(); });
   tokens.expect(token_kind::right_paren);
   parse_body();
}

void statement_parser::parse_while(control_hint hint)
{
   const symbol_table::scope loop_scope(state.symbols);
   tokens.advance();
   tokens.expect(token_kind::left_paren);
   ir_loop *loop = builder.emit_loop();
   loop->hint = hint;
   const jump_scope jumps(*this, loop);
   const context::cursor_guard guard(state, loop->body);
   leave_unless(checked_condition(declarations.parse_condition()), loop);
   tokens.expect(token_kind::right_paren);
   parse_body();
}

void statement_parser::parse_do(control_hint hint)
{
   tokens.advance();
   ir_loop *loop = builder.emit_loop();
   loop->hint = hint;
   const jump_scope jumps(*this, loop);
   parse_scoped_body(loop->body);
   builder.location = tokens.location();
   if (!tokens.accept(keyword::while_loop))
      tokens.fail("'while'");
   const context::cursor_guard guard(state, loop->continuing);
   loop->exit_condition = builder.operation(opcode::logical_not, {parse_bracketed_condition()});
   tokens.expect(token_kind::semicolon);
}

void statement_parser::parse_break_or_continue()
{
   if (tokens.is(keyword::break_out) && break_target)
      builder.emit_break(break_target);
   else if (tokens.is(keyword::break_out))
      state.log.error(tokens.location(), "'break' must be within a loop or switch");
   else if (continue_target)
      builder.emit_continue(continue_target);
   else
      state.log.error(tokens.location(), "'continue' must be within a loop");
   tokens.advance();
   tokens.expect(token_kind::semicolon);
}

void statement_parser::parse_return()
{
   const source_location at = tokens.location();
   const ir_function &function = *state.function;
   const ir_type *type = function.return_type;
   state.has_returned = true;
   tokens.advance();
   if (tokens.accept(token_kind::semicolon)) {
      if (!type->is_void() && !type->is_error())
         state.log.error(at, "'{}' must return a value of type '{}'", function.name,
                         type_name(type));
      return builder.emit_return();
   }
   value returned = expressions.parse_value();
   if (type->is_void() && !returned.is_error())
      state.log.error(returned.at, "'{}' returns 'void', so 'return' takes no value",
                      function.name);
   else if (returned.type() != type && converts(state.dialect, returned.type(), type) &&
            !state.dialect.es && !state.is_lenient())
      state.dialect.require(features::pack_420, returned.at, "converting a returned value");
   if (!type->is_void())
      builder.emit_return(convert_implicitly(state, returned, type, "a return statement").tree);
   tokens.expect(token_kind::semicolon);
}

void statement_parser::parse_termination(opcode op, shader_stage stage)
{
   if (state.stage() != stage)
      state.log.error(tokens.location(), "only a {} shader can use '{}'", info(stage).name,
                      tokens.current().spelling());
   builder.operation(op, &void_type, {});
   tokens.advance();
   tokens.expect(token_kind::semicolon);
}

} // namespace tepui::glsl
