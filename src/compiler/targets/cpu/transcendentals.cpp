// The polynomials are minimax fits. Each function is within three units in the last place, except
// that sines and cosines have an absolute error, which is below 3e-7 up to 10000 radians.

#include "compiler/targets/cpu/lanes.h"

#include <cmath>
#include <numbers>

namespace tepui::host {
namespace {

/// The steps rely on their own rounding, so LLVM must not regroup them.
class exact_floats {
public:
   explicit exact_floats(const lanes &value)
      : build(value.code->build), was_precise(build.is_precise())
   {
      build.set_precise(true);
   }
   exact_floats(const exact_floats &) = delete;
   ~exact_floats() { build.set_precise(was_precise); }

private:
   llvm_builder &build;
   bool was_precise;
};

/// The coefficients run from the highest power down.
lanes polynomial(const lanes &x, std::initializer_list<double> coefficients)
{
   lanes sum;
   for (const double coefficient : coefficients)
      sum = sum.exists() ? multiply_add(sum, x, coefficient) : coefficient;
   return sum;
}

struct reduced_angle {
   /// About from -pi/2 to pi/2.
   lanes rest;
   /// A sign bit, if an odd number of half turns was taken off.
   lanes sign;
};

reduced_angle reduce_angle(const lanes &angle)
{
   // Adding this leaves the nearest integer in the low bits.
   constexpr double rounder = 0x1.8p23;
   const lanes shifted = multiply_add(angle, std::numbers::inv_pi, rounder);
   const lanes half_turns = shifted - rounder;
   // Pi in parts, of which the first two are short enough for their products to be exact.
   lanes rest = angle;
   for (const double part : {3.140625, 9.67502593994140625e-4, 1.509957990978376432e-7})
      rest = multiply_add(half_turns, -part, rest);
   return {rest, shifted.as(uint32) << 31};
}

/// Rounding, or an angle too large to have a fraction, must not take a result past 1.
lanes bounded_with_sign(const lanes &value, const lanes &sign)
{
   return (min(1, max(-1, value)).as(uint32) ^ sign).as(float32);
}

} // namespace

lanes exp2(const lanes &value)
{
   const exact_floats exact(value);
   // The ends give the exponent fields of zero and of infinity. A NaN stays.
   const lanes bounded = min(128, max(-127, value));
   const lanes whole = floor(bounded);
   const lanes scale = ((whole.to(int32) + 127) << 23).as(float32);
   return scale * polynomial(bounded - whole, {0.00186712791, 0.00901703491, 0.0557999098,
                                               0.240164451, 0.693151312, 1});
}

lanes log2(const lanes &value)
{
   const exact_floats exact(value);
   // The significand is taken from sqrt(1/2) to sqrt(2), so that results near 0 keep their digits.
   constexpr int32_t root_of_half = 0x3f3504f3;
   const lanes shifted = value.as(int32) - root_of_half;
   const lanes excess = ((shifted & 0x7fffff) + root_of_half).as(float32) - 1;
   const lanes slope =
      polynomial(excess, {0.125836627, -0.207269123, 0.215715465, -0.238944894, 0.287916268,
                          -0.36070368, 0.480910642, -0.721347347, 1.442695});
   const lanes result = multiply_add(slope, excess, (shifted >> 23).to(float32));
   // Denormals count as zero, as on a GPU.
   const lanes outside = select(value < 0, NAN, -INFINITY);
   return select(value < 0x1p-126, outside, select(value < INFINITY, result, value));
}

lanes inverse_sqrt(const lanes &value)
{
   lane_builder &code = *value.code;
   if (code.width != 16 || value.is_uniform())
      return 1 / sqrt(value);
   // AVX-512's estimate has 14 bits, and unlike the older one is exact for powers of four.
   const exact_floats exact(value);
   const lanes estimate =
      code.wrap(code.build.call("llvm.x86.avx512.rsqrt14.ps.512",
                                {value.value, value.value, code.constant(int16, -1).value}));
   const lanes error = multiply_add(-(value * estimate), estimate, 1);
   const lanes refined = multiply_add(estimate * 0.5, error, estimate);
   // The step makes a NaN of zero and of infinity.
   return select(abs(error) < 1, refined, estimate);
}

lanes sin(const lanes &value)
{
   const exact_floats exact(value);
   const auto [rest, sign] = reduce_angle(value);
   const lanes square = rest * rest;
   const lanes factor =
      polynomial(square, {2.60578114e-06, -0.000198096031, 0.00833306625, -0.166666596});
   const lanes result = multiply_add(factor, square * rest, rest);
   return bounded_with_sign(result, sign);
}

lanes cos(const lanes &value)
{
   const exact_floats exact(value);
   const auto [rest, sign] = reduce_angle(value);
   const lanes result =
      polynomial(rest * rest, {2.31943915e-05, -0.00138559274, 0.0416639895, -0.499999323, 1});
   return bounded_with_sign(result, sign);
}

} // namespace tepui::host
