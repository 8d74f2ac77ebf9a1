#include "compiler/glsl/preprocessor/expression.h"

#include "util/diagnostics.h"
#include "util/limits.h"

#include <charconv>

namespace tepui::glsl {
namespace {

using pp_integer = directive_reader::pp_integer;

/// 0 for a token that is no binary operator. GLSL leaves out `?:` and the comma.
int precedence_of(token_kind kind)
{
   switch (kind) {
   case token_kind::or_or: return 1;
   case token_kind::and_and: return 2;
   case token_kind::bar: return 3;
   case token_kind::caret: return 4;
   case token_kind::ampersand: return 5;
   case token_kind::equal_equal:
   case token_kind::bang_equal: return 6;
   case token_kind::less:
   case token_kind::greater:
   case token_kind::less_equal:
   case token_kind::greater_equal: return 7;
   case token_kind::shift_left:
   case token_kind::shift_right: return 8;
   case token_kind::plus:
   case token_kind::minus: return 9;
   case token_kind::star:
   case token_kind::slash:
   case token_kind::percent: return 10;
   default: return 0;
   }
}

pp_integer shift(token_kind kind, pp_integer left, uint64_t count)
{
   constexpr uint64_t width = 64;
   if (kind == token_kind::shift_left)
      return {count < width ? left.bits << count : 0, left.is_unsigned};
   if (left.is_unsigned)
      return {count < width ? left.bits >> count : 0, true};
   return {uint64_t(int64_t(left.bits) >> (count < width ? count : width - 1))};
}

pp_integer divide(token_kind kind, uint64_t a, uint64_t b, bool is_unsigned)
{
   const bool is_quotient = kind == token_kind::slash;
   if (b == 0)
      return {0, is_unsigned};
   if (is_unsigned)
      return {is_quotient ? a / b : a % b, true};
   // The lowest number over -1 would trap.
   if (int64_t(b) == -1)
      return {is_quotient ? -a : 0};
   return {uint64_t(is_quotient ? int64_t(a) / int64_t(b) : int64_t(a) % int64_t(b))};
}

pp_integer apply(token_kind kind, pp_integer left, pp_integer right)
{
   const uint64_t a = left.bits;
   const uint64_t b = right.bits;
   const bool is_unsigned = left.is_unsigned || right.is_unsigned;
   const auto order = is_unsigned ? a <=> b : int64_t(a) <=> int64_t(b);
   switch (kind) {
   case token_kind::or_or: return {a != 0 || b != 0};
   case token_kind::and_and: return {a != 0 && b != 0};
   case token_kind::bar: return {a | b, is_unsigned};
   case token_kind::caret: return {a ^ b, is_unsigned};
   case token_kind::ampersand: return {a & b, is_unsigned};
   case token_kind::equal_equal: return {a == b};
   case token_kind::bang_equal: return {a != b};
   case token_kind::less: return {order < 0};
   case token_kind::greater: return {order > 0};
   case token_kind::less_equal: return {order <= 0};
   case token_kind::greater_equal: return {order >= 0};
   case token_kind::shift_left:
   case token_kind::shift_right: return shift(kind, left, b);
   case token_kind::plus: return {a + b, is_unsigned};
   case token_kind::minus: return {a - b, is_unsigned};
   case token_kind::star: return {a * b, is_unsigned};
   default: return divide(kind, a, b, is_unsigned);
   }
}

/// Nothing if the literal is malformed or needs more than 64 bits.
std::optional<pp_integer> parse_integer(std::string_view spelling)
{
   pp_integer result;
   if (spelling.ends_with('u') || spelling.ends_with('U')) {
      result.is_unsigned = true;
      spelling.remove_suffix(1);
   }
   int base = spelling.starts_with('0') ? 8 : 10;
   if (spelling.starts_with("0x") || spelling.starts_with("0X")) {
      base = 16;
      spelling.remove_prefix(2);
   }
   const char *const end = spelling.data() + spelling.size();
   const auto [stop, error] = std::from_chars(spelling.data(), end, result.bits, base);
   if (error != std::errc() || stop != end)
      return std::nullopt;
   result.is_unsigned |= int64_t(result.bits) < 0;
   return result;
}

} // namespace

directive_reader::directive_reader(directive_line line, macro_expander &expander,
                                   macro_table &macros, const language &dialect)
   : expander(expander), macros(macros), dialect(dialect)
{
   expander.push_line(line);
   current = expander.next();
}

token directive_reader::take()
{
   return current.is(token_kind::end_of_line) ? current : std::exchange(current, expander.next());
}

std::optional<int64_t> directive_reader::evaluate()
{
   const pp_integer result = read_binary(1, true);
   return has_failed ? std::nullopt : std::optional(int64_t(result.bits));
}

bool directive_reader::finish(std::string_view directive)
{
   const bool is_complete = current.is(token_kind::end_of_line);
   if (!has_failed)
      expect_end({&current, 1}, directive, *dialect.log);
   while (!current.is(token_kind::end_of_line))
      current = expander.next_unexpanded();
   return is_complete && !has_failed;
}

pp_integer directive_reader::fail(source_location at, const std::string &message)
{
   if (!std::exchange(has_failed, true))
      dialect.log->error(at, "{}", message);
   return {};
}

pp_integer directive_reader::read_binary(int lowest_precedence, bool is_evaluated)
{
   pp_integer left = read_unary(is_evaluated);
   while (!has_failed && precedence_of(current.kind) >= lowest_precedence) {
      const token operation = take();
      const bool is_decided = (operation.is(token_kind::and_and) && left.bits == 0) ||
                              (operation.is(token_kind::or_or) && left.bits != 0);
      const pp_integer right =
         read_binary(precedence_of(operation.kind) + 1, is_evaluated && !is_decided);
      const bool divides = operation.is(token_kind::slash) || operation.is(token_kind::percent);
      if (divides && right.bits == 0 && is_evaluated)
         return fail(operation.location, "division by zero in a preprocessor expression");
      left = apply(operation.kind, left, right);
   }
   return left;
}

pp_integer directive_reader::read_unary(bool is_evaluated)
{
   if (++depth > limits::nesting)
      dialect.log->fatal(current.location, "an expression is nested deeper than the limit of {}",
                         limits::nesting);
   const pp_integer result = read_operand(is_evaluated);
   depth--;
   return result;
}

pp_integer directive_reader::read_operand(bool is_evaluated)
{
   if (current.is(token_kind::identifier) && current.name->text == "defined")
      return read_defined();

   const token first = take();
   switch (first.kind) {
   case token_kind::integer_literal:
      if (const std::optional<pp_integer> number = parse_integer(first.spelling()))
         return *number;
      return fail(first.location, fmt::format("invalid integer {}", describe(first)));
   case token_kind::identifier:
      if (!dialect.es || !is_evaluated)
         return {};
      return fail(
         first.location,
         fmt::format("{} is not defined, and GLSL ES does not take it as 0", describe(first)));
   case token_kind::left_paren: {
      const pp_integer inner = read_binary(1, is_evaluated);
      if (const token close = take(); !close.is(token_kind::right_paren))
         return fail(close.location, fmt::format("expected ')', found {}", describe(close)));
      return inner;
   }
   case token_kind::plus: return read_unary(is_evaluated);
   case token_kind::minus: return apply(token_kind::minus, {}, read_unary(is_evaluated));
   case token_kind::tilde: return apply(token_kind::caret, {~uint64_t()}, read_unary(is_evaluated));
   case token_kind::bang: return {read_unary(is_evaluated).bits == 0};
   default:
      return fail(first.location,
                  fmt::format("expected an integer expression, found {}", describe(first)));
   }
}

pp_integer directive_reader::read_defined()
{
   current = expander.next_unexpanded();
   const bool is_bracketed = current.is(token_kind::left_paren);
   if (is_bracketed)
      current = expander.next_unexpanded();
   if (!current.is(token_kind::identifier))
      return fail(current.location, fmt::format("expected a macro name after 'defined', found {}",
                                                describe(current)));
   const bool is_defined = macros.find(*take().name) != nullptr;
   if (is_bracketed) {
      if (const token close = take(); !close.is(token_kind::right_paren))
         return fail(close.location, fmt::format("expected ')', found {}", describe(close)));
   }
   return {is_defined};
}

} // namespace tepui::glsl
