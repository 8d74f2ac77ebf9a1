#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace tepui::test {

/// How the size of a float result follows from the float operands, before `factor`.
enum class growth : uint8_t { sum, product };

/// One way to make a value. For any operands the result is defined, and a float result is a whole
/// number that no legal rewriting rounds.
///
/// In the pattern, `{T}` is an operand of the result's type, and `{S}` one of its scalar type.
/// `{B}`, `{I}`, `{U}` and `{F}` are boolean, int, uint and float operands of the result's size;
/// in lower case they are scalars; `{B*}` and the like share a vector size that is chosen freely.
/// `{Mxy}` is a matrix of x columns and y rows, and `{Vx}` a float vector, where x and y are `c`
/// or `r` (the result's columns or rows), `n` (the free size) or a digit. `{0}` repeats the first
/// operand. `{t}` names the result's type, `{tI}` the int type of its size, and `{k}` is
/// a literal of its scalar type.
struct expression_rule {
   /// The letters of the scalar kinds that it can give.
   std::string_view scalars;
   /// The sizes that it can give; `m` for matrices.
   std::string_view shapes;
   std::string_view pattern;
   uint32_t weight = 1;
   growth grows = growth::sum;
   uint32_t factor = 1;
};

std::span<const expression_rule> expression_rules();

} // namespace tepui::test
