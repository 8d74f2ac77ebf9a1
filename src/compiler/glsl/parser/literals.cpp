#include "compiler/glsl/parser/literals.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <limits>

namespace tepui::glsl {
namespace {

struct suffix {
   std::string_view lower;
   std::string_view upper;
   base_type base;
   gate available;
};

constexpr gate double_literals{
   400,
   never,
   {extension::ARB_gpu_shader_fp64, extension::EXT_shader_explicit_arithmetic_types_float64}};

constexpr suffix suffixes[] = {
   {"u", "U", base_type::uint32, features::integers},
   {"l", "L", base_type::int64, features::int64},
   {"ul", "UL", base_type::uint64, features::int64},
   {"s", "S", base_type::int16, features::int16},
   {"us", "US", base_type::uint16, features::int16},
   // GLSL 1.10 has no suffix, but drivers take it and old shaders count on that.
   {"f", "F", base_type::float32, {110, 300}},
   {"lf", "LF", base_type::float64, double_literals},
   {"hf", "HF", base_type::float16, features::float16},
};

/// The type that a suffix gives a literal of type `plain`, or `error`.
base_type read_suffix(context &state, const token &literal, std::string_view text, base_type plain)
{
   if (text.empty())
      return plain;
   for (const suffix &entry : suffixes) {
      const bool is_mixed =
         state.is_lenient() &&
         std::ranges::equal(text, entry.lower, {}, [](char letter) { return letter | ' '; });
      if ((text != entry.lower && text != entry.upper && !is_mixed) ||
          is_float(entry.base) != is_float(plain))
         continue;
      if (!state.dialect.at_least(entry.available.desktop, entry.available.es))
         state.dialect.require(entry.available, literal.location,
                               fmt::format("the suffix '{}'", text));
      if (entry.base == base_type::float32 && !state.dialect.es && state.dialect.version < 120)
         state.log.warning(literal.location, "GLSL 1.10 has no suffix '{}'", text);
      return entry.base;
   }
   state.log.error(literal.location, "'{}' is not a valid number", literal.spelling());
   return base_type::error;
}

value integer_value(context &state, const token &literal)
{
   const std::string_view text = literal.spelling();
   const bool is_hexadecimal = text.size() > 2 && text[0] == '0' && (text[1] | ' ') == 'x';
   const int radix = is_hexadecimal ? 16 : text[0] == '0' ? 8 : 10;
   uint64_t number = 0;
   const auto [end, problem] =
      std::from_chars(text.begin() + (is_hexadecimal ? 2 : 0), text.end(), number, radix);
   const base_type base = read_suffix(state, literal, {end, text.end()}, base_type::int32);
   if (base == base_type::error)
      return state.invalid(literal.location);
   if (problem == std::errc::invalid_argument)
      return state.fail(literal.location, "'{}' is not a valid number", text);

   if (problem != std::errc() || number > scalar_mask(base)) {
      if (state.dialect.at_least(130, 300))
         return state.fail(literal.location, "'{}' does not fit in {} bits", text, bit_size(base));
      state.log.warning(literal.location, "'{}' does not fit in {} bits", text, bit_size(base));
   }
   return value::of_constant(
      state.builder.constant_bits(scalar_type(base), number & scalar_mask(base)), literal.location);
}

/// Rounds once. What is too large is infinite, and what is too small is zero.
template <typename Real>
Real read_real(std::string_view digits)
{
   Real number = 0;
   if (std::from_chars(digits.begin(), digits.end(), number).ec == std::errc())
      return number;
   long double wide = 0;
   if (std::from_chars(digits.begin(), digits.end(), wide).ec == std::errc())
      return Real(wide);
   return digits.find('-') == digits.npos ? std::numeric_limits<Real>::infinity() : 0;
}

size_t length_without_suffix(std::string_view text)
{
   const auto skip_digits = [&](size_t at) {
      while (at < text.size() && ((text[at] >= '0' && text[at] <= '9')))
         at++;
      return at;
   };
   size_t end = skip_digits(0);
   if (end < text.size() && text[end] == '.')
      end = skip_digits(end + 1);
   if (end + 1 >= text.size() || (text[end] | ' ') != 'e')
      return end;
   const size_t exponent = end + 1 + (text[end + 1] == '+' || text[end + 1] == '-');
   const size_t exponent_end = skip_digits(exponent);
   return exponent_end > exponent ? exponent_end : end;
}

value float_value(context &state, const token &literal)
{
   const std::string_view text = literal.spelling();
   const std::string_view digits = text.substr(0, length_without_suffix(text));
   const base_type base =
      read_suffix(state, literal, text.substr(digits.size()), base_type::float32);
   if (base == base_type::error)
      return state.invalid(literal.location);
   const ir_scalar bits = base == base_type::float32
                             ? std::bit_cast<uint32_t>(read_real<float>(digits))
                             : from_double(read_real<double>(digits), base);
   return value::of_constant(state.builder.constant_bits(scalar_type(base), bits),
                             literal.location);
}

} // namespace

value literal_value(context &state, const token &literal)
{
   return literal.is(token_kind::integer_literal) ? integer_value(state, literal)
                                                  : float_value(state, literal);
}

std::string string_value(context &state, const token &literal)
{
   constexpr std::string_view letters = "abfnrtv'\"?\\";
   constexpr std::string_view meanings = "\a\b\f\n\r\t\v'\"?\\";
   const std::string_view text = literal.spelling();
   std::string result;
   for (const char *at = text.begin(); at != text.end();) {
      if (*at != '\\' || at + 1 == text.end()) {
         result += *at++;
         continue;
      }
      at++;
      if (const size_t index = letters.find(*at); index != letters.npos) {
         result += meanings[index];
         at++;
         continue;
      }
      const bool is_hexadecimal = *at == 'x';
      const char *limit = is_hexadecimal || text.end() - at < 3 ? text.end() : at + 3;
      uint8_t code = 0;
      const auto [end, problem] =
         std::from_chars(at + is_hexadecimal, limit, code, is_hexadecimal ? 16 : 8);
      if (problem != std::errc() || code == 0)
         state.log.error(literal.location, "this string has an invalid escape sequence");
      result += char(code);
      at = end;
   }
   return result;
}

} // namespace tepui::glsl
