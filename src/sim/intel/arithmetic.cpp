// Integers are computed in 64 bits and floats as doubles, and then converted to the destination's
// type, as the execution unit does with its wider internal precision.

#include "compiler/formats/texels.h"
#include "sim/intel/thread.h"

#include <algorithm>
#include <cmath>

namespace tepui::sim::xe {
namespace {

using source_values = std::array<element, 3>;

struct float_shape {
   int mantissa_bits;
   int least_exponent;
   double largest;
   uint32_t keeps_denormals;
};

float_shape shape_of(data_type type)
{
   if (type == data_type::hf)
      return {10, -14, 65504, float_control::keeps_half_denormals};
   return {23, -126, 0x1.fffffep127, float_control::keeps_float_denormals};
}

double flushed(double value, data_type type, uint32_t control)
{
   const float_shape shape = shape_of(type);
   const bool is_lost = !(control & shape.keeps_denormals) && std::abs(value) < 0x1p-14 &&
                        std::abs(value) < std::ldexp(1.0, shape.least_exponent);
   return is_lost ? std::copysign(0.0, value) : value;
}

double rounded(double value, data_type type, uint32_t control)
{
   using namespace float_control;
   const uint32_t mode = control >> rounding_shift & 3;
   if (!std::isfinite(value) || value == 0 || (mode == to_nearest && type == data_type::f))
      return float(value);
   const float_shape shape = shape_of(type);
   const double unit =
      std::ldexp(1.0, std::max(std::ilogb(value), shape.least_exponent) - shape.mantissa_bits);
   const bool grows = mode == (value > 0 ? upward : downward);
   const double units = std::abs(value) / unit;
   double result = unit * (mode == to_nearest ? std::nearbyint(units)
                           : grows            ? std::ceil(units)
                                              : std::floor(units));
   if (result > shape.largest)
      result = mode == to_nearest || grows ? double(INFINITY) : shape.largest;
   return std::copysign(result, value);
}

/// The sum, made odd if it is inexact, so that rounding it again is rounding it once.
double sum_for_rounding(double a, double b)
{
   const double sum = a + b, part = sum - a, error = (a - (sum - part)) + (b - part);
   if (!std::isfinite(sum) || error == 0 || std::bit_cast<uint64_t>(sum) & 1)
      return sum;
   return std::nextafter(sum, std::copysign(double(INFINITY), error));
}

template <class T>
bool holds(condition test, T a, T b)
{
   switch (test) {
   case condition::equal: return a == b;
   case condition::not_equal: return a != b;
   case condition::greater: return a > b;
   case condition::greater_equal: return a >= b;
   case condition::less: return a < b;
   case condition::less_equal: return a <= b;
   case condition::unordered: return std::isnan(double(a)) || std::isnan(double(b));
   default: fail("condition {} is not simulated here", unsigned(test));
   }
}

bool compares(condition test, const element &a, const element &b, bool of_floats)
{
   return of_floats ? holds(test, a.real, b.real) : holds(test, a.integer, b.integer);
}

double float_math(math_function function, double x)
{
   switch (function) {
   case math_function::inverse: return 1 / x;
   case math_function::log: return std::log2(x);
   case math_function::exp: return std::exp2(x);
   case math_function::sqrt: return std::sqrt(x);
   case math_function::inverse_sqrt: return 1 / std::sqrt(x);
   case math_function::sin: return std::sin(x);
   case math_function::cos: return std::cos(x);
   default: fail("math function {} does not take floats", unsigned(function));
   }
}

double float_result(const instruction &in, const source_values &values, const element &accumulator)
{
   const double a = values[0].real, b = values[1].real, c = values[2].real;
   switch (in.op) {
   case operation::mov: return a;
   case operation::add: return sum_for_rounding(a, b);
   case operation::mul: return a * b;
   case operation::mad: return sum_for_rounding(a, b * c);
   case operation::mac: return sum_for_rounding(accumulator.real, a * b);
   case operation::frc: return a - std::floor(a);
   case operation::rndu: return std::ceil(a);
   case operation::rndd: return std::floor(a);
   case operation::rnde: return std::nearbyint(a);
   case operation::rndz: return std::trunc(a);
   case operation::math: return float_math(math_function(in.function), a);
   default: fail("the operation does not take floats");
   }
}

int64_t integer_math(math_function function, int64_t a, int64_t b)
{
   if (function != math_function::quotient && function != math_function::remainder)
      fail("math function {} is not simulated for integers", unsigned(function));
   if (b == 0)
      return -1;
   return function == math_function::quotient ? a / b : a % b;
}

int64_t extracted_field(uint32_t width, uint32_t offset, uint32_t value, bool extends_sign)
{
   if (width == 0)
      return 0;
   width = std::min(width, 32 - offset);
   const uint32_t raised = value << (32 - width - offset);
   return extends_sign ? int64_t(int32_t(raised) >> (32 - width)) : raised >> (32 - width);
}

int64_t dot_of_bytes(const instruction &in, uint32_t a, uint32_t b)
{
   int64_t sum = 0;
   for (unsigned shift = 0; shift < 32; shift += 8) {
      sum += extracted_field(8, shift, a, is_signed(in.sources[1].type)) *
             extracted_field(8, shift, b, is_signed(in.sources[2].type));
   }
   return sum;
}

int64_t bit_result(const instruction &in, uint32_t a, uint32_t b, uint32_t c)
{
   const bool is_word = bytes_of(in.sources[0].type) == 2;
   const int turn = in.op == operation::rol ? int(b % 32) : -int(b % 32);
   switch (in.op) {
   case operation::shr: return a >> b % 32;
   case operation::asr: return int32_t(a) >> b % 32;
   case operation::rol:
   case operation::ror: return is_word ? std::rotl(uint16_t(a), turn) : std::rotl(a, turn);
   case operation::lzd: return std::countl_zero(a);
   case operation::fbl: return a ? std::countr_zero(a) : -1;
   case operation::fbh:
      a = is_signed(in.sources[0].type) && int32_t(a) < 0 ? ~a : a;
      return a ? std::countl_zero(a) : -1;
   case operation::cbit: return std::popcount(a);
   case operation::bfrev: {
      uint32_t reversed = 0;
      for_each_channel(a, [&](unsigned bit) { reversed |= 0x8000'0000U >> bit; });
      return reversed;
   }
   case operation::bfe: return extracted_field(a % 32, b % 32, c, is_signed(in.destination.type));
   case operation::bfi1: return low_bits(a % 32) << b % 32;
   case operation::bfi2: return (b << std::countr_zero(a) % 32 & a) | (c & ~a);
   default: fail("the operation does not take integers");
   }
}

int64_t integer_result(const instruction &in, const source_values &values, element &accumulator)
{
   const int64_t a = values[0].integer, b = values[1].integer, c = values[2].integer;
   const auto accumulate = [&](int64_t value) {
      if (in.writes_accumulator || in.op != operation::mach)
         accumulator = {.integer = value, .bits = uint32_t(value)};
   };
   switch (in.op) {
   case operation::mov: return a;
   case operation::add: return a + b;
   case operation::mul: return a * b;
   case operation::mad: return a + b * c;
   case operation::mac: return accumulator.integer + a * b;
   case operation::avg: return (a + b + 1) >> 1;
   case operation::not_: return ~a;
   case operation::and_: return a & b;
   case operation::or_: return a | b;
   case operation::xor_: return a ^ b;
   case operation::shl: return a << (b & 31);
   case operation::addc: accumulate((a + b) >> 32); return a + b;
   case operation::subb: accumulate(a < b); return a - b;
   case operation::mach: {
      // A `mul` has left the product with the low half of the second source in the accumulator.
      const uint64_t product = uint64_t(accumulator.integer) + (uint64_t(a * (b >> 16)) << 16);
      accumulate(uint32_t(product));
      return int64_t(product) >> 32;
   }
   case operation::dp4a: return a + dot_of_bytes(in, uint32_t(b), uint32_t(c));
   case operation::math: return integer_math(math_function(in.function), a, b);
   default: return bit_result(in, uint32_t(a), uint32_t(b), uint32_t(c));
   }
}

/// Gives the result the destination's type. `integer` stays wide, as the accumulator keeps it.
element converted(const instruction &in, element result, bool of_floats, uint32_t control)
{
   const data_type type = in.destination.type;
   if (is_float(type)) {
      double real = of_floats ? result.real : double(result.integer);
      if (in.saturates)
         real = real > 0 ? std::min(real, 1.0) : 0;
      real = flushed(rounded(real, type, control), type, control);
      return {.real = real,
              .bits = type == data_type::hf ? small_float_bits(float(real), 10)
                                            : std::bit_cast<uint32_t>(float(real))};
   }
   const int64_t most = low_bits(8 * bytes_of(type) - is_signed(type));
   const int64_t least = is_signed(type) ? -most - 1 : 0;
   if (of_floats && !std::isnan(result.real))
      result.integer = int64_t(std::clamp(result.real, double(least), double(most)));
   else if (in.saturates)
      result.integer = std::clamp(result.integer, least, most);
   return {.integer = result.integer, .bits = uint32_t(result.integer)};
}

element modified(const instruction &in, const operand &source, element value, uint32_t control)
{
   const bool is_logical = in.op >= operation::not_ && in.op <= operation::xor_;
   if (source.is_absolute)
      value = {std::abs(value.integer), std::abs(value.real), value.bits};
   if (source.is_negated)
      value = {is_logical ? ~value.integer : -value.integer, -value.real, value.bits};
   if (is_float(source.type))
      value.real = flushed(value.real, source.type, control);
   return value;
}

/// The source that the instruction passes on, if it is one that does so.
std::optional<unsigned> chosen_source(const instruction &in, const source_values &values,
                                      bool passes)
{
   const bool of_floats = is_float(in.sources[0].type);
   if (in.op == operation::mov)
      return 0;
   if (in.op == operation::csel)
      return !compares(in.test, values[2], {}, of_floats);
   if (in.op != operation::sel)
      return std::nullopt;
   if (in.test == condition::none)
      return !passes;
   return !std::isnan(values[1].real) && !compares(in.test, values[0], values[1], of_floats);
}

element evaluate(const instruction &in, const source_values &values, bool passes,
                 element &accumulator, uint32_t control)
{
   const bool of_floats = is_float(in.sources[0].type);
   if (in.op == operation::cmp)
      return {.bits = compares(in.test, values[0], values[1], of_floats) ? ~0U : 0};
   element result;
   if (const std::optional<unsigned> chosen = chosen_source(in, values, passes)) {
      const operand &source = in.sources[*chosen];
      result = values[*chosen];
      // A plain copy keeps denormals and NaNs.
      if (of_floats && source.type == in.destination.type && !source.is_negated &&
          !source.is_absolute && !in.saturates &&
          (in.op != operation::sel || in.test == condition::none))
         return result;
   } else if (of_floats) {
      result.real = float_result(in, values, accumulator);
   } else {
      result.integer = integer_result(in, values, accumulator);
   }
   return converted(in, result, of_floats, control);
}

} // namespace

void thread::set_flag(const instruction &in, unsigned channel, bool value)
{
   const unsigned bit = in.flag % 2 * 16 + in.first_channel + channel;
   if (bit >= 32)
      fail("the condition reaches past its flag register");
   uint32_t &flag = flags[in.flag / 2];
   flag = (flag & ~(1U << bit)) | uint32_t(value) << bit;
}

void thread::compute(const instruction &in)
{
   const uint32_t passing = passing_channels(in);
   const uint32_t channels = enabled_channels(in) & (in.op == operation::sel ? ~0U : passing);
   // Conversions keep the denormals of halves.
   const uint32_t modes =
      control[0] | (in.op == operation::mov ? float_control::keeps_half_denormals : 0);
   if (channels != 0 && (is_float(in.sources[0].type) || is_float(in.destination.type)))
      dependencies.read(scoreboard::control_start, 4, false);
   if (in.writes_accumulator || in.destination.is(accumulator_register))
      is_accumulator_clear = in.op == operation::mov && in.ignores_mask && in.width == 16 &&
                             in.sources[0].is_immediate() && in.sources[0].bits == 0;
   const unsigned count = in.source_count();
   std::array<element, 32> results;
   for_each_channel(channels, [&](unsigned channel) {
      source_values values;
      for (unsigned i = 0; i < count; i++)
         values[i] = modified(in, in.sources[i], load(in, in.sources[i], channel), modes);
      results[channel] = evaluate(in, values, passing >> channel & 1, accumulators[channel], modes);
   });

   const data_type type = in.destination.type;
   const bool sets_flag =
      in.test != condition::none && in.op != operation::sel && in.op != operation::csel;
   const bool accumulates = in.writes_accumulator && in.op != operation::mach &&
                            in.op != operation::addc && in.op != operation::subb;
   for_each_channel(channels, [&](unsigned channel) {
      const element &result = results[channel];
      store(in, channel, result);
      if (accumulates)
         accumulators[channel] = result;
      if (sets_flag && in.op == operation::cmp)
         set_flag(in, channel, result.bits != 0);
      else if (sets_flag)
         set_flag(in, channel,
                  compares(in.test, element_of(result.bits, type), {}, is_float(type)));
   });
}

} // namespace tepui::sim::xe
