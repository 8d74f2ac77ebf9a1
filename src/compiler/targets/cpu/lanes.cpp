// The values of lanes.h, and their arithmetic.

#include "compiler/targets/cpu/lanes.h"

#include "compiler/llvm/emit.h"

namespace tepui::host {
namespace {

/// Two operands, with any C++ number made a constant.
struct operand_pair {
   operand_pair(lane_builder &code, const lanes &first, const lanes &second)
      : code(code), build(code.build), type(first.code || !second.code ? first.type : second.type),
        left(code.constant(type, first).value), right(code.constant(type, second).value)
   {
   }
   operand_pair(const lanes &first, const lanes &second)
      : operand_pair(first.code ? *first.code : *second.code, first, second)
   {
   }

   lanes result(llvm_value value) const { return {code, value, type}; }
   lanes apply(llvm_value (llvm_builder::*operation)(llvm_value, llvm_value)) const
   {
      return result((build.*operation)(left, right));
   }
   lanes compare(comparison how, bool is_swapped = false) const
   {
      return {
         code,
         build.compare(how, is_swapped ? right : left, is_swapped ? left : right, is_signed(type)),
         boolean};
   }

   lane_builder &code;
   llvm_builder &build;
   base_type type;
   llvm_value left;
   llvm_value right;
};

lanes call_intrinsic(const char *name, const lanes &value, llvm_value flag = nullptr)
{
   llvm_builder &build = value.code->build;
   return value.code->wrap(
      flag ? build.call(name, {value.value, flag}) : build.call(name, {value.value}), value.type);
}

operand_pair shift_operands(const lanes &value, const lanes &amount)
{
   const lanes shifted = value.code ? value : amount.code->constant(value.type, value);
   const lanes count =
      amount.code ? amount.to(value.type) : shifted.code->constant(value.type, amount);
   return {shifted, count & (bit_size(value.type) - 1)};
}

lanes divide_integers(const operand_pair &operands, bool wants_remainder)
{
   const base_type type = operands.type;
   const lanes left = operands.result(operands.left);
   lanes right = operands.result(operands.right);
   llvm_builder &build = operands.build;
   if (!right.known() && !(left.is_uniform() && right.is_uniform()) && bit_size(type) <= 32) {
      // No processor divides vectors of integers, but floats of twice the bits are exact enough.
      const base_type real = bit_size(type) == 32 ? float64 : float32;
      const bool was_precise = build.is_precise();
      build.set_precise(true);
      const base_type word = integer_base(32, is_signed(type));
      const lanes quotient = (left.to(real) / right.to(real)).to(word).to(type);
      build.set_precise(was_precise);
      return wants_remainder ? left - quotient * right : quotient;
   }

   const bool is_minus_one = is_signed(type) && build.is_all_ones(right.value);
   if (right.known().value_or(0) == 0 || is_minus_one) {
      lanes traps = right == 0;
      if (is_signed(type))
         traps = traps | ((right == -1) & (left == uint64_t(1) << (bit_size(type) - 1)));
      right = select(traps, 1, right);
   }
   return operands.result(wants_remainder
                             ? build.remainder(left.value, right.value, is_signed(type))
                             : build.divide(left.value, right.value, is_signed(type)));
}

} // namespace

std::optional<uint64_t> lanes::known() const
{
   if (value)
      return llvm_builder::constant_bits(value);
   return exists() && !is_float(type) ? std::optional(literal_bits()) : std::nullopt;
}

lanes lanes::to(base_type other) const
{
   if (!code) {
      lanes number = *this;
      number.type = other;
      return number;
   }
   llvm_value converted = emit_conversion(code->build, value, type, other);
   return {*code, is_float(type) && is_integer(other) ? code->build.freeze(converted) : converted,
           other};
}

lanes lanes::as(base_type other) const
{
   return {*code, code->build.reinterpret(value, code->build.type_of(other)), other};
}

lanes lanes::spread() const
{
   return {*code, code->build.spread(value, code->type_of(varying(type))), type};
}

lanes lanes::at(const lanes &lane) const
{
   if (is_uniform())
      return *this;
   const lanes index = code->constant(uint32, lane.to(uint32)) & (code->width - 1);
   if (type == boolean)
      return (bits_of(*this) >> index & 1) != 0;
   return {*code, code->build.element_at(value, index.value), type};
}

lanes lanes::with(const lanes &lane, const lanes &uniform) const
{
   const lanes index = code->constant(uint32, lane.to(uint32));
   if (!index.known())
      return select(code->lane_index() == index, uniform, *this).as(type);
   return {
      *code,
      code->build.with_element(spread().value, index.value, code->constant(type, uniform).value),
      type};
}

lanes operator+(const lanes &left, const lanes &right)
{
   return operand_pair(left, right).apply(&llvm_builder::add);
}

lanes operator-(const lanes &left, const lanes &right)
{
   return operand_pair(left, right).apply(&llvm_builder::subtract);
}

lanes operator*(const lanes &left, const lanes &right)
{
   return operand_pair(left, right).apply(&llvm_builder::multiply);
}

lanes operator/(const lanes &left, const lanes &right)
{
   const operand_pair operands(left, right);
   if (is_float(operands.type))
      return operands.result(operands.build.divide(operands.left, operands.right));
   return divide_integers(operands, false);
}

lanes operator%(const lanes &left, const lanes &right)
{
   return divide_integers({left, right}, true);
}

lanes operator&(const lanes &left, const lanes &right)
{
   if (!left.exists() || !right.exists())
      return left.exists() ? left : right;
   return operand_pair(left, right).apply(&llvm_builder::bit_and);
}

lanes operator|(const lanes &left, const lanes &right)
{
   return operand_pair(left, right).apply(&llvm_builder::bit_or);
}

lanes operator^(const lanes &left, const lanes &right)
{
   return operand_pair(left, right).apply(&llvm_builder::bit_xor);
}

lanes operator<<(const lanes &value, const lanes &amount)
{
   return shift_operands(value, amount).apply(&llvm_builder::shift_left);
}

lanes operator>>(const lanes &value, const lanes &amount)
{
   const operand_pair operands = shift_operands(value, amount);
   return operands.result(
      operands.build.shift_right(operands.left, operands.right, is_signed(value.type)));
}

lanes operator-(const lanes &value)
{
   return value.code->wrap(value.code->build.negate(value.value), value.type);
}

lanes operator~(const lanes &value)
{
   return value.code->wrap(value.code->build.bit_not(value.value), value.type);
}

lanes operator!(const lanes &mask)
{
   assert(mask.type == boolean);
   return ~mask;
}

lanes operator==(const lanes &left, const lanes &right)
{
   return operand_pair(left, right).compare(comparison::equal);
}

lanes operator!=(const lanes &left, const lanes &right)
{
   return operand_pair(left, right).compare(comparison::not_equal);
}

lanes operator<(const lanes &left, const lanes &right)
{
   return operand_pair(left, right).compare(comparison::less);
}

lanes operator<=(const lanes &left, const lanes &right)
{
   return operand_pair(left, right).compare(comparison::less_equal);
}

lanes operator>(const lanes &left, const lanes &right)
{
   return operand_pair(left, right).compare(comparison::less, true);
}

lanes operator>=(const lanes &left, const lanes &right)
{
   return operand_pair(left, right).compare(comparison::less_equal, true);
}

lanes select(const lanes &mask, const lanes &if_true, const lanes &if_false)
{
   if (!mask.code)
      return mask.known() == 0 ? if_false : if_true;
   assert(mask.type == boolean);
   const operand_pair choices(*mask.code, if_true, if_false);
   return choices.result(choices.build.select(mask.value, choices.left, choices.right));
}

lanes min(const lanes &left, const lanes &right)
{
   const operand_pair pair(left, right);
   return is_float(pair.type)
             ? select(left < right, left, right)
             : pair.result(pair.build.min(pair.left, pair.right, is_signed(pair.type)));
}

lanes max(const lanes &left, const lanes &right)
{
   const operand_pair pair(left, right);
   return is_float(pair.type)
             ? select(left > right, left, right)
             : pair.result(pair.build.max(pair.left, pair.right, is_signed(pair.type)));
}

lanes clamp(const lanes &value, const lanes &low, const lanes &high)
{
   return min(max(value, low), high);
}

lanes abs(const lanes &value)
{
   return is_float(value.type)
             ? call_intrinsic("llvm.fabs", value)
             : call_intrinsic("llvm.abs", value, value.code->build.boolean(false));
}

lanes floor(const lanes &value)
{
   return call_intrinsic("llvm.floor", value);
}

lanes ceil(const lanes &value)
{
   return call_intrinsic("llvm.ceil", value);
}

lanes round_even(const lanes &value)
{
   return call_intrinsic("llvm.roundeven", value);
}

lanes sqrt(const lanes &value)
{
   return call_intrinsic("llvm.sqrt", value);
}

lanes multiply_add(const lanes &left, const lanes &right, const lanes &addend)
{
   const lanes &typed = left.code ? left : right.code ? right : addend;
   if (!is_float(typed.type))
      return typed.code->constant(typed.type, left) * right + addend;
   const auto of = [&](const lanes &part) { return typed.code->constant(typed.type, part).value; };
   return typed.code->wrap(
      typed.code->build.call("llvm.fmuladd", {of(left), of(right), of(addend)}), typed.type);
}

lanes sum_of_paired_products(const lanes &left, const lanes &right)
{
#ifdef __x86_64__
   lane_builder &code = *left.code;
   llvm_builder &build = code.build;
   const char *name = code.width == 16  ? "llvm.x86.avx512.pmaddw.d.512"
                      : code.width == 8 ? "llvm.x86.avx2.pmadd.wd"
                                        : "llvm.x86.sse2.pmadd.wd";
   llvm_type halves = build.vector_type(build.i16, 2 * code.width);
   return code.wrap(build.call(name, code.type_of(varying(int32)),
                               {build.bitcast(left.spread().value, halves),
                                build.bitcast(right.spread().value, halves)}),
                    int32);
#else
   const auto high = [](const lanes &word) { return word.as(int32) >> 16; };
   return high(left << 16) * high(right << 16) + high(left) * high(right);
#endif
}

lanes bit_count(const lanes &value)
{
   return call_intrinsic("llvm.ctpop", value);
}

lanes trailing_zeros(const lanes &value)
{
   return call_intrinsic("llvm.cttz", value, value.code->build.boolean(false));
}

lanes leading_zeros(const lanes &value)
{
   return call_intrinsic("llvm.ctlz", value, value.code->build.boolean(false));
}

lanes any(const lanes &mask)
{
   return mask.is_uniform() ? mask : bits_of(mask) != 0;
}

lanes all(const lanes &mask)
{
   return mask.is_uniform() ? mask : bits_of(mask) == (1U << mask.code->width) - 1;
}

lanes bits_of(const lanes &mask)
{
   lane_builder &code = *mask.code;
   llvm_builder &build = code.build;
   if (mask.is_uniform() || build.is_all_ones(mask.value))
      return select(code.wrap(build.element(mask.value, 0), boolean), (1U << code.width) - 1, 0U);
   return {code,
           build.convert(build.bitcast(mask.value, build.integer_type(code.width)), build.i32),
           uint32};
}

lanes shuffle(const lanes &value, const std::function<unsigned(unsigned)> &source)
{
   return value.is_uniform() ? value : shuffle(value, {}, source);
}

lanes shuffle(const lanes &first, const lanes &second,
              const std::function<unsigned(unsigned)> &source)
{
   lane_builder &code = first.code ? *first.code : *second.code;
   const base_type type = first.code ? first.type : second.type;
   std::vector<int> sources;
   for (unsigned i = 0; i < code.width; i++)
      sources.push_back(int(source(i)));
   const auto vector = [&](const lanes &part) { return code.constant(type, part).spread().value; };
   return {code,
           code.build.shuffle(vector(first), second.exists() ? vector(second) : nullptr, sources),
           type};
}

lanes permute(const lanes &value, const lanes &source)
{
   if (value.is_uniform() || source.is_uniform())
      return value.at(source);
   lane_builder &code = *value.code;
   if (value.type == boolean)
      return (bits_of(value) >> (source.to(uint32) & (code.width - 1)) & 1) != 0;
   // LLVM knows this form, and makes it one instruction where there is one.
   llvm_value indices = (source.to(uint32) & (code.width - 1)).value;
   std::vector<llvm_value> parts;
   for (unsigned i = 0; i < code.width; i++)
      parts.push_back(code.build.element_at(value.value, code.build.element(indices, i)));
   return {code, code.build.gather(std::span<const llvm_value>(parts)), value.type};
}

lanes reduce(const lanes &value, const std::function<lanes(lanes, lanes)> &combine)
{
   lanes total = value;
   for (unsigned distance = value.code->width / 2; distance > 0; distance /= 2)
      total = combine(total, shuffle(total, [&](unsigned lane) { return lane ^ distance; }));
   return total.at(0);
}

} // namespace tepui::host
