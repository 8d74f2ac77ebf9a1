#include "compiler/llvm/emit.h"

#include <cmath>

namespace tepui {
namespace {

/// Operations that are one LLVM intrinsic of the same operands.
const char *float_intrinsic(opcode op)
{
   switch (op) {
   case opcode::abs: return "llvm.fabs";
   case opcode::fma: return "llvm.fma";
   case opcode::floor: return "llvm.floor";
   case opcode::ceil: return "llvm.ceil";
   case opcode::trunc: return "llvm.trunc";
   case opcode::round_even: return "llvm.roundeven";
   case opcode::sqrt: return "llvm.sqrt";
   case opcode::exp2: return "llvm.exp2";
   case opcode::log2: return "llvm.log2";
   case opcode::sin: return "llvm.sin";
   case opcode::cos: return "llvm.cos";
   default: return nullptr;
   }
}

/// LLVM's shifts give poison past the width. The mask costs nothing, as hardware applies the same.
llvm_value shift_amount(llvm_builder &build, llvm_value value, llvm_value amount)
{
   llvm_type type = build.type_of(value);
   return build.bit_and(build.convert(amount, type),
                        build.constant(type, build.element_bits(value) - 1));
}

llvm_value multiply_high(llvm_builder &build, llvm_value left, llvm_value right, bool is_signed)
{
   const unsigned bits = build.element_bits(left);
   llvm_type wide = build.integer_type(2 * bits);
   left = build.convert(left, wide, is_signed);
   right = build.convert(right, wide, is_signed);
   llvm_value high =
      build.shift_right(build.multiply(left, right), build.convert(build.word(bits), wide));
   return build.convert(high, build.integer_type(bits));
}

/// The index of the lowest or highest bit that is set, or -1.
llvm_value find_bit(llvm_builder &build, llvm_value value, bool is_highest)
{
   llvm_value zeros =
      build.call(is_highest ? "llvm.ctlz" : "llvm.cttz", {value, build.boolean(true)});
   llvm_value index = build.convert(zeros, build.i32);
   if (is_highest)
      index = build.subtract(build.word(build.element_bits(value) - 1), index);
   llvm_value is_zero =
      build.compare(comparison::equal, value, build.constant(build.type_of(value), 0));
   return build.select(is_zero, build.word(~0U), index);
}

/// Scales a denormal up first, so that the exponent field tells the whole exponent.
llvm_value split_float(llvm_builder &build, llvm_value value, bool wants_exponent)
{
   llvm_type type = build.type_of(value);
   const unsigned bits = build.element_bits(value);
   const unsigned fraction_bits = bits == 16 ? 10 : bits == 32 ? 23 : 52;
   const unsigned exponent_bits = bits - 1 - fraction_bits;
   const int half_exponent = (1 << (exponent_bits - 1)) - 2;
   llvm_type integer = build.integer_type(bits);

   llvm_value is_tiny = build.compare(comparison::less, build.call("llvm.fabs", {value}),
                                      build.real(type, std::ldexp(1, -half_exponent)));
   llvm_value scaled = build.multiply(value, build.real(type, std::ldexp(1, fraction_bits)));
   llvm_value pattern = build.reinterpret(build.select(is_tiny, scaled, value), integer);
   llvm_value is_zero = build.compare(comparison::equal, value, build.real(type, 0));
   if (wants_exponent) {
      llvm_value high = build.shift_right(pattern, build.constant(integer, fraction_bits));
      llvm_value bias = build.select(is_tiny, build.word(half_exponent + fraction_bits),
                                     build.word(half_exponent));
      llvm_value biased = build.field(build.convert(high, build.i32), 0, exponent_bits);
      return build.select(is_zero, build.word(0), build.subtract(biased, bias));
   }
   const uint64_t exponent_mask = ((uint64_t(1) << exponent_bits) - 1) << fraction_bits;
   pattern = build.bit_or(build.bit_and(pattern, build.constant(integer, ~exponent_mask)),
                          build.constant(integer, uint64_t(half_exponent) << fraction_bits));
   return build.select(is_zero, value, build.bitcast(pattern, type));
}

llvm_value float_arithmetic(llvm_builder &build, opcode op, value_list operands)
{
   llvm_value value = operands[0];
   llvm_type type = build.type_of(value);
   if (const char *intrinsic = float_intrinsic(op))
      return build.call(intrinsic, operands);
   switch (op) {
   case opcode::inverse_sqrt:
      return build.divide(build.real(type, 1), build.call("llvm.sqrt", {value}));
   // Lowering expands it, but the optimiser finds it again.
   case opcode::fract: return build.subtract(value, build.call("llvm.floor", {value}));
   case opcode::ldexp:
      return build.call("llvm.ldexp", {value, build.convert(operands[1], build.i32, true)});
   case opcode::frexp_significand: return split_float(build, value, false);
   case opcode::frexp_exponent: return split_float(build, value, true);
   case opcode::is_nan: return build.compare(comparison::unordered, value, value);
   case opcode::is_inf:
      return build.compare(comparison::equal, build.call("llvm.fabs", {value}),
                           build.real(type, INFINITY));
   default: return nullptr;
   }
}

llvm_value integer_arithmetic(llvm_builder &build, opcode op, bool is_signed, value_list operands)
{
   llvm_value value = operands[0];
   switch (op) {
   case opcode::remainder: return build.remainder(value, operands[1], is_signed);
   case opcode::multiply_high: return multiply_high(build, value, operands[1], is_signed);
   case opcode::abs: return build.call("llvm.abs", {value, build.boolean(false)});
   case opcode::logical_not:
   case opcode::bit_not: return build.bit_not(value);
   case opcode::logical_and:
   case opcode::bit_and: return build.bit_and(value, operands[1]);
   case opcode::logical_or:
   case opcode::bit_or: return build.bit_or(value, operands[1]);
   case opcode::bit_xor: return build.bit_xor(value, operands[1]);
   case opcode::shift_left: return build.shift_left(value, shift_amount(build, value, operands[1]));
   case opcode::shift_right:
      return build.shift_right(value, shift_amount(build, value, operands[1]), is_signed);
   case opcode::bit_count: return build.convert(build.call("llvm.ctpop", {value}), build.i32);
   case opcode::bit_reverse: return build.call("llvm.bitreverse", {value});
   case opcode::find_lsb: return find_bit(build, value, false);
   case opcode::find_msb:
      if (is_signed) {
         llvm_value top = build.constant(build.type_of(value), build.element_bits(value) - 1);
         value = build.bit_xor(value, build.shift_right(value, top, true));
      }
      return find_bit(build, value, true);
   default: return nullptr;
   }
}

llvm_value common_arithmetic(llvm_builder &build, opcode op, base_type base, value_list operands)
{
   const bool has_sign = is_signed(base);
   llvm_value left = operands.front();
   llvm_value right = operands.back();
   switch (op) {
   case opcode::negate: return build.negate(left);
   case opcode::add: return build.add(left, right);
   case opcode::subtract: return build.subtract(left, right);
   case opcode::multiply: return build.multiply(left, right);
   case opcode::divide: return build.divide(left, right, has_sign);
   case opcode::min:
   case opcode::min_number: return build.min(left, right, has_sign);
   case opcode::max:
   case opcode::max_number: return build.max(left, right, has_sign);
   case opcode::clamp:
   case opcode::clamp_number:
      return build.min(build.max(left, operands[1], has_sign), right, has_sign);
   case opcode::less: return build.compare(comparison::less, left, right, has_sign);
   case opcode::less_equal: return build.compare(comparison::less_equal, left, right, has_sign);
   case opcode::equal: return build.compare(comparison::equal, left, right);
   case opcode::not_equal: return build.compare(comparison::not_equal, left, right);
   case opcode::select: return build.select(operands[0], operands[1], operands[2]);
   default:
      return is_float(base) ? float_arithmetic(build, op, operands)
                            : integer_arithmetic(build, op, has_sign, operands);
   }
}

} // namespace

std::bitset<opcode_count> operations_to_expand()
{
   using enum opcode;
   std::bitset<opcode_count> operations;
   for (const opcode op :
        {quantize_to_half, remainder, modulo, sign, mix, step, smoothstep, fract, modf_fraction,
         exp, log, pow, any, all, bitfield_extract, bitfield_insert, fwidth})
      operations.set(size_t(op));
   constexpr std::pair<opcode, opcode> ranges[] = {
      {tan, atanh}, {pack_unorm_2x16, unpack_half_2x16}, {dot, face_forward}};
   for (const auto &[first, last] : ranges) {
      for (size_t op = size_t(first); op <= size_t(last); op++)
         operations.set(op);
   }
   return operations;
}

llvm_value emit_arithmetic(shader_target &target, opcode op, base_type base, value_list operands)
{
   if (llvm_value result = target.arithmetic(op, base, operands))
      return result;
   if (llvm_value result = common_arithmetic(target.build, op, base, operands))
      return result;
   target.refuse(fmt::format("'{}' on {}", info(op).name, name_of(base)));
}

llvm_value emit_conversion(llvm_builder &build, llvm_value value, base_type from, base_type to)
{
   if (to == base_type::boolean)
      return build.compare(comparison::not_equal, value, build.constant(build.type_of(from), 0));
   return build.convert(value, build.type_of(to), is_signed(is_float(from) ? to : from));
}

components split_vector(llvm_builder &build, llvm_value vector, unsigned count)
{
   components scalars;
   for (unsigned i = 0; i < count; i++)
      scalars.push_back(build.element(vector, i));
   return scalars;
}

atomic_operation atomic_call::operation() const
{
   using enum atomic_operation;
   switch (op) {
   case opcode::atomic_add: return is_float(base) ? float_add : add;
   case opcode::atomic_min:
      return is_float(base) ? float_min : is_signed(base) ? signed_min : unsigned_min;
   case opcode::atomic_max:
      return is_float(base) ? float_max : is_signed(base) ? signed_max : unsigned_max;
   case opcode::atomic_and: return bit_and;
   case opcode::atomic_or: return bit_or;
   case opcode::atomic_xor: return bit_xor;
   case opcode::atomic_compare_exchange: return compare_exchange;
   default: return exchange;
   }
}

} // namespace tepui
