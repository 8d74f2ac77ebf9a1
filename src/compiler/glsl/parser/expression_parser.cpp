#include "compiler/glsl/parser/expression_parser.h"

#include "compiler/glsl/parser/literals.h"
#include "compiler/glsl/semantics/access.h"
#include "compiler/glsl/semantics/constructors.h"
#include "compiler/glsl/semantics/operators.h"

namespace tepui::glsl {
namespace {

/// 0 for a token that is no binary operator (GLSL 4.60, 5.1).
uint8_t precedence_of(token_kind kind)
{
   using enum token_kind;
   switch (kind) {
   case or_or: return 1;
   case xor_xor: return 2;
   case and_and: return 3;
   case bar: return 4;
   case caret: return 5;
   case ampersand: return 6;
   case equal_equal:
   case bang_equal: return 7;
   case less:
   case greater:
   case less_equal:
   case greater_equal: return 8;
   case shift_left:
   case shift_right: return 9;
   case plus:
   case minus: return 10;
   case star:
   case slash:
   case percent: return 11;
   default: return 0;
   }
}

bool is_assignment(token_kind kind)
{
   return kind >= token_kind::assign && kind <= token_kind::xor_assign;
}

bool is_subroutine_uniform(const symbol *entry)
{
   return entry && entry->kind == symbol_kind::subroutine_uniform;
}

} // namespace

expression_parser::expression_parser(token_stream &tokens, checker &checks)
   : tokens(tokens), checks(checks), state(checks.state)
{
   operators.reserve(8);
   arguments.reserve(16);
}

void expression_parser::reset()
{
   operators.clear();
   arguments.clear();
   arms.clear();
   parsed_type = nullptr;
}

void expression_parser::parse_discarded(const ir_type *constructed)
{
   parsed_type = constructed;
   discarded_start = tokens.position();
   const value unused = parse_sequence();
   if (unused.origin && is_subroutine_uniform(unused.origin))
      state.read(unused);
}

/// Whether what began there is the whole of a discarded expression.
bool expression_parser::is_result_unused(uint64_t start) const
{
   return start == discarded_start &&
          (tokens.is(token_kind::semicolon) || tokens.is(token_kind::comma) ||
           tokens.is(token_kind::right_paren));
}

value expression_parser::parse_sequence()
{
   const bool is_discarded = tokens.position() == discarded_start;
   value last = parse_assignment();
   while (tokens.accept(token_kind::comma)) {
      if (is_discarded)
         discarded_start = tokens.position();
      const value earlier = last;
      last = state.read(parse_assignment());
      // The comma stopped making constant expressions in GLSL 4.30 and ES 3.00.
      if (earlier.level != constness::constant || state.dialect.at_least(430, 300))
         last.level = constness::variable;
      last.contains_comma = true;
      if (earlier.type()->contains_opaque || last.type()->contains_opaque)
         last = state.fail(last.at, "the comma operator cannot take an opaque type");
   }
   return last;
}

value expression_parser::parse_assignment()
{
   const context::nesting level(state, tokens.location());
   const uint64_t start = tokens.position();
   const value first = parse_binary();
   if (tokens.is(token_kind::question))
      return parse_conditional(first);
   return is_assignment(tokens.current().kind) ? finish_assignment(first, start) : first;
}

value expression_parser::finish_assignment(value target, uint64_t start)
{
   const token operation = tokens.current();
   const sequence_point point = state.here();
   tokens.advance();
   const value source = parse_single_value();
   return apply_assignment(state, operation, target, point, source, !is_result_unused(start));
}

value expression_parser::parse_conditional(value condition)
{
   const size_t first = arms.size();
   lazy_operand last{{}, condition};
   {
      const context::cursor_guard guard(state);
      state.enter(last.statements, conditional_depth);
      while (tokens.is(token_kind::question)) {
         last.content = as_condition(state, state.read(last.content), "the condition of '?:'");
         conditional_arm arm{std::exchange(last, {}), {}, tokens.location()};
         tokens.advance();
         state.builder.within(arm.chosen.statements, [&] { arm.chosen.content = parse_value(); });
         tokens.expect(token_kind::colon);
         arms.push_back(arm);
         last.content = parse_binary();
      }
      if (is_assignment(tokens.current().kind))
         last.content = finish_assignment(last.content, tokens.position());
      last.content = state.read(last.content);
   }
   const value chosen = apply_conditional(state, std::span(arms).subspan(first), last);
   arms.resize(first);
   return chosen;
}

void expression_parser::push_operator(value left, uint8_t precedence)
{
   const token_kind kind = tokens.current().kind;
   left = state.read(left);
   pending_operator pending{kind,         precedence, tokens.location(),        left,
                            state.here(), nullptr,    state.builder.cursor.list};
   if (kind == token_kind::and_and || kind == token_kind::or_or) {
      pending.left = as_condition(state, left, "an operand of '&&' or '||'");
      pending.right = state.scratch.create<lazy_operand>();
      state.enter(pending.right->statements);
   }
   operators.push_back(pending);
   tokens.advance();
}

value expression_parser::reduce(value right)
{
   const pending_operator pending = operators.back();
   operators.pop_back();
   right = state.read(right);
   if (!pending.right)
      return apply_binary(state, pending.kind, pending.at,
                          state.read_at(pending.point, pending.left), right);
   pending.right->content = as_condition(state, right, "an operand of '&&' or '||'");
   state.leave(pending.outer, state.statement_depth - 1);
   return apply_short_circuit(state, pending.kind, pending.left, *pending.right);
}

value expression_parser::parse_binary()
{
   const size_t first = operators.size();
   for (;;) {
      value operand = parse_unary();
      const uint8_t precedence = precedence_of(tokens.current().kind);
      while (operators.size() > first && operators.back().precedence >= precedence)
         operand = reduce(operand);
      if (precedence == 0)
         return operand;
      push_operator(operand, precedence);
   }
}

value expression_parser::parse_unary()
{
   const uint64_t start = tokens.position();
   const token operation = tokens.current();
   const bool is_increment =
      operation.is(token_kind::plus_plus) || operation.is(token_kind::minus_minus);
   const bool is_prefix = is_increment || operation.is(token_kind::plus) ||
                          operation.is(token_kind::minus) || operation.is(token_kind::bang) ||
                          operation.is(token_kind::tilde);
   if (!is_prefix)
      return parse_postfix(parse_primary(), start);

   const context::nesting level(state, operation.location);
   tokens.advance();
   const value operand = parse_unary();
   if (!is_increment)
      return apply_unary(state, operation, state.read(operand));
   return apply_increment(state, operation, operand,
                          is_result_unused(start) ? increment_result::unused
                                                  : increment_result::after);
}

value expression_parser::parse_field(value base)
{
   if (!tokens.is(token_kind::identifier))
      tokens.fail("the name of a member");
   const token field = tokens.current();
   tokens.advance();
   if (field.name->text != "length" || !tokens.accept(token_kind::left_paren))
      return select_field(state, base, field.name, field.location);
   tokens.expect(token_kind::right_paren);
   return apply_length(state, base, field.location);
}

value expression_parser::parse_postfix(value operand, uint64_t start)
{
   for (;;) {
      const token operation = tokens.current();
      if (tokens.accept(token_kind::dot)) {
         operand = parse_field(operand);
      } else if (tokens.accept(token_kind::left_bracket)) {
         const sequence_point point = state.here();
         const value index = parse_value();
         tokens.expect(token_kind::right_bracket);
         operand = select_element(state, operand, point, index);
      } else if (tokens.accept(token_kind::plus_plus) || tokens.accept(token_kind::minus_minus)) {
         operand = apply_increment(state, operation, operand,
                                   is_result_unused(start) ? increment_result::unused
                                                           : increment_result::before);
      } else if (tokens.is(token_kind::left_paren) &&
                 (is_subroutine_uniform(operand.origin) || operand.is_error())) {
         operand = parse_subroutine_call(operand);
      } else {
         return operand;
      }
   }
}

/// Takes the list and its brackets, and gives the index of the first in `arguments`.
size_t expression_parser::parse_arguments()
{
   const size_t first = arguments.size();
   tokens.expect(token_kind::left_paren);
   if (tokens.is(keyword::type) && current_type()->is_void() &&
       tokens.peek().is(token_kind::right_paren))
      tokens.advance();
   if (!tokens.is(token_kind::right_paren)) {
      do {
         const value given = parse_assignment();
         arguments.push_back({given, state.here()});
      } while (tokens.accept(token_kind::comma));
   }
   tokens.expect(token_kind::right_paren);
   return first;
}

value expression_parser::parse_call(located_name name)
{
   if (name.text() == "debugPrintfEXT" && !state.symbols.find(name.name))
      return parse_debug_printf(name.at);
   const size_t first = parse_arguments();
   const value result = checks.calls.call(name, arguments_from(first));
   arguments.resize(first);
   return result;
}

value expression_parser::parse_subroutine_call(value selector)
{
   const sequence_point point = state.here();
   const size_t first = parse_arguments();
   const value result = selector.is_error()
                           ? selector
                           : checks.calls.call_subroutine({selector, point}, arguments_from(first));
   arguments.resize(first);
   return result;
}

value expression_parser::parse_debug_printf(source_location at)
{
   state.dialect.require({never, never, {extension::EXT_debug_printf}}, at, "'debugPrintfEXT'");
   tokens.advance();
   if (!tokens.is(token_kind::string_literal))
      tokens.fail("a string");
   std::string format;
   for (; tokens.is(token_kind::string_literal); tokens.advance())
      format += string_value(state, tokens.current());
   const size_t first = arguments.size();
   while (tokens.accept(token_kind::comma)) {
      const value given = parse_assignment();
      arguments.push_back({given, state.here()});
   }
   tokens.expect(token_kind::right_paren);
   const value result = checks.calls.call_debug_printf(format, arguments_from(first), at);
   arguments.resize(first);
   return result;
}

value expression_parser::parse_constructor(const ir_type *type, source_location at)
{
   const size_t first = parse_arguments();
   const value result = apply_constructor(state, type, arguments_from(first), at);
   arguments.resize(first);
   return result;
}

value expression_parser::parse_word()
{
   const source_location at = tokens.location();
   if (const ir_type *type = accept_type())
      return parse_constructor(type, at);
   if (tokens.is_name()) {
      const located_name name = tokens.expect_name();
      if (tokens.is(token_kind::left_paren) &&
          !is_subroutine_uniform(state.symbols.find(name.name)))
         return parse_call(name);
      return checks.names.resolve(name);
   }
   if (tokens.accept(keyword::nonuniform)) {
      tokens.expect(token_kind::left_paren);
      const value operand = parse_assignment();
      tokens.expect(token_kind::right_paren);
      return apply_nonuniform(state, operand);
   }
   const bool truth = tokens.is(keyword::true_value);
   if (!tokens.accept(keyword::true_value) && !tokens.accept(keyword::false_value))
      tokens.fail("an expression");
   return value::of_constant(state.builder.bool_constant(truth), at);
}

value expression_parser::parse_primary()
{
   if (parsed_type)
      return parse_constructor(std::exchange(parsed_type, nullptr), state.builder.location);
   if (tokens.is(token_kind::identifier))
      return parse_word();
   if (tokens.is(token_kind::integer_literal) || tokens.is(token_kind::float_literal)) {
      const value literal = literal_value(state, tokens.current());
      tokens.advance();
      return literal;
   }
   if (!tokens.accept(token_kind::left_paren))
      tokens.fail("an expression");
   const value inner = parse_sequence();
   tokens.expect(token_kind::right_paren);
   return inner;
}

value expression_parser::parse_initializer(const ir_type *type)
{
   const source_location at = tokens.location();
   if (!tokens.accept(token_kind::left_brace))
      return parse_single_value();
   const context::nesting level(state, at);
   if (!tokens.is(token_kind::right_brace))
      state.dialect.require(features::pack_420, at, "an initializer list");
   const size_t first = arguments.size();
   while (!tokens.is(token_kind::right_brace)) {
      const auto index = uint32_t(arguments.size() - first);
      const bool has_part = type->is_array() || ((type->is_structure() || type->rows > 1) &&
                                                 index < type->part_count());
      if (!has_part && !type->is_error() && index > 0) {
         state.log.error(tokens.location(), "too many initializers for '{}'", type_name(type));
         type = &error_type;
      }
      const value part = parse_initializer(has_part            ? type->part(index)
                                           : type->is_scalar() ? type
                                                               : &error_type);
      arguments.push_back({part, state.here()});
      if (!tokens.accept(token_kind::comma))
         break;
   }
   tokens.expect(token_kind::right_brace);
   const value result = apply_initializer_list(state, type, arguments_from(first), at);
   arguments.resize(first);
   return result;
}

const ir_type *expression_parser::current_type()
{
   if (tokens.is(keyword::type))
      return tokens.current_word()->type(state.shader.types);
   if (tokens.is(keyword::unsigned_prefix))
      return scalar_type(base_type::uint32);
   return tokens.is_name() ? checks.names.find_type(tokens.current().name) : nullptr;
}

const ir_type *expression_parser::accept_type()
{
   const ir_type *type = current_type();
   if (!type)
      return nullptr;
   if (tokens.accept(keyword::unsigned_prefix) && current_type() != scalar_type(base_type::int32))
      tokens.fail("'int'");
   tokens.advance();
   if (!tokens.is(token_kind::left_bracket))
      return type;
   state.dialect.require({120, 100}, tokens.location(), "an array size after a type");
   return parse_array_sizes(type);
}

const ir_type *expression_parser::sized_array(const ir_type *element, const value &size)
{
   value length = size;
   ir_variable *constant = nullptr;
   if (size.level == constness::specialized && size.type()->is_integer() &&
       size.type()->is_scalar() && is_specialization_tree(*size.tree)) {
      constant =
         size.tree->is_constant() ? nullptr : checks.constants.derive({}, size.tree, size.at);
      length = value::of_constant(checks.constants.default_value(*size.tree), size.at);
   }
   if (size.contains_comma && state.dialect.at_least(120, 300))
      length.level = constness::variable;
   std::optional<int64_t> count = constant_integer(state, length, "the size of an array");
   // A computed size only has to be positive once it is specialized.
   if (count && constant && constant->number == ir_variable::unset)
      count = std::max<int64_t>(*count, 1);
   if (count && (*count <= 0 || *count > INT32_MAX))
      state.log.error(size.at, "an array cannot have {} elements", *count);
   else if (count)
      return element->is_error() ? element
                                 : state.shader.types.array(element, uint32_t(*count), constant);
   return &error_type;
}

const ir_type *expression_parser::parse_array_sizes(const ir_type *element)
{
   const source_location at = tokens.location();
   if (!tokens.accept(token_kind::left_bracket))
      return element;
   const context::nesting level(state, at);
   const bool has_size = !tokens.is(token_kind::right_bracket);
   const value size = has_size ? parse_single_value() : state.nothing(at);
   tokens.expect(token_kind::right_bracket);

   // The first size is the outermost.
   element = parse_array_sizes(element);
   if (element->is_array())
      state.dialect.require(features::arrays_of_arrays, at, "an array of arrays");
   if (has_size)
      return sized_array(element, size);
   return element->is_error() ? element : state.shader.types.array(element, 0);
}

} // namespace tepui::glsl
