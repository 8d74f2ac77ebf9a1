#pragma once

#include "sim/amd/lane_values.h"

#include <cmath>
#include <numbers>

/// The arithmetic of the float instructions that C++ has no function for.
namespace tepui::sim::navi {

/// A NaN loses, and -0 is below +0.
inline double smaller(double a, double b)
{
   return std::isnan(a) ? b : std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}

inline double larger(double a, double b)
{
   return -smaller(-a, -b);
}

inline double median(double a, double b, double c)
{
   if (std::isnan(a) || std::isnan(b) || std::isnan(c))
      return smaller(smaller(a, b), c);
   return larger(smaller(a, b), smaller(larger(a, b), c));
}

/// It stays below 1, which rounding could otherwise reach.
inline double fraction(double value, int mantissa_bits)
{
   const double result = value - std::floor(value);
   return std::isnan(result) ? result : std::min(result, 1 - std::ldexp(1.0, -1 - mantissa_bits));
}

inline double sine_of_turns(double turns, double phase)
{
   // Folding keeps the zeros exact.
   const double angle = std::remainder(std::remainder(turns, 1.0) + phase, 1.0);
   const double folded = std::abs(angle) > 0.25 ? std::copysign(0.5, angle) - angle : angle;
   return std::sin(2 * std::numbers::pi * (phase == 0 && turns == 0 ? turns : folded));
}

inline int exponent_of(double value)
{
   int exponent = 0;
   std::frexp(value, &exponent);
   return std::isfinite(value) ? exponent : 0;
}

inline double significand_of(double value)
{
   int exponent = 0;
   return std::frexp(value, &exponent);
}

/// Towards zero and saturating, with 0 for a NaN.
template <typename Integer>
Integer to_saturated(double value)
{
   using limits = std::numeric_limits<Integer>;
   return std::isnan(value) ? 0 : Integer(std::clamp<double>(value, limits::min(), limits::max()));
}

inline uint32_t to_normalized(double value, bool is_signed)
{
   const double scaled =
      std::clamp(value, is_signed ? -1.0 : 0.0, 1.0) * (is_signed ? 32767 : 65535);
   return to_saturated<int32_t>(std::nearbyint(scaled)) & 0xffff;
}

inline uint32_t half_towards_zero(float value)
{
   const uint16_t nearest = half_bits(value);
   return std::abs(half_value(nearest)) > std::abs(value) ? nearest - 1 : nearest;
}

/// The bit that v_cmp_class tests.
inline unsigned class_of(uint64_t bits, unsigned width, unsigned mantissa_bits)
{
   const uint64_t top = low_bits(width - 1 - mantissa_bits);
   const uint64_t exponent = bits >> mantissa_bits & top;
   const uint64_t mantissa = bits & low_bits(mantissa_bits);
   if (exponent == top && mantissa != 0)
      return mantissa >> (mantissa_bits - 1);
   const unsigned magnitude = exponent == top ? 3 : exponent != 0 ? 2 : mantissa != 0;
   return bits >> (width - 1) & 1 ? 5 - magnitude : 6 + magnitude;
}

struct cube_point {
   float face;
   float s;
   float t;
   float major;
};

inline cube_point on_cube(float x, float y, float z)
{
   if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y))
      return {z < 0 ? 5.0F : 4.0F, z < 0 ? -x : x, -y, 2 * z};
   if (std::abs(y) >= std::abs(x))
      return {y < 0 ? 3.0F : 2.0F, x, y < 0 ? -z : z, 2 * y};
   return {x < 0 ? 1.0F : 0.0F, x < 0 ? z : -z, -y, 2 * x};
}

// Division is v_div_scale on both operands, Newton steps, v_div_fmas, then v_div_fixup. Scaling
// keeps the steps clear of denormals, and the flag says that the quotient must be scaled back.

template <typename Float>
constexpr int division_scale = sizeof(Float) == 4 ? 64 : 128;

template <typename Float>
flagged<Float> scale_for_division(Float which, Float divisor, Float dividend)
{
   using limits = std::numeric_limits<Float>;
   constexpr int scale = division_scale<Float>;
   const auto biased = [](Float value) {
      return std::clamp(std::ilogb(value), limits::min_exponent - 2, limits::max_exponent) +
             limits::max_exponent - 1;
   };
   if (dividend == 0 || divisor == 0)
      return {limits::quiet_NaN(), false};
   if (!std::isfinite(dividend) || !std::isfinite(divisor))
      return {which, false};
   const bool has_tiny_inverse = std::abs(divisor) > 1 / limits::min();
   const bool has_tiny_quotient = std::abs(dividend / divisor) < limits::min();
   if (biased(dividend) - biased(divisor) >= 3 * limits::max_exponent / 4)
      return {which == divisor ? std::ldexp(which, scale) : which, true};
   if (biased(divisor) == 0)
      return {std::ldexp(which, scale), false};
   if (has_tiny_inverse)
      return {which == divisor || !has_tiny_quotient ? std::ldexp(which, -scale) : which,
              has_tiny_quotient};
   if (has_tiny_quotient)
      return {which == dividend ? std::ldexp(which, scale) : which, true};
   return {biased(dividend) <= limits::digits ? std::ldexp(which, scale) : which, false};
}

template <typename Float>
Float finish_division(Float a, Float b, Float c, bool was_scaled)
{
   if (!was_scaled)
      return std::fma(a, b, c);
   const int scale = std::abs(c) >= 1 ? division_scale<Float> : -division_scale<Float>;
   return Float(std::ldexp(std::fmal(a, b, c), scale));
}

template <typename Float>
Float fix_division(Float quotient, Float divisor, Float dividend)
{
   const bool is_special =
      dividend == 0 || divisor == 0 || !std::isfinite(dividend) || !std::isfinite(divisor);
   if (is_special || !std::isfinite(quotient))
      return dividend / divisor;
   return std::signbit(dividend) != std::signbit(divisor) ? -std::abs(quotient)
                                                          : std::abs(quotient);
}

} // namespace tepui::sim::navi
