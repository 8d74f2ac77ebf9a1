#include "sim/amd/vector_operations.h"

#include "compiler/ir/scalar.h"
#include "sim/amd/float_rules.h"

namespace tepui::sim::navi {
namespace {

using u16 = uint16_t;
using i16 = int16_t;
using u32 = uint32_t;
using i32 = int32_t;
using u64 = uint64_t;
using i64 = int64_t;
using f16 = half;
using f32 = float;
using f64 = double;
using carried = flagged<unbounded<u32>>;

carried carrying(i64 sum)
{
   return {sum, sum >> 32 != 0};
}

i64 signed24(u32 value)
{
   return sign_extend(value, 24);
}

i64 unsigned24(u32 value)
{
   return value & 0xffffff;
}

i64 middle(i64 a, i64 b, i64 c)
{
   return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

u32 pair_of(u32 low, u32 high)
{
   return (low & 0xffff) | high << 16;
}

u32 permute_bytes(u32 high, u32 low, u32 selectors)
{
   const u64 bytes = u64(high) << 32 | low;
   u32 result = 0;
   for (unsigned i = 0; i < 32; i += 8) {
      // After the eight bytes come the signs of the four halves, then zeros, then ones.
      const u32 which = selectors >> i & 0xff;
      const bool is_set =
         which > 12 || (which >= 8 && which < 12 && bytes >> (16 * which - 113) & 1);
      result |= u32(which < 8 ? bytes >> 8 * which & 0xff : is_set ? 0xff : 0) << i;
   }
   return result;
}

/// Sums a function of the fields of two words.
template <typename Combine>
i64 sum_fields(u32 a, u32 b, unsigned bits, bool is_signed, Combine combine)
{
   const auto field = [&](u32 word, unsigned first) {
      return is_signed ? sign_extend(word >> first, bits) : i64(word >> first & low_bits(bits));
   };
   i64 sum = 0;
   for (unsigned first = 0; first < 32; first += bits)
      sum += combine(field(a, first), field(b, first));
   return sum;
}

i64 dot(u32 a, u32 b, unsigned bits, bool is_signed)
{
   return sum_fields(a, b, bits, is_signed, std::multiplies());
}

i64 distance(u32 a, u32 b, unsigned bits)
{
   return sum_fields(a, b, bits, false, [](i64 x, i64 y) { return std::abs(x - y); });
}

f32 dot_halves(u32 a, u32 b, f32 sum)
{
   return f32(half_value(a) * half_value(b) + half_value(a >> 16) * half_value(b >> 16) + sum);
}

template <typename Value>
u32 relate(Value a, Value b)
{
   return a < b ? is_less : a == b ? is_equal : a > b ? is_greater : is_unordered;
}

// clang-format off
#define OP(name, result, parameters, expression)                                                   \
   operation<([] parameters -> result { return expression; })>("v_" name)

/// The same operation on several types, with one to three sources of the type `T`.
#define TYPED(name, T, arity, expression) OP(name "_" #T, T, arity(T), T(expression))
#define ONE(T) (T a)
#define TWO(T) (T a, T b)
#define THREE(T) (T a, T b, T c)
#define SHORT_FLOATS(name, arity, expression)                                                      \
   TYPED(name, f16, arity, expression), TYPED(name, f32, arity, expression)
#define FLOATS(name, arity, expression)                                                            \
   SHORT_FLOATS(name, arity, expression), TYPED(name, f64, arity, expression)
#define INTEGERS(name, arity, expression)                                                          \
   TYPED(name, i16, arity, expression), TYPED(name, u16, arity, expression),                       \
   TYPED(name, i32, arity, expression), TYPED(name, u32, arity, expression)

/// A double holds the exact sum, product or root of narrower floats, or rounds as if it did.
constexpr vector_operation float_operations[] = {
   FLOATS("add", TWO, a + b),
   FLOATS("mul", TWO, a * b),
   SHORT_FLOATS("sub", TWO, a - b),
   SHORT_FLOATS("subrev", TWO, b - a),
   OP("fma_f16", f16, THREE(f16), std::fma(a.value, b.value, c.value)),
   OP("fma_f32", f32, THREE(f32), std::fma(a, b, c)),
   OP("fma_f64", f64, THREE(f64), std::fma(a, b, c)),
   OP("mul_legacy_f32", f32, TWO(f32), a == 0 || b == 0 ? 0 : a * b),
   OP("fma_legacy_f32", f32, THREE(f32), a == 0 || b == 0 ? c + 0 : std::fma(a, b, c)),
   OP("dot2_f32_f16", f32, (u32 a, u32 b, f32 c), dot_halves(a, b, c)),
   FLOATS("min", TWO, smaller(a, b)),
   FLOATS("max", TWO, larger(a, b)),
   SHORT_FLOATS("min3", THREE, smaller(smaller(a, b), c)),
   SHORT_FLOATS("max3", THREE, larger(larger(a, b), c)),
   SHORT_FLOATS("med3", THREE, median(a, b, c)),

   FLOATS("floor", ONE, std::floor(f64(a))),
   FLOATS("ceil", ONE, std::ceil(f64(a))),
   FLOATS("trunc", ONE, std::trunc(f64(a))),
   FLOATS("rndne", ONE, std::nearbyint(f64(a))),
   OP("fract_f16", f16, ONE(f16), fraction(a, 10)),
   OP("fract_f32", f32, ONE(f32), f32(fraction(a, 23))),
   OP("fract_f64", f64, ONE(f64), fraction(a, 52)),
   FLOATS("frexp_mant", ONE, significand_of(a)),
   OP("frexp_exp_i16_f16", i16, ONE(f16), i16(exponent_of(a))),
   OP("frexp_exp_i32_f32", i32, ONE(f32), exponent_of(a)),
   OP("frexp_exp_i32_f64", i32, ONE(f64), exponent_of(a)),
   OP("ldexp_f16", f16, (f16 a, i16 b), std::ldexp(a.value, b)),
   OP("ldexp_f32", f32, (f32 a, i32 b), std::ldexp(a, b)),
   OP("ldexp_f64", f64, (f64 a, i32 b), std::ldexp(a, b)),

   FLOATS("rcp", ONE, 1 / f64(a)),
   OP("rcp_iflag_f32", f32, ONE(f32), 1 / a),
   FLOATS("sqrt", ONE, std::sqrt(f64(a))),
   FLOATS("rsq", ONE, 1 / std::sqrt(f64(a))),
   SHORT_FLOATS("exp", ONE, std::exp2(f64(a))),
   SHORT_FLOATS("log", ONE, std::log2(f64(a))),
   SHORT_FLOATS("sin", ONE, sine_of_turns(a, 0)),
   SHORT_FLOATS("cos", ONE, sine_of_turns(a, 0.25)),
   OP("div_scale_f32", flagged<f32>, THREE(f32), scale_for_division(a, b, c)),
   OP("div_scale_f64", flagged<f64>, THREE(f64), scale_for_division(a, b, c)),
   OP("div_fmas_f32", f32, (f32 a, f32 b, f32 c, bool d), finish_division(a, b, c, d)),
   OP("div_fmas_f64", f64, (f64 a, f64 b, f64 c, bool d), finish_division(a, b, c, d)),
   FLOATS("div_fixup", THREE, fix_division<f64>(a, b, c)),

   OP("cubeid_f32", f32, THREE(f32), on_cube(a, b, c).face),
   OP("cubesc_f32", f32, THREE(f32), on_cube(a, b, c).s),
   OP("cubetc_f32", f32, THREE(f32), on_cube(a, b, c).t),
   OP("cubema_f32", f32, THREE(f32), on_cube(a, b, c).major),
};

#define CONVERT(To, From) OP("cvt_" #To "_" #From, To, ONE(From), To(f64(a)))
#define SATURATE(To, From) OP("cvt_" #To "_" #From, To, ONE(From), to_saturated<To>(a))

constexpr vector_operation conversions[] = {
   CONVERT(f16, f32), CONVERT(f16, i16), CONVERT(f16, u16),
   CONVERT(f32, f16), CONVERT(f32, f64), CONVERT(f32, i32), CONVERT(f32, u32),
   CONVERT(f64, f32), CONVERT(f64, i32), CONVERT(f64, u32),
   SATURATE(i16, f16), SATURATE(u16, f16),
   SATURATE(i32, f32), SATURATE(u32, f32), SATURATE(i32, f64), SATURATE(u32, f64),
   OP("cvt_flr_i32_f32", i32, ONE(f32), to_saturated<i32>(std::floor(a))),
   OP("cvt_rpi_i32_f32", i32, ONE(f32), to_saturated<i32>(std::floor(a + 0.5))),
   OP("cvt_f32_ubyte0", f32, ONE(u32), f32(a & 0xff)),
   OP("cvt_f32_ubyte1", f32, ONE(u32), f32(a >> 8 & 0xff)),
   OP("cvt_f32_ubyte2", f32, ONE(u32), f32(a >> 16 & 0xff)),
   OP("cvt_f32_ubyte3", f32, ONE(u32), f32(a >> 24)),
   OP("cvt_off_f32_i4", f32, ONE(u32), f32(sign_extend(a, 4)) / 16),
   OP("cvt_pkrtz_f16_f32", u32, TWO(f32), pair_of(half_towards_zero(a), half_towards_zero(b))),
   OP("cvt_pknorm_i16_f32", u32, TWO(f32), pair_of(to_normalized(a, true), to_normalized(b, true))),
   OP("cvt_pknorm_i16_f16", u32, TWO(f16), pair_of(to_normalized(a, true), to_normalized(b, true))),
   OP("cvt_pknorm_u16_f32", u32, TWO(f32),
      pair_of(to_normalized(a, false), to_normalized(b, false))),
   OP("cvt_pknorm_u16_f16", u32, TWO(f16),
      pair_of(to_normalized(a, false), to_normalized(b, false))),
   OP("cvt_pk_i16_i32", u32, TWO(i32), pair_of(to_saturated<i16>(a), to_saturated<i16>(b))),
   OP("cvt_pk_u16_u32", u32, TWO(u32), pair_of(to_saturated<u16>(a), to_saturated<u16>(b))),
   OP("cvt_pk_u8_f32", u32, (f32 a, u32 b, u32 c),
      (c & ~(0xffU << b % 4 * 8)) | u32(to_saturated<uint8_t>(a)) << b % 4 * 8),
   OP("pack_b32_f16", u32, TWO(f16), pair_of(half_bits(a), half_bits(b))),
};

constexpr vector_operation integer_operations[] = {
   OP("mov_b32", u32, ONE(u32), a),
   OP("cndmask_b32", u32, (u32 a, u32 b, bool c), c ? b : a),

   OP("add_nc_u16", unbounded<u16>, TWO(u16), a + b),
   OP("sub_nc_u16", unbounded<u16>, TWO(u16), a - b),
   OP("add_nc_i16", unbounded<i16>, TWO(i16), a + b),
   OP("sub_nc_i16", unbounded<i16>, TWO(i16), a - b),
   OP("add_nc_u32", unbounded<u32>, TWO(u32), i64(a) + b),
   OP("sub_nc_u32", unbounded<u32>, TWO(u32), i64(a) - b),
   OP("subrev_nc_u32", unbounded<u32>, TWO(u32), i64(b) - a),
   OP("add_nc_i32", unbounded<i32>, TWO(i32), i64(a) + b),
   OP("sub_nc_i32", unbounded<i32>, TWO(i32), i64(a) - b),
   OP("add_co_u32", carried, TWO(u32), carrying(i64(a) + b)),
   OP("sub_co_u32", carried, TWO(u32), carrying(i64(a) - b)),
   OP("subrev_co_u32", carried, TWO(u32), carrying(i64(b) - a)),
   OP("add_co_ci_u32", carried, (u32 a, u32 b, bool c), carrying(i64(a) + b + c)),
   OP("sub_co_ci_u32", carried, (u32 a, u32 b, bool c), carrying(i64(a) - b - c)),
   OP("subrev_co_ci_u32", carried, (u32 a, u32 b, bool c), carrying(i64(b) - a - c)),
   OP("add3_u32", u32, THREE(u32), a + b + c),
   OP("xad_u32", u32, THREE(u32), (a ^ b) + c),
   OP("lshl_add_u32", u32, THREE(u32), (a << b % 32) + c),
   OP("add_lshl_u32", u32, THREE(u32), (a + b) << c % 32),

   OP("mul_lo_u16", u16, TWO(u16), u16(u32(a) * b)),
   OP("mul_lo_u32", u32, TWO(u32), a * b),
   OP("mul_hi_u32", u32, TWO(u32), u32(u64(a) * b >> 32)),
   OP("mul_hi_i32", i32, TWO(i32), i32(i64(a) * b >> 32)),
   OP("mul_u32_u24", unbounded<u32>, TWO(u32), unsigned24(a) * unsigned24(b)),
   OP("mul_i32_i24", unbounded<i32>, TWO(u32), signed24(a) * signed24(b)),
   OP("mul_hi_u32_u24", u32, TWO(u32), u32(unsigned24(a) * unsigned24(b) >> 32)),
   OP("mul_hi_i32_i24", u32, TWO(u32), u32(signed24(a) * signed24(b) >> 32)),
   OP("mad_u16", unbounded<u16>, THREE(u16), i64(a) * b + c),
   OP("mad_i16", unbounded<i16>, THREE(i16), i64(a) * b + c),
   OP("mad_u32_u16", unbounded<u32>, (u16 a, u16 b, u32 c), i64(a) * b + c),
   OP("mad_i32_i16", unbounded<i32>, (i16 a, i16 b, i32 c), i64(a) * b + c),
   OP("mad_u32_u24", unbounded<u32>, THREE(u32), unsigned24(a) * unsigned24(b) + c),
   OP("mad_i32_i24", unbounded<i32>, THREE(i32), signed24(a) * signed24(b) + c),
   OP("mad_u64_u32", flagged<u64>, (u32 a, u32 b, u64 c),
      (flagged<u64>{u64(a) * b + c, u64(a) * b + c < c})),
   OP("mad_i64_i32", flagged<u64>, (i32 a, i32 b, i64 c),
      (flagged<u64>{u64(i64(a) * b) + c, __int128(a) * b + c < 0})),
   OP("dot2_u32_u16", unbounded<u32>, THREE(u32), dot(a, b, 16, false) + c),
   OP("dot4_u32_u8", unbounded<u32>, THREE(u32), dot(a, b, 8, false) + c),
   OP("dot8_u32_u4", unbounded<u32>, THREE(u32), dot(a, b, 4, false) + c),
   OP("dot2_i32_i16", unbounded<i32>, THREE(i32), dot(a, b, 16, true) + c),
   OP("dot4_i32_i8", unbounded<i32>, THREE(i32), dot(a, b, 8, true) + c),
   OP("dot8_i32_i4", unbounded<i32>, THREE(i32), dot(a, b, 4, true) + c),
   OP("sad_u8", unbounded<u32>, THREE(u32), distance(a, b, 8) + c),
   OP("sad_u16", unbounded<u32>, THREE(u32), distance(a, b, 16) + c),
   OP("sad_u32", unbounded<u32>, THREE(u32), distance(a, b, 32) + c),

   INTEGERS("min", TWO, std::min(a, b)),
   INTEGERS("max", TWO, std::max(a, b)),
   INTEGERS("min3", THREE, std::min({a, b, c})),
   INTEGERS("max3", THREE, std::max({a, b, c})),
   INTEGERS("med3", THREE, middle(a, b, c)),

   OP("not_b32", u32, ONE(u32), ~a),
   OP("and_b32", u32, TWO(u32), a & b),
   OP("or_b32", u32, TWO(u32), a | b),
   OP("xor_b32", u32, TWO(u32), a ^ b),
   OP("xnor_b32", u32, TWO(u32), ~(a ^ b)),
   OP("or3_b32", u32, THREE(u32), a | b | c),
   OP("xor3_b32", u32, THREE(u32), a ^ b ^ c),
   OP("and_or_b32", u32, THREE(u32), (a & b) | c),
   OP("lshl_or_b32", u32, THREE(u32), a << b % 32 | c),
   OP("lshlrev_b16", u16, TWO(u16), u16(b << a % 16)),
   OP("lshrrev_b16", u16, TWO(u16), u16(b >> a % 16)),
   OP("ashrrev_i16", i16, (u16 a, i16 b), i16(b >> a % 16)),
   OP("lshlrev_b32", u32, TWO(u32), b << a % 32),
   OP("lshrrev_b32", u32, TWO(u32), b >> a % 32),
   OP("ashrrev_i32", i32, (u32 a, i32 b), b >> a % 32),
   OP("lshlrev_b64", u64, (u32 a, u64 b), b << a % 64),
   OP("lshrrev_b64", u64, (u32 a, u64 b), b >> a % 64),
   OP("ashrrev_i64", i64, (u32 a, i64 b), b >> a % 64),
   OP("alignbit_b32", u32, THREE(u32), u32((u64(a) << 32 | b) >> c % 32)),
   OP("alignbyte_b32", u32, THREE(u32), u32((u64(a) << 32 | b) >> c % 4 * 8)),
   OP("perm_b32", u32, THREE(u32), permute_bytes(a, b, c)),
   OP("bfe_u32", u32, THREE(u32), u32(a >> b % 32 & low_bits(c % 32))),
   OP("bfe_i32", i32, (i32 a, u32 b, u32 c), c % 32 ? i32(sign_extend(a >> b % 32, c % 32)) : 0),
   OP("bfi_b32", u32, THREE(u32), (a & b) | (~a & c)),
   OP("bfm_b32", u32, TWO(u32), u32(low_bits(a % 32) << b % 32)),
   OP("bfrev_b32", u32, ONE(u32), u32(reverse_bits(a, 32))),
   OP("bcnt_u32_b32", u32, TWO(u32), std::popcount(a) + b),
   OP("ffbl_b32", i32, ONE(u32), lowest_one(a)),
   OP("ffbh_u32", i32, ONE(u32), zeros_above(a, 32)),
   OP("ffbh_i32", i32, ONE(i32), zeros_above(a ^ a >> 31, 32)),
   OP("mbcnt_lo_u32_b32", u32, (u32 a, u32 b, lane_number c),
      std::popcount(a & low_bits(c.value)) + b),
   OP("mbcnt_hi_u32_b32", u32, (u32 a, u32 b, lane_number c),
      std::popcount(a & low_bits(c.value) >> 32) + b),
};

#define COMPARE(T) OP(#T, u32, TWO(T), relate<T>(a, b))
/// v_cmp_class is "equal" for a value of one of the classes. It sees denormals in any mode.
#define CLASSIFY(name, T, mantissa_bits)                                                           \
   OP("class_" name, u32, (T a, u32 b), b >> class_of(a, 8 * sizeof(T), mantissa_bits) & 1 ? is_equal : 0)

constexpr vector_operation comparisons[] = {
   COMPARE(f16), COMPARE(f32), COMPARE(f64),
   COMPARE(i16), COMPARE(i32), COMPARE(i64),
   COMPARE(u16), COMPARE(u32), COMPARE(u64),
   CLASSIFY("f16", u16, 10), CLASSIFY("f32", u32, 23), CLASSIFY("f64", u64, 52),
};
// clang-format on

#undef OP
#undef TYPED
#undef ONE
#undef TWO
#undef THREE
#undef SHORT_FLOATS
#undef FLOATS
#undef INTEGERS
#undef CONVERT
#undef SATURATE
#undef COMPARE
#undef CLASSIFY

const vector_operation *find_in(std::span<const vector_operation> table, std::string_view name)
{
   const auto found = std::ranges::find(table, name, &vector_operation::name);
   return found == table.end() ? nullptr : &*found;
}

} // namespace

const vector_operation *find_vector_operation(std::string_view name)
{
   const vector_operation *found = find_in(float_operations, name);
   found = found ? found : find_in(conversions, name);
   return found ? found : find_in(integer_operations, name);
}

const vector_operation *find_comparison(std::string_view type)
{
   return find_in(comparisons, "v_" + std::string(type));
}

double half_value(uint64_t bits)
{
   // Every colour that is exported comes through here.
   const uint32_t exponent = bits >> 10 & 0x1f, sign = uint32_t(bits >> 15 & 1) << 31;
   if (exponent != 0 && exponent != 0x1f)
      return std::bit_cast<float>(sign | ((uint32_t(bits & 0x7fff) << 13) + ((127 - 15) << 23)));
   return bits & 0x7fff ? to_double(bits & 0xffff, base_type::float16) : std::bit_cast<float>(sign);
}

uint16_t half_bits(double value)
{
   return uint16_t(from_double(value, base_type::float16));
}

} // namespace tepui::sim::navi
