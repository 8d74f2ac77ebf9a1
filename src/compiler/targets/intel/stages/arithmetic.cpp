#include "compiler/targets/intel/stages/stage_target.h"

namespace tepui::intel {
namespace {

/// What takes more than a few words' work on 64-bit integers.
class wide_arithmetic {
public:
   explicit wide_arithmetic(llvm_builder &build) : build(build) {}

   llvm_value multiply_high(llvm_value left, llvm_value right, bool has_sign)
   {
      llvm_value lowest = build.multiply(low(left), low(right));
      llvm_value first = build.add(build.multiply(high(left), low(right)), high(lowest));
      llvm_value second = build.add(build.multiply(low(left), high(right)), low(first));
      llvm_value result =
         build.add(build.multiply(high(left), high(right)), build.add(high(first), high(second)));
      if (!has_sign)
         return result;
      return build.subtract(
         result, build.add(build.bit_and(sign(left), right), build.bit_and(sign(right), left)));
   }

   /// Long division, a bit each time round. The quotient takes the dividend's place as that leaves.
   llvm_value divide(llvm_value left, llvm_value right, bool has_sign, bool wants_remainder)
   {
      llvm_value dividend = has_sign ? with_sign(left, sign(left)) : left;
      llvm_value divisor = has_sign ? with_sign(right, sign(right)) : right;
      llvm_block before = build.current_block();
      llvm_block head = build.create_block();
      llvm_block after = build.create_block();
      build.branch(head);
      build.enter(head);
      llvm_value count = build.phi(build.i32);
      llvm_value bits = build.phi(build.i64);
      llvm_value rest = build.phi(build.i64);
      llvm_value raised =
         build.bit_or(build.shift_left(rest, number(1)), build.shift_right(bits, number(63)));
      llvm_value fits = build.compare(comparison::less_equal, divisor, raised);
      llvm_value remainder = build.select(fits, build.subtract(raised, divisor), raised);
      llvm_value quotient =
         build.bit_or(build.shift_left(bits, number(1)), build.convert(fits, build.i64));
      llvm_value counted = build.add(count, build.word(1));
      for (const auto &[phi, first, next] :
           {std::tuple(count, build.word(0), counted), std::tuple(bits, dividend, quotient),
            std::tuple(rest, number(0), remainder)}) {
         build.add_incoming(phi, first, before);
         build.add_incoming(phi, next, head);
      }
      build.branch(build.compare(comparison::equal, counted, build.word(64)), after, head);
      build.enter(after);
      llvm_value result = wants_remainder ? remainder : quotient;
      return has_sign ? with_sign(result, sign(wants_remainder ? left : build.bit_xor(left, right)))
                      : result;
   }

   /// Converts the top 32 bits that matter, made odd if any below are set, so it rounds once.
   llvm_value to_float(llvm_value value, bool has_sign)
   {
      llvm_value magnitude = has_sign ? with_sign(value, sign(value)) : value;
      llvm_value zeros =
         build.call("llvm.ctlz", {build.convert(high(magnitude), build.i32), build.boolean(false)});
      llvm_value moved = build.shift_left(magnitude, build.convert(zeros, build.i64));
      llvm_value top = build.bit_or(build.convert(high(moved), build.i32),
                                    build.min(build.convert(moved, build.i32), build.word(1)));
      llvm_value scale =
         build.shift_left(build.subtract(build.word(127 + 32), zeros), build.word(23));
      if (has_sign)
         scale = build.bit_or(
            scale, build.shift_left(build.convert(sign(value), build.i32), build.word(31)));
      return build.multiply(build.convert(top, build.f32), build.bitcast(scale, build.f32));
   }

   llvm_value from_float(llvm_value value)
   {
      llvm_value magnitude = build.call("llvm.fabs", {value});
      llvm_value upper =
         build.call("llvm.trunc", {build.multiply(magnitude, build.real(build.f32, 0x1p-32))});
      llvm_value lower = build.call("llvm.fma", {upper, build.real(build.f32, -0x1p32), magnitude});
      llvm_value whole = build.bitcast(
         build.gather({build.convert(lower, build.i32), build.convert(upper, build.i32)}),
         build.i64);
      return with_sign(whole,
                       sign(build.convert(build.bitcast(value, build.i32), build.i64, true)));
   }

private:
   llvm_value number(uint64_t value) { return build.constant(build.i64, value); }
   llvm_value low(llvm_value value) { return build.bit_and(value, number(UINT32_MAX)); }
   llvm_value high(llvm_value value) { return build.shift_right(value, number(32)); }
   /// 0 or -1.
   llvm_value sign(llvm_value value) { return build.shift_right(value, number(63), true); }
   llvm_value with_sign(llvm_value value, llvm_value sign)
   {
      return build.subtract(build.bit_xor(value, sign), sign);
   }

   llvm_builder &build;
};

llvm_value divide_floats(stage_target &target, llvm_value dividend, llvm_value divisor)
{
   llvm_builder &build = target.build;
   llvm_value inverse = target.math(math_function::inverse, divisor);
   llvm_value estimate = build.multiply(dividend, inverse);
   if (!build.is_precise())
      return estimate;
   // One step of Newton's method. It means nothing for a zero or an infinity.
   llvm_value error = build.call("llvm.fma", {build.negate(estimate), divisor, dividend});
   llvm_value better = build.call("llvm.fma", {error, inverse, estimate});
   llvm_value has_error =
      build.compare(comparison::less, build.real(build.f32, 0), build.call("llvm.fabs", {error}));
   llvm_value is_number = build.compare(comparison::equal, better, better);
   return build.select(build.bit_and(has_error, is_number), better, estimate);
}

/// In two steps, since the exponents of floats differ by more than one float can scale.
llvm_value scale_float(llvm_builder &build, llvm_value value, llvm_value exponent)
{
   exponent = build.min(build.max(exponent, build.word(-252U), true), build.word(254), true);
   llvm_value half = build.shift_right(exponent, build.word(1), true);
   for (llvm_value step : {half, build.subtract(exponent, half)}) {
      llvm_value factor = build.shift_left(build.add(step, build.word(127)), build.word(23));
      value = build.multiply(value, build.bitcast(factor, build.f32));
   }
   return value;
}

llvm_value float_arithmetic(stage_target &target, opcode op, value_list operands)
{
   llvm_builder &build = target.build;
   const auto real = [&](unsigned index) { return build.convert(operands[index], build.f32); };
   switch (op) {
   case opcode::divide: return divide_floats(target, real(0), real(1));
   case opcode::inverse_sqrt: return target.math(math_function::inverse_sqrt, real(0));
   case opcode::fract: return target.call(primitive::fract, build.f32, {real(0)});
   case opcode::ldexp:
      return scale_float(build, real(0), build.convert(operands[1], build.i32, true));
   default: return nullptr;
   }
}

} // namespace

llvm_value stage_target::math(math_function function, llvm_value operand)
{
   if (function == math_function::inverse && build.constant_bits(operand))
      return build.divide(build.real(build.f32, 1), operand);
   return call(primitive::math, build.f32, {operand, build.word(uint32_t(function))});
}

llvm_value stage_target::arithmetic(opcode op, base_type base, value_list operands)
{
   if (is_float(base)) {
      llvm_value result = float_arithmetic(*this, op, operands);
      return result ? build.convert(result, build.type_of(base)) : nullptr;
   }
   if (op == opcode::multiply_high && bit_size(base) == 32) {
      return call(primitive::multiply_high, build.i32,
                  {operands[0], operands[1], build.boolean(is_signed(base))});
   }
   if (bit_size(base) != 64)
      return nullptr;
   if (op == opcode::multiply_high)
      return wide_arithmetic(build).multiply_high(operands[0], operands[1], is_signed(base));
   if (op != opcode::divide && op != opcode::remainder)
      return nullptr;
   return wide_arithmetic(build).divide(operands[0], operands[1], is_signed(base),
                                        op == opcode::remainder);
}

llvm_value stage_target::conversion(llvm_value value, base_type from, base_type to)
{
   if (bit_size(from) == 64 && is_float(to))
      return build.convert(wide_arithmetic(build).to_float(value, is_signed(from)),
                           build.type_of(to));
   if (is_float(from) && bit_size(to) == 64)
      return wide_arithmetic(build).from_float(build.convert(value, build.f32));
   return nullptr;
}

} // namespace tepui::intel
