#include "compiler/glsl/parser/declaration_parser.h"

#include "compiler/glsl/parser/statement_parser.h"

namespace tepui::glsl {

/// Two names in a row can only be a declaration.
bool declaration_parser::is_mistyped_type()
{
   return tokens.is_name() && tokens.peek().is(token_kind::identifier);
}

bool declaration_parser::may_start_declaration()
{
   if (tokens.is(keyword::nonuniform))
      return !tokens.peek().is(token_kind::left_paren);
   if (tokens.is_name()) {
      const symbol *entry = state.symbols.find(tokens.current().name);
      if (entry && entry->kind <= symbol_kind::constant)
         return false;
      return expressions.current_type() || is_mistyped_type();
   }
   return tokens.current_keyword() <= keyword::unsigned_prefix || tokens.is(keyword::type);
}

void declaration_parser::parse_layout(qualifier_list &list)
{
   tokens.expect(token_kind::left_paren);
   do {
      if (!tokens.is(token_kind::identifier))
         tokens.fail("a layout qualifier");
      const located_name name{tokens.current().name, tokens.location()};
      tokens.advance();
      if (!tokens.accept(token_kind::assign)) {
         add_layout(state, list, name, nullptr);
         continue;
      }
      const uint64_t start = tokens.position();
      const bool starts_with_literal = tokens.is(token_kind::integer_literal);
      const value number = expressions.parse_single_value();
      if (!number.is_error() && (!starts_with_literal || tokens.position() != start + 1))
         state.dialect.require(
            {440, never, {extension::ARB_enhanced_layouts, extension::KHR_vulkan_glsl}}, number.at,
            "an expression in a layout");
      add_layout(state, list, name, &number);
   } while (tokens.accept(token_kind::comma));
   tokens.expect(token_kind::right_paren);
}

void declaration_parser::parse_subroutine_types(qualifier_list &list)
{
   std::vector<located_name> types;
   do {
      types.push_back(tokens.expect_name());
   } while (tokens.accept(token_kind::comma));
   tokens.expect(token_kind::right_paren);
   list.subroutine_types = state.scratch.copy_array(types);
}

void declaration_parser::parse_qualifiers(qualifier_list &list)
{
   list.at = tokens.location();
   while (is_qualifier(tokens.current_keyword())) {
      const keyword which = tokens.current_keyword();
      add_keyword(state, list, which, tokens.location());
      tokens.advance();
      if (which == keyword::layout)
         parse_layout(list);
      else if (which == keyword::subroutine && tokens.accept(token_kind::left_paren))
         parse_subroutine_types(list);
   }
}

declarator declaration_parser::parse_declarator(const ir_type *type)
{
   const located_name name = tokens.expect_name();
   type = expressions.parse_array_sizes(type);
   if (type->is_array() && type->without_arrays()->is_void())
      return {name, state.fail(name.at, "there are no arrays of 'void'").type()};
   return {name, type};
}

std::vector<member_syntax> declaration_parser::parse_members(bool is_block)
{
   const context::nesting level(state, tokens.location());
   std::vector<member_syntax> members;
   members.reserve(4);
   tokens.expect(token_kind::left_brace);
   do {
      const token_stream::recovery_point start = tokens.checkpoint();
      try {
         member_syntax member;
         parse_qualifiers(member.qualifiers);
         if (tokens.is(keyword::structure) && (is_block || state.dialect.at_least(120, 100)))
            state.log.error(tokens.location(), "a structure cannot be defined within a {}",
                            is_block ? "block" : "structure");
         const ir_type *type = parse_type();
         do {
            member.declared = parse_declarator(type);
            members.push_back(member);
         } while (tokens.accept(token_kind::comma));
         tokens.expect(token_kind::semicolon);
      } catch (const syntax_error &) {
         if (tokens.is(token_kind::end_of_file) ||
             (members.empty() && tokens.is(token_kind::right_brace)))
            throw;
         tokens.recover(start);
      }
   } while (!tokens.is(token_kind::right_brace));
   if (members.empty())
      throw syntax_error{};
   tokens.advance();
   return members;
}

const ir_type *declaration_parser::parse_structure()
{
   const located_name name = tokens.is(token_kind::left_brace)
                                ? located_name{nullptr, tokens.location()}
                                : tokens.expect_name();
   const ir_type *type = checks.blocks.declare_structure(name, parse_members(false));
   return expressions.parse_array_sizes(type);
}

const ir_type *declaration_parser::parse_type()
{
   const source_location at = tokens.location();
   if (const ir_type *type = expressions.accept_type()) {
      if (type->is_array() && type->without_arrays()->is_void())
         return state.fail(at, "there are no arrays of 'void'").type();
      return type;
   }
   if (tokens.accept(keyword::structure))
      return parse_structure();
   if (!tokens.is_name())
      tokens.fail("a type");

   const bool goes_on = is_mistyped_type();
   const located_name name = tokens.expect_name();
   const symbol *entry = state.symbols.find(name.name);
   if (!entry || entry->kind != symbol_kind::invalid)
      checks.names.report_unknown(name, symbol_kind::type);
   if (!goes_on || !tokens.is_name())
      throw syntax_error{};
   return &error_type;
}

void declaration_parser::parse_default_precision()
{
   qualifier_list list;
   if ((set_of(std::min(tokens.current_keyword(), keyword::layout)) & precision_keywords) == 0)
      tokens.fail("'lowp', 'mediump' or 'highp'");
   list.keywords = set_of(tokens.current_keyword());
   tokens.advance();
   const source_location at = tokens.location();
   declare_default_precision(state, list.precision(), parse_type(), at);
   tokens.expect(token_kind::semicolon);
}

void declaration_parser::parse_block(const qualifier_list &list)
{
   const located_name name = tokens.expect_name();
   if (!state.symbols.is_global())
      state.log.error(name.at, "a block must be declared at global scope");
   // Its members may refer to it.
   if (list.has(layout_id::buffer_reference))
      checks.blocks.declare_reference(name);
   const std::vector<member_syntax> members = parse_members(true);
   declarator instance{{nullptr, name.at}, &void_type};
   if (tokens.is(token_kind::identifier)) {
      instance = {tokens.expect_name()};
      instance.type = expressions.parse_array_sizes(&void_type);
   }
   checks.blocks.declare_block({list, name, members, instance});
   tokens.expect(token_kind::semicolon);
}

/// The declarations that have qualifiers but no type. False if this is not one of them.
bool declaration_parser::parse_without_type(const qualifier_list &list)
{
   if (tokens.is(token_kind::semicolon)) {
      checks.layout.declare(list);
      tokens.advance();
      return true;
   }
   if (!tokens.is_name())
      return false;
   const token_kind following = tokens.peek().kind;
   const symbol *entry = state.symbols.find(tokens.current().name);
   if (following == token_kind::left_brace) {
      parse_block(list);
      return true;
   }
   if (following == token_kind::semicolon && list.has(layout_id::buffer_reference) &&
       list.has(keyword::buffer) && state.symbols.is_global()) {
      checks.blocks.declare_reference(tokens.expect_name());
   } else if (entry && entry->kind == symbol_kind::subroutine_type &&
              list.has(keyword::subroutine)) {
      parse_subroutine_uniforms(list, *entry->subroutine);
   } else if ((following == token_kind::semicolon || following == token_kind::comma) &&
              !expressions.current_type()) {
      do {
         checks.variables.requalify(list, tokens.expect_name());
      } while (tokens.accept(token_kind::comma));
   } else {
      return false;
   }
   tokens.expect(token_kind::semicolon);
   return true;
}

void declaration_parser::parse_subroutine_uniforms(const qualifier_list &list,
                                                   subroutine_type &type)
{
   tokens.advance();
   const ir_type *stored = expressions.parse_array_sizes(scalar_type(base_type::uint32));
   do {
      checks.functions.declare_subroutine_uniform(list, type, parse_declarator(stored));
   } while (tokens.accept(token_kind::comma));
}

void declaration_parser::parse_variables(const qualifier_list &list, const ir_type *type,
                                         declarator first)
{
   for (declarator declared = first;; declared = parse_declarator(type)) {
      if (tokens.accept(token_kind::assign)) {
         value initializer = state.invalid(declared.at);
         try {
            initializer = expressions.parse_initializer(declared.type);
         } catch (const syntax_error &) {
            state.symbols.add(symbol_kind::invalid, declared.name, declared.at);
            throw;
         }
         checks.variables.declare(list, declared, &initializer);
      } else {
         checks.variables.declare(list, declared, nullptr);
      }
      if (!tokens.accept(token_kind::comma))
         break;
   }
   tokens.expect(token_kind::semicolon);
}

member_syntax declaration_parser::parse_parameter()
{
   member_syntax parameter;
   parse_qualifiers(parameter.qualifiers);
   const source_location at = tokens.location();
   if (tokens.is(keyword::structure) && state.dialect.at_least(never, 300))
      state.log.error(at, "a structure cannot be defined in a parameter list");
   const ir_type *type = parse_type();
   parameter.declared =
      tokens.is(token_kind::identifier) ? parse_declarator(type) : declarator{{nullptr, at}, type};
   return parameter;
}

void declaration_parser::parse_function(const qualifier_list &list, const declarator &declared)
{
   std::vector<member_syntax> parameters;
   if (tokens.is(keyword::type) && expressions.current_type()->is_void() &&
       tokens.peek().is(token_kind::right_paren))
      tokens.advance();
   if (!tokens.is(token_kind::right_paren)) {
      do {
         parameters.push_back(parse_parameter());
      } while (tokens.accept(token_kind::comma));
   }
   tokens.expect(token_kind::right_paren);
   const bool has_body = tokens.is(token_kind::left_brace) && state.symbols.is_global();
   const function_syntax syntax{list, declared, parameters, has_body};
   ir_function *function = checks.functions.declare(syntax);
   if (!has_body)
      return tokens.expect(token_kind::semicolon);

   const symbol_table::scope body_scope(state.symbols);
   checks.functions.declare_parameters(syntax, *function);
   // Only in GLSL ES 1.00 may the body hide a parameter.
   std::optional<symbol_table::scope> inner_scope;
   if (state.dialect.version == 100)
      inner_scope.emplace(state.symbols);
   statements.parse_function_body(*function);
}

void declaration_parser::parse_declaration()
{
   if (tokens.accept(keyword::default_precision))
      return parse_default_precision();
   qualifier_list list;
   const uint64_t start = tokens.position();
   parse_qualifiers(list);
   const bool has_qualifiers = tokens.position() != start;
   if (has_qualifiers && parse_without_type(list))
      return;

   const source_location at = tokens.location();
   const bool defines_structure = tokens.is(keyword::structure);
   const ir_type *type = parse_type();
   if (tokens.is(token_kind::left_paren) && !has_qualifiers && !defines_structure &&
       !state.symbols.is_global()) {
      expressions.parse_discarded(type);
      return tokens.expect(token_kind::semicolon);
   }
   if (tokens.is(token_kind::semicolon)) {
      checks.variables.declare_nothing(list, type, at);
      return tokens.advance();
   }
   // The grammar lets the first name be left out: `int, a;`
   if (tokens.accept(token_kind::comma))
      return parse_variables(list, type, parse_declarator(type));
   const declarator first = parse_declarator(type);
   if (first.type != type || !tokens.accept(token_kind::left_paren))
      return parse_variables(list, type, first);
   if (defines_structure && state.dialect.at_least(never, 300))
      state.log.error(at, "a structure cannot be defined in a return type");
   parse_function(list, first);
}

value declaration_parser::parse_condition()
{
   const bool starts_with_constructor =
      expressions.current_type() && !tokens.peek().is(token_kind::identifier);
   if (starts_with_constructor || !may_start_declaration())
      return expressions.parse_value();
   qualifier_list list;
   parse_qualifiers(list);
   const ir_type *type = parse_type();
   const declarator declared{tokens.expect_name(), type};
   tokens.expect(token_kind::assign);
   const value initializer = expressions.parse_initializer(type);
   checks.variables.declare(list, declared, &initializer);
   return state.read(checks.names.resolve(declared));
}

} // namespace tepui::glsl
