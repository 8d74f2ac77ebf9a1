// The operations that LLVM would turn into calls, traps or slow code on the host.

#include "compiler/targets/cpu/host_stage.h"

namespace tepui::host {
namespace {

lanes power_of_two(const lanes &exponent)
{
   return ((exponent.to(int64) + 1023) << 52).as(float64);
}

lanes scale_by_exponent(const lanes &value, const lanes &exponent)
{
   // Past these bounds every result is zero or infinite.
   if (value.type != float64)
      return (value.to(float64) * power_of_two(clamp(exponent, -400, 400))).to(value.type);
   const lanes bounded = clamp(exponent, -2200, 2200);
   const lanes third = bounded / 3;
   return value * power_of_two(third) * power_of_two(third) * power_of_two(bounded - 2 * third);
}

/// One instruction, where preferring a number to a NaN takes three. Shaders count on a bound to
/// replace a NaN, as GPUs do, so a uniform operand goes where it wins.
lanes loose_extreme(opcode op, lanes left, lanes right)
{
   if (left.known() || (left.is_uniform() && !right.is_uniform()))
      std::swap(left, right);
   return op == opcode::min ? min(left, right) : max(left, right);
}

lanes float_operation(opcode op, const lanes_list &operands, bool is_precise)
{
   const lanes &value = operands[0];
   const auto in_single_precision = [&](lanes (*function)(const lanes &)) {
      return function(value.to(float32)).to(value.type);
   };
   switch (op) {
   case opcode::fract: return value - floor(value);
   case opcode::exp2: return in_single_precision(exp2);
   case opcode::log2: return in_single_precision(log2);
   case opcode::sin: return in_single_precision(sin);
   case opcode::cos: return in_single_precision(cos);
   default: break;
   }
   if (is_precise)
      return {};
   switch (op) {
   case opcode::inverse_sqrt: return value.type == float32 ? inverse_sqrt(value) : lanes();
   case opcode::fma: return multiply_add(value, operands[1], operands[2]);
   case opcode::min:
   case opcode::max: return loose_extreme(op, value, operands[1]);
   case opcode::clamp: return clamp(value, operands[1], operands[2]);
   default: return {};
   }
}

} // namespace

llvm_value host_stage::arithmetic(opcode op, base_type base, value_list operands)
{
   const bool depends_on_sign =
      op == opcode::shift_right || op == opcode::divide || op == opcode::remainder;
   if (operands.size() == 2 && (base == uint32 || (base == int32 && !depends_on_sign))) {
      if (llvm_value patterned = patterns.apply(op, operands[0], operands[1]))
         return patterned;
   }

   lanes_list values;
   for (llvm_value operand : operands)
      values.push_back(code.wrap(operand, base));
   if (op == opcode::ldexp) {
      const lanes exponent = code.wrap(build.convert(operands[1], build.i32, true), int32);
      return scale_by_exponent(values[0], exponent).value;
   }
   if (is_float(base))
      return float_operation(op, values, build.is_precise()).value;
   if (op == opcode::divide)
      return (values[0] / values[1]).value;
   return op == opcode::remainder ? (values[0] % values[1]).value : nullptr;
}

llvm_value host_stage::conversion(llvm_value value, base_type from, base_type to)
{
   return code.wrap(value, from).to(to).value;
}

} // namespace tepui::host
