#include "compiler/ir/evaluate.h"

#include <algorithm>
#include <bit>
#include <cmath>

// Floats are computed as doubles and rounded once. For addition, multiplication, division and
// square roots that gives the correctly rounded float or half, since a double has more than twice
// their precision (Figueroa, "When is double rounding innocuous?").

namespace tepui {
namespace {

struct evaluation {
   const ir_expression &node;
   std::span<const ir_scalar *const> operands;
   ir_scalar *result;

   const ir_type &type(unsigned operand) const { return *node.operand(operand)->type; }
   unsigned width() const { return type(0).components; }

   /// A scalar operand stands for every component, and a missing one is 0.
   ir_scalar bits(unsigned operand, unsigned i) const
   {
      if (operand >= operands.size())
         return 0;
      return operands[operand][type(operand).components == 1 ? 0 : i];
   }

   template <typename Number = double>
   Number get(unsigned operand, unsigned i) const
   {
      if constexpr (std::is_same_v<Number, double>)
         return to_double(bits(operand, i), type(0).base);
      else if constexpr (std::is_same_v<Number, int64_t>)
         return to_integer(bits(operand, i), type(0).base);
      else
         return bits(operand, i);
   }

   void set(unsigned i, double value) const { result[i] = from_double(value, node.type->base); }

   template <std::integral Integer>
   void set(unsigned i, Integer value) const
   {
      if (node.type->is_float())
         set(i, double(value));
      else
         result[i] = ir_scalar(value) & scalar_mask(node.type->base);
   }
};

using evaluator = void (*)(const evaluation &);

template <typename Number, typename Formula>
void each_component(const evaluation &e, Formula formula)
{
   for (unsigned i = 0; i < e.node.type->components; i++) {
      e.set(i, formula(e.get<Number>(0, i), e.get<Number>(1, i), e.get<Number>(2, i),
                       e.get<Number>(3, i), e.type(0).base));
   }
}

/// The formula moves bits about, whatever they stand for.
template <typename Formula>
void each_bit_pattern(const evaluation &e, Formula formula)
{
   for (unsigned i = 0; i < e.node.type->components; i++) {
      e.result[i] =
         formula(e.bits(0, i), e.bits(1, i), e.bits(2, i), e.bits(3, i), e.type(0).base) &
         scalar_mask(e.node.type->base);
   }
}

template <typename Formula>
void each_wrapping(const evaluation &e, Formula formula)
{
   if (e.type(0).is_float())
      each_component<double>(e, formula);
   else
      each_component<uint64_t>(e, formula);
}

template <typename Formula>
void each_ordered(const evaluation &e, Formula formula)
{
   if (e.type(0).is_signed())
      each_component<int64_t>(e, formula);
   else
      each_wrapping(e, formula);
}

// What the table's formulas call

template <typename Number>
Number smaller(Number a, Number b)
{
   return b < a || std::isnan(double(a)) ? b : a;
}

template <typename Number>
Number larger(Number a, Number b)
{
   return a < b || std::isnan(double(a)) ? b : a;
}

template <typename Number>
Number magnitude(Number a)
{
   if constexpr (std::is_floating_point_v<Number>)
      return std::fabs(a);
   else
      return a > 0 ? a : Number(-uint64_t(a));
}

template <typename Number>
Number quotient(Number a, Number b)
{
   if constexpr (std::is_integral_v<Number>) {
      if (b == 0)
         return -1;
      if (std::is_signed_v<Number> && b == Number(-1))
         return Number(-uint64_t(a));
   }
   return a / b;
}

template <typename Number>
Number truncated_remainder(Number a, Number b)
{
   if constexpr (std::is_floating_point_v<Number>)
      return std::fmod(a, b);
   else
      return Number(uint64_t(a) - uint64_t(quotient(a, b)) * uint64_t(b));
}

template <typename Number>
Number floored_remainder(Number a, Number b)
{
   if constexpr (std::is_floating_point_v<Number>) {
      return a - b * std::floor(a / b);
   } else {
      const Number rest = truncated_remainder(a, b);
      return rest != 0 && b != 0 && (rest > 0) != (b > 0) ? rest + b : rest;
   }
}

ir_scalar high_product(ir_scalar a, ir_scalar b, base_type base)
{
   __extension__ using wide = unsigned __int128;
   const auto widen = [&](ir_scalar bits) {
      return is_signed(base) ? wide(to_integer(bits, base)) : wide(bits);
   };
   return ir_scalar(widen(a) * widen(b) >> bit_size(base));
}

double fused(double a, double b, double c, base_type base)
{
   return base == base_type::float32 ? std::fmaf(float(a), float(b), float(c)) : std::fma(a, b, c);
}

double hermite(double position)
{
   const double t = smaller(larger(position, 0.0), 1.0);
   return t * t * (3 - 2 * t);
}

/// Whatever rounding mode the host program has set.
double round_to_even(double a)
{
   return std::isinf(a) ? a : std::copysign(a - std::remainder(a, 1.0), a);
}

double signed_fraction(double a)
{
   double whole = 0;
   return std::modf(a, &whole);
}

double significand_of(double a)
{
   int exponent = 0;
   return std::frexp(a, &exponent);
}

int exponent_of(double a)
{
   int exponent = 0;
   std::frexp(a, &exponent);
   return std::isfinite(a) ? exponent : 0;
}

/// OpQuantizeToF16 flushes what would be a subnormal half.
double quantize_to_half(double a)
{
   const double rounded = to_double(from_double(a, base_type::float16), base_type::float16);
   return std::fabs(rounded) < 0x1p-14 ? std::copysign(0.0, a) : rounded;
}

ir_scalar shifted_right(ir_scalar a, unsigned count, base_type base)
{
   return is_signed(base) ? ir_scalar(to_integer(a, base) >> count) : a >> count;
}

int highest_significant_bit(ir_scalar a, base_type base)
{
   const bool is_negative = is_signed(base) && to_integer(a, base) < 0;
   return int(std::bit_width(is_negative ? ~a & scalar_mask(base) : a)) - 1;
}

ir_scalar reversed(ir_scalar a, base_type base)
{
   ir_scalar result = 0;
   for (unsigned i = 0; i < bit_size(base); i++)
      result = result << 1 | (a >> i & 1);
   return result;
}

ir_scalar low_bits(ir_scalar count)
{
   return count >= 64 ? ~ir_scalar{0} : (ir_scalar{1} << count) - 1;
}

ir_scalar extracted(ir_scalar a, ir_scalar offset, ir_scalar count, base_type base)
{
   const ir_scalar field = a >> offset % 64 & low_bits(count);
   const bool is_negative = is_signed(base) && count > 0 && (field >> (count - 1) % 64 & 1);
   return is_negative ? field | ~low_bits(count) : field;
}

ir_scalar inserted(ir_scalar a, ir_scalar field, ir_scalar offset, ir_scalar count)
{
   const ir_scalar mask = low_bits(count) << offset % 64;
   return (a & ~mask) | (field << offset % 64 & mask);
}

// Operations on whole values

void copy_part(const evaluation &e, uint64_t index)
{
   const uint32_t offset = e.type(0).part_offset(index < e.type(0).part_count() ? index : 0);
   std::copy_n(e.operands[0] + offset, e.node.type->components, e.result);
}

void evaluate_member(const evaluation &e)
{
   copy_part(e, e.node.member_index());
}

void evaluate_index(const evaluation &e)
{
   copy_part(e, e.bits(1, 0));
}

void evaluate_swizzle(const evaluation &e)
{
   for (unsigned i = 0; i < e.node.swizzle().count; i++)
      e.result[i] = e.operands[0][e.node.swizzle().components[i]];
}

void evaluate_construct(const evaluation &e)
{
   ir_scalar *next = e.result;
   for (unsigned i = 0; i < e.operands.size(); i++)
      next = std::copy_n(e.operands[i], e.type(i).components, next);
}

void evaluate_convert(const evaluation &e)
{
   const base_type from = e.type(0).base;
   const base_type to = e.node.type->base;
   for (unsigned i = 0; i < e.width(); i++) {
      const int64_t integer = e.get<int64_t>(0, i);
      if (is_float(from) || to == base_type::boolean)
         e.set(i, e.get(0, i));
      else if (to == base_type::float32) // A 64-bit integer would round twice through a double.
         e.set(i, double(is_signed(from) ? float(integer) : float(uint64_t(integer))));
      else if (is_signed(from))
         e.set(i, integer);
      else
         e.set(i, uint64_t(integer));
   }
}

void evaluate_bitcast(const evaluation &e)
{
   const unsigned from_bytes = byte_size(e.type(0).base);
   const unsigned to_bytes = byte_size(e.node.type->base);
   std::fill_n(e.result, e.node.type->components, 0);
   for (unsigned i = 0; i < from_bytes * e.width(); i++) {
      const ir_scalar byte = e.operands[0][i / from_bytes] >> i % from_bytes * 8 & 0xff;
      e.result[i / to_bytes] |= byte << i % to_bytes * 8;
   }
}

void evaluate_ldexp(const evaluation &e)
{
   for (unsigned i = 0; i < e.width(); i++) {
      const double exponent = to_double(e.bits(1, i), e.type(1).base);
      e.set(i, std::ldexp(e.get(0, i), int(std::clamp(exponent, -4096.0, 4096.0))));
   }
}

void evaluate_any(const evaluation &e)
{
   e.set(0, std::count(e.operands[0], e.operands[0] + e.width(), 1) > 0);
}

void evaluate_all(const evaluation &e)
{
   e.set(0, std::count(e.operands[0], e.operands[0] + e.width(), 0) == 0);
}

constexpr double largest_normalized(base_type field)
{
   return double(scalar_mask(field) >> unsigned(is_signed(field)));
}

template <base_type Field>
void evaluate_pack(const evaluation &e)
{
   e.result[0] = 0;
   for (unsigned i = 0; i < e.width(); i++) {
      double value = e.get(0, i);
      if (is_integer(Field)) {
         value = smaller(larger(value, is_signed(Field) ? -1.0 : 0.0), 1.0);
         value = round_to_even(float(value * largest_normalized(Field)));
      }
      e.result[0] |= from_double(value, Field) << i * bit_size(Field);
   }
}

template <base_type Field>
void evaluate_unpack(const evaluation &e)
{
   for (unsigned i = 0; i < e.node.type->components; i++) {
      const double value =
         to_double(e.bits(0, 0) >> i * bit_size(Field) & scalar_mask(Field), Field);
      e.set(i, is_float(Field) ? value : std::max(value / largest_normalized(Field), -1.0));
   }
}

/// Starts from -0, the one number that leaves every addend as it is.
template <typename Term>
double sum(unsigned count, Term term)
{
   double total = -0.0;
   for (unsigned i = 0; i < count; i++)
      total += term(i);
   return total;
}

double dot(const evaluation &e, unsigned left, unsigned right)
{
   return sum(e.width(), [&](unsigned i) { return e.get(left, i) * e.get(right, i); });
}

void evaluate_dot(const evaluation &e)
{
   e.set(0, dot(e, 0, 1));
}

void evaluate_length(const evaluation &e)
{
   e.set(0, std::sqrt(dot(e, 0, 0)));
}

void evaluate_distance(const evaluation &e)
{
   const auto squared = [&](unsigned i) { return std::pow(e.get(0, i) - e.get(1, i), 2); };
   e.set(0, std::sqrt(sum(e.width(), squared)));
}

void evaluate_normalize(const evaluation &e)
{
   for (unsigned i = 0; i < e.width(); i++)
      e.set(i, e.get(0, i) / std::sqrt(dot(e, 0, 0)));
}

void evaluate_cross(const evaluation &e)
{
   for (unsigned i = 0; i < 3; i++) {
      const unsigned j = (i + 1) % 3;
      const unsigned k = (i + 2) % 3;
      e.set(i, e.get(0, j) * e.get(1, k) - e.get(1, j) * e.get(0, k));
   }
}

void evaluate_reflect(const evaluation &e)
{
   for (unsigned i = 0; i < e.width(); i++)
      e.set(i, e.get(0, i) - 2 * dot(e, 0, 1) * e.get(1, i));
}

void evaluate_refract(const evaluation &e)
{
   const double eta = e.get(2, 0);
   const double cosine = dot(e, 0, 1);
   const double k = 1 - eta * eta * (1 - cosine * cosine);
   for (unsigned i = 0; i < e.width(); i++)
      e.set(i, k < 0 ? 0 : eta * e.get(0, i) - (eta * cosine + std::sqrt(k)) * e.get(1, i));
}

void evaluate_face_forward(const evaluation &e)
{
   for (unsigned i = 0; i < e.width(); i++)
      e.set(i, dot(e, 1, 2) < 0 ? e.get(0, i) : -e.get(0, i));
}

void evaluate_matrix_multiply(const evaluation &e)
{
   // A vector on the left is a matrix of one row.
   const unsigned rows = e.type(0).is_matrix() ? e.type(0).rows : 1;
   const unsigned inner = e.type(1).rows;
   for (unsigned i = 0; i < e.node.type->components; i++) {
      const auto term = [&](unsigned k) {
         return e.get(0, k * rows + i % rows) * e.get(1, i / rows * inner + k);
      };
      e.set(i, e.type(1).is_scalar() ? e.get(0, i) * e.get(1, 0) : sum(inner, term));
   }
}

void evaluate_outer_product(const evaluation &e)
{
   for (unsigned i = 0; i < e.node.type->components; i++)
      e.set(i, e.get(0, i % e.width()) * e.get(1, i / e.width()));
}

void evaluate_transpose(const evaluation &e)
{
   const unsigned rows = e.type(0).rows;
   for (unsigned i = 0; i < e.width(); i++)
      e.result[i % rows * e.type(0).columns + i / rows] = e.operands[0][i];
}

/// The determinant of the columns and rows whose bits are set.
double minor_of(const evaluation &e, unsigned columns, unsigned rows)
{
   if (columns == 0)
      return 1;
   const unsigned column = std::countr_zero(columns);
   const ir_swizzle kept = ir_swizzle::of_mask(rows);
   return sum(kept.count, [&](unsigned i) {
      const unsigned row = kept.components[i];
      return (i % 2 ? -1 : 1) * e.get(0, column * e.type(0).rows + row) *
             minor_of(e, columns ^ 1U << column, rows ^ 1U << row);
   });
}

void evaluate_determinant(const evaluation &e)
{
   const unsigned all = low_bits(e.type(0).rows);
   e.set(0, minor_of(e, all, all));
}

void evaluate_inverse(const evaluation &e)
{
   const unsigned size = e.type(0).rows;
   const unsigned all = low_bits(size);
   const double determinant = minor_of(e, all, all);
   for (unsigned i = 0; i < e.width(); i++) {
      const unsigned column = i / size;
      const unsigned row = i % size;
      const double minor = minor_of(e, all ^ 1U << row, all ^ 1U << column);
      e.set(i, ((column + row) % 2 ? -minor : minor) / determinant);
   }
}

// The last column of the opcode table. A formula sees one component of each operand as a, b, c and
// d: as doubles (REAL); as doubles or wrapping integers (WRAPPING); as doubles or integers with the
// type's sign (ORDERED); or as raw bits (BITS). `base` is the first operand's base type.
#define FORMULA(driver, formula)                                                                   \
   [](const evaluation &e) {                                                                       \
      driver(e, []([[maybe_unused]] auto a, [[maybe_unused]] auto b, [[maybe_unused]] auto c,      \
                   [[maybe_unused]] auto d, [[maybe_unused]] base_type base) { return formula; }); \
   }
#define REAL(formula) FORMULA(each_component<double>, formula)
#define WRAPPING(formula) FORMULA(each_wrapping, formula)
#define ORDERED(formula) FORMULA(each_ordered, formula)
#define BITS(formula) FORMULA(each_bit_pattern, formula)
#define WHOLE(function) function
#define NONE nullptr

constexpr evaluator evaluators[opcode_count] = {
#define OP(name, types, domain, properties, payload, evaluation) evaluation,
#include "compiler/ir/opcodes.inc"
};

} // namespace

bool can_evaluate(opcode op)
{
   return evaluators[unsigned(op)] != nullptr;
}

void evaluate(const ir_expression &node, std::span<const ir_scalar *const> operands,
              ir_scalar *result)
{
   evaluators[unsigned(node.op)]({node, operands, result});
}

} // namespace tepui
