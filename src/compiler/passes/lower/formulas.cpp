// Operations in terms of simpler ones. The formulas are those of GLSL 4.60, chapter 8, and their
// accuracy is within Vulkan's "Precision of Individual Operations".

#include "compiler/passes/lower/formula.h"

#include <numbers>

namespace tepui::lowering_steps {
namespace {

using std::numbers::pi;

term absolute(term x)
{
   return x.apply(opcode::abs);
}

term clamped(term x, double low, double high)
{
   return x.apply(opcode::clamp, x.number(low), x.number(high));
}

/// A float that is not negative, with the sign bit of another.
term with_sign_of(term magnitude, term sign)
{
   const base_type base = magnitude.type()->base;
   const base_type word = integer_base(bit_size(base), false);
   const term sign_bits = sign.bitcast(word);
   const term sign_bit = sign_bits & sign_bits.bits(ir_scalar{1} << (bit_size(base) - 1));
   return (magnitude.bitcast(word) | sign_bit).bitcast(base);
}

// Arithmetic

term integer_modulo(term x, term y)
{
   const term rest = x.apply(opcode::remainder, y);
   if (!x.type()->is_signed())
      return rest;
   const term kept = rest.keep();
   const term has_other_sign =
      kept.apply(opcode::not_equal, x.number(0)).apply(opcode::logical_and, (kept ^ y) < 0);
   return choose(has_other_sign, kept + y, kept);
}

term linear_blend(term x, term y, term a)
{
   // The short form saves an instruction, but need not give y itself when a is 1.
   if (x.formulas->builder.is_precise || a.model->is_constant())
      return x * (1 - a) + y * a;
   return x + (y - x) * a;
}

term quantized_to_half(term x)
{
   ir_builder &builder = x.formulas->builder;
   const bool was_precise = std::exchange(builder.is_precise, true);
   const term rounded = x.convert(base_type::float16).convert(x.type()->base).keep();
   builder.is_precise = was_precise;
   return choose(absolute(rounded) < 0x1p-14, with_sign_of(x.number(0), x), rounded);
}

// Transcendental functions. The polynomials are minimax fits for relative error, which is below
// 6e-6; Vulkan allows 4096 units in the last place, or 2.4e-4.

/// The coefficients run from the highest power down.
term polynomial(term x, std::initializer_list<double> coefficients)
{
   const term variable = x.keep();
   std::optional<term> sum;
   for (const double coefficient : coefficients)
      sum = sum ? *sum * variable + coefficient : x.number(coefficient);
   return *sum;
}

/// The angle of a point in the first quadrant, from its smaller coordinate over its larger.
term first_quadrant_angle(term y, term x)
{
   const term ratio = (y.apply(opcode::min, x) / y.apply(opcode::max, x)).keep();
   const term angle = (ratio * polynomial(ratio * ratio, {-0.013480307, 0.057476908, -0.121238717,
                                                          0.195635799, -0.332994581, 0.999995629}))
                         .keep();
   return choose(x < y, pi / 2 - angle, angle);
}

term arc_tangent(term y, term x)
{
   // The result at the origin is undefined, but shaders expect a number there.
   const term width = absolute(x).apply(opcode::max, x.number(0x1p-126));
   const term angle = first_quadrant_angle(absolute(y), width.keep()).keep();
   return with_sign_of(choose(x < 0, pi - angle, angle), y);
}

/// For x from 0 to 1.
term positive_arc_cosine(term x)
{
   return (1 - x).apply(opcode::sqrt) *
          polynomial(x, {0.00859172988, -0.0356432822, 0.0845964741, -0.214110796, 1.57078744});
}

term arc_cosine(term x)
{
   const term angle = positive_arc_cosine(absolute(x)).keep();
   return choose(x < 0, pi - angle, angle);
}

term arc_sine(term x)
{
   // Near 0, a difference from pi/2 would have no correct digits left.
   const term near_zero =
      x * polynomial(x * x, {0.0650674815, 0.0714840389, 0.166852192, 0.999998491});
   const term far = with_sign_of(pi / 2 - positive_arc_cosine(absolute(x)), x);
   return choose(absolute(x) < 0.5, near_zero, far);
}

term hyperbolic_tangent(term x)
{
   // Past 10 the result rounds to 1, and the exponential would soon overflow.
   const term growth = (clamped(x, -10, 10) * 2).apply(opcode::exp).keep();
   return (growth - 1) / (growth + 1);
}

std::optional<term> single_precision_function(opcode op, term x, term y)
{
   using enum opcode;
   switch (op) {
   case exp: return (x * std::numbers::log2e).apply(exp2);
   case log: return x.apply(log2) * std::numbers::ln2;
   case pow: return (x.apply(log2) * y).apply(exp2);
   case tan: return x.apply(sin) / x.apply(cos);
   case asin: return arc_sine(x);
   case acos: return arc_cosine(x);
   case atan: return with_sign_of(first_quadrant_angle(absolute(x), x.number(1)), x);
   case atan2: return arc_tangent(x, y);
   case sinh: return (x.apply(exp) - (-x).apply(exp)) * 0.5;
   case cosh: return (x.apply(exp) + (-x).apply(exp)) * 0.5;
   case tanh: return hyperbolic_tangent(x);
   case asinh: return with_sign_of((absolute(x) + (x * x + 1).apply(sqrt)).apply(log), x);
   case acosh: return (x + (x * x - 1).apply(sqrt)).apply(log);
   case atanh: return ((1 + x) / (1 - x)).apply(log) * 0.5;
   default: return std::nullopt;
   }
}

// Geometry

term combine_components(term vector, opcode op)
{
   term result = vector.component(0);
   for (unsigned i = 1; i < vector.type()->rows; i++)
      result = result.apply(op, vector.component(i));
   return result;
}

term dot_product(term x, term y)
{
   term sum = x.component(0) * y.component(0);
   for (unsigned i = 1; i < x.type()->rows; i++)
      sum = sum + x.component(i) * y.component(i);
   return sum;
}

term cross_product(term x, term y)
{
   const auto rotate = [](term vector, uint8_t by) {
      const ir_swizzle order{3, {by, uint8_t((by + 1) % 3), uint8_t((by + 2) % 3)}};
      return vector.formulas->wrap(vector.formulas->builder.swizzle(vector.clone(), order));
   };
   return rotate(x, 1) * rotate(y, 2) - rotate(y, 1) * rotate(x, 2);
}

term refracted(term incident, term normal, term ratio)
{
   const term cosine = normal.apply(opcode::dot, incident).keep();
   const term k = (1 - ratio * ratio * (1 - cosine * cosine)).keep();
   return choose(k < 0, incident.number(0),
                 ratio * incident - (ratio * cosine + k.apply(opcode::sqrt)) * normal);
}

// Bits

/// The largest value of a normalised field.
double field_scale(base_type field)
{
   return double(scalar_mask(field) >> is_signed(field));
}

term pack_fields(term vector, base_type field)
{
   term fields = vector;
   if (is_float(field)) {
      fields = vector.convert(field).bitcast(base_type::uint16).convert(base_type::uint32);
   } else {
      const term scaled = clamped(vector, is_signed(field) ? -1 : 0, 1) * field_scale(field);
      fields = scaled.apply(opcode::round_even).convert(integer_base(32, is_signed(field)));
      if (is_signed(field))
         fields = fields.bitcast(base_type::uint32) & double(scalar_mask(field));
   }
   fields = fields.keep();
   term word = fields.component(0);
   for (unsigned i = 1; i < vector.type()->rows; i++)
      word = word | fields.component(i) << i * bit_size(field);
   return word;
}

term unpack_fields(term word, base_type field)
{
   ir_builder &builder = word.formulas->builder;
   const unsigned bits = bit_size(field);
   ir_expression *parts[4];
   for (unsigned i = 0; i < 32 / bits; i++) {
      term part = word >> i * bits;
      if (is_float(field))
         part = part.convert(base_type::uint16).bitcast(field);
      else if (is_signed(field))
         part = (word << (32 - (i + 1) * bits)).bitcast(base_type::int32) >> (32 - bits);
      else
         part = part & double(scalar_mask(field));
      parts[i] = part.convert(base_type::float32).clone();
   }
   const term values = word.formulas->wrap(
      builder.construct(vector_type(base_type::float32, 32 / bits), std::span(parts, 32 / bits)));
   if (is_float(field))
      return values;
   const term scaled = values / field_scale(field);
   return is_signed(field) ? scaled.apply(opcode::max, scaled.number(-1)) : scaled;
}

// A shift by the whole width is undefined, so both of these treat a count of 0 apart.

term extract_field(term value, term offset, term count)
{
   const term spare = bit_size(value.type()->base) - count;
   return choose(count.apply(opcode::equal, count.number(0)), value.number(0),
                 (value << (spare - offset)) >> spare);
}

term insert_field(term value, term inserted, term offset, term count)
{
   const base_type base = value.type()->base;
   const term ones = value.component(0).bitcast(integer_base(bit_size(base), false)).bits(~0ULL);
   const term field = (ones >> (bit_size(base) - count)) << offset;
   const term mask = choose(count.apply(opcode::equal, count.number(0)), ones.number(0), field)
                        .bitcast(base)
                        .keep();
   return (value & mask.apply(opcode::bit_not)) | (inserted << offset & mask);
}

} // namespace

std::optional<term> expand_arithmetic(opcode op, term_list operands)
{
   using enum opcode;
   const term x = operands.front();
   const term z = operands.back();
   const bool is_real = x.type()->is_float();
   switch (op) {
   case clamp: return x.apply(max, operands[1]).apply(min, z);
   case clamp_number: return x.apply(max_number, operands[1]).apply(min_number, z);
   case mix: return linear_blend(x, operands[1], z);
   case step: return choose(z < x, x.number(0), x.number(1));
   case smoothstep: {
      const term t = clamped((z - x) / (operands[1] - x), 0, 1).keep();
      return t * t * (3 - 2 * t);
   }
   case sign:
      if (!is_real)
         return clamped(x, -1, 1);
      return choose(0 < x, x.number(1), choose(x < 0, x.number(-1), x.number(0)));
   case modulo: return is_real ? x - z * (x / z).apply(floor) : integer_modulo(x, z);
   case remainder: return is_real ? std::optional(x - z * (x / z).apply(trunc)) : std::nullopt;
   case fract: return x - x.apply(floor);
   case modf_fraction:
      return with_sign_of(choose(x.apply(is_inf), x.number(0), absolute(x - x.apply(trunc))), x);
   case quantize_to_half: return quantized_to_half(x);
   case any: return combine_components(x, logical_or);
   case all: return combine_components(x, logical_and);
   default: return std::nullopt;
   }
}

std::optional<term> expand_transcendental(opcode op, term_list operands)
{
   // Half precision is too coarse for the steps. No language has these for doubles.
   if (op < opcode::exp || op > opcode::atanh)
      return std::nullopt;
   const std::optional<term> result =
      single_precision_function(op, operands.front().convert(base_type::float32),
                                operands.back().convert(base_type::float32));
   return result ? std::optional(result->convert(operands[0].type()->base)) : std::nullopt;
}

std::optional<term> expand_geometry(opcode op, term_list operands)
{
   using enum opcode;
   const term x = operands.front();
   const term z = operands.back();
   const bool is_scalar = x.type()->is_scalar();
   switch (op) {
   case dot: return dot_product(x, z);
   case length: return is_scalar ? absolute(x) : x.apply(dot, x).apply(sqrt);
   case distance: return (x - z).apply(length);
   case normalize: return is_scalar ? x.apply(sign) : x * x.apply(dot, x).apply(inverse_sqrt);
   case cross: return cross_product(x, z);
   case reflect: return x - 2 * z.apply(dot, x) * z;
   case refract: return refracted(x, operands[1], z);
   case face_forward: return choose(z.apply(dot, operands[1]) < 0, x, -x);
   default: return std::nullopt;
   }
}

std::optional<term> expand_bits(opcode op, term_list operands)
{
   using enum opcode;
   const term x = operands.front();
   const auto as_word = [&](size_t index) { return operands[index].convert(base_type::uint32); };
   switch (op) {
   case bitfield_extract: return extract_field(x, as_word(1), as_word(2));
   case bitfield_insert: return insert_field(x, operands[1], as_word(2), as_word(3));
   case pack_unorm_2x16: return pack_fields(x, base_type::uint16);
   case pack_snorm_2x16: return pack_fields(x, base_type::int16);
   case pack_unorm_4x8: return pack_fields(x, base_type::uint8);
   case pack_snorm_4x8: return pack_fields(x, base_type::int8);
   case pack_half_2x16: return pack_fields(x, base_type::float16);
   case unpack_unorm_2x16: return unpack_fields(x, base_type::uint16);
   case unpack_snorm_2x16: return unpack_fields(x, base_type::int16);
   case unpack_unorm_4x8: return unpack_fields(x, base_type::uint8);
   case unpack_snorm_4x8: return unpack_fields(x, base_type::int8);
   case unpack_half_2x16: return unpack_fields(x, base_type::float16);
   default: return std::nullopt;
   }
}

} // namespace tepui::lowering_steps
