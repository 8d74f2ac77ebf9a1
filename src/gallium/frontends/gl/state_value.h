#pragma once

#include "gallium/frontends/gl/api.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

namespace tepui::gl {

/// The nearest integer of the type; 0 for a NaN.
template <typename Integer>
Integer round_to(double value)
{
   using range = std::numeric_limits<Integer>;
   if (value >= double(range::max()))
      return range::max();
   return std::isnan(value) ? 0 : Integer(std::round(std::max(value, double(range::min()))));
}

/// The answer to a glGet*, before it is converted to the type that the caller asked for.
///
///    case GL_LINE_WIDTH: return width;
///    case GL_VIEWPORT: return state_value::of(x, y, width, height);
///    case GL_FOG_COLOR: return state_value(color).normalized();
class state_value {
public:
   /// No answer: the name is unknown.
   state_value() = default;

   template <typename Number>
      requires std::is_arithmetic_v<Number>
   state_value(Number value) : state_value(std::span<const Number>(&value, 1))
   {
   }

   template <typename Number, size_t Count>
   state_value(const std::array<Number, Count> &values)
      : state_value(std::span<const Number>(values))
   {
   }

   template <typename Number>
   state_value(std::span<const Number> values)
      : is_known(true), is_real(std::is_floating_point_v<Number>), count(uint8_t(values.size()))
   {
      for (unsigned index = 0; index < count; index++) {
         if constexpr (std::is_floating_point_v<Number>)
            elements[index].real = values[index];
         else
            elements[index].integer = int64_t(values[index]);
      }
   }

   template <typename Number, typename... Rest>
   static state_value of(Number first, Rest... rest)
   {
      return std::array{first, Number(rest)...};
   }

   /// Colours, normals and depths: as integers, -1 to 1 spans the whole range.
   state_value normalized() const
   {
      state_value result = *this;
      result.is_normalized = true;
      return result;
   }

   explicit operator bool() const { return is_known; }

   /// By the rules of section 2.2.2. It fails if there is no answer.
   template <typename Result>
   void store(GLenum name, Result *results) const
   {
      if (!is_known)
         fail_enum("parameter name", name);
      for (unsigned index = 0; index < count; index++)
         results[index] = convert<Result>(elements[index]);
   }

private:
   union element {
      int64_t integer;
      double real;
   };

   template <typename Result>
   Result convert(element value) const
   {
      if constexpr (std::is_same_v<Result, GLboolean>)
         return is_real ? value.real != 0 : value.integer != 0;
      else if constexpr (std::is_floating_point_v<Result>)
         return is_real ? Result(value.real) : Result(value.integer);
      else if (is_normalized)
         return Result(round_to<GLint>(std::clamp(value.real, -1.0, 1.0) * INT32_MAX));
      else if (is_real)
         return round_to<Result>(value.real);
      else if (sizeof(Result) == 4 && value.integer > UINT32_MAX)
         return std::numeric_limits<Result>::max();
      else
         return Result(value.integer);
   }

   bool is_known = false;
   bool is_real = false;
   bool is_normalized = false;
   uint8_t count = 0;
   element elements[32];
};

} // namespace tepui::gl
