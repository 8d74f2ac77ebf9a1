#include "compiler/ir/scalar.h"
#include "compiler/spirv/reader/translator.h"

#include <cmath>
#include <limits>
#include <numbers>

namespace tepui::spirv_reader {
namespace {

using namespace spv;

ir_expression *read_number(translator &reader, uint32_t id, bool is_float)
{
   ir_expression *number = reader.value(id);
   if (!number->type->is_scalar_or_vector() ||
       !(is_float ? number->type->is_float() : number->type->is_integer()))
      fail("%{} is a {}, where {} are needed", id, type_name(number->type),
           is_float ? "floats" : "integers");
   return number;
}

ir_expression *read_floats(translator &reader, uint32_t id)
{
   return read_number(reader, id, true);
}

ir_expression *read_integers(translator &reader, uint32_t id, bool has_sign)
{
   return reader.with_sign(read_number(reader, id, false), has_sign);
}

/// Converts to the instruction's result type, which must hold floats or integers.
ir_expression *convert(translator &reader, ir_expression *number, const ir_type *type,
                       bool is_float)
{
   require(is_float ? type->is_float() : type->is_integer(), "the result has the wrong type");
   return number->type == type ? number : reader.operation(opcode::convert, type, {number});
}

/// The IR counts bits and gives exponents in 32-bit integers, and SPIR-V in any.
ir_expression *as_declared(translator &reader, ir_expression *number, const ir_type *type)
{
   const bool changes_width = number->type->is_integer() && type->is_integer() &&
                              bit_size(type->base) != bit_size(number->type->base);
   return changes_width ? convert(reader, number, type, false) : reader.as_type(number, type);
}

ir_expression *bitcast(translator &reader, ir_expression *number, const ir_type *type)
{
   if (number->op == opcode::bitcast)
      number = number->operand(0);
   return number->type == type ? number : reader.operation(opcode::bitcast, type, {number});
}

/// Drops the bits that a narrower float has no room for, and brings a finite number into its range,
/// so that converting is exact and rounds toward zero.
ir_expression *truncate_for(ir_builder &builder, ir_expression *number, base_type narrow)
{
   const bool is_half = narrow == base_type::float16;
   const int digits = is_half ? 11 : 24;
   const int least_exponent = is_half ? -24 : -149;
   const double largest = is_half ? 65504 : std::numeric_limits<float>::max();

   builder.is_precise = true;
   const ir_reusable value = builder.reuse(number);
   const auto apply = [&](opcode op, auto... operands) {
      return builder.operation(op, {operands...});
   };
   const ir_reusable last_digit = builder.reuse(apply(
      opcode::max,
      apply(opcode::subtract, apply(opcode::frexp_exponent, value), builder.int_constant(digits)),
      builder.int_constant(least_exponent)));
   ir_expression *whole =
      apply(opcode::trunc, apply(opcode::ldexp, value, apply(opcode::negate, last_digit)));
   ir_expression *in_range = apply(opcode::clamp, apply(opcode::ldexp, whole, last_digit),
                                   builder.constant_number(value.type(), -largest),
                                   builder.constant_number(value.type(), largest));
   ir_expression *is_finite = apply(opcode::less, apply(opcode::abs, value),
                                    builder.constant_number(value.type(), INFINITY));
   return apply(opcode::select, is_finite, in_range, value);
}

ir_expression *read_float_conversion(translator &reader, const instruction &code,
                                     const ir_type *type)
{
   ir_expression *number = read_floats(reader, code[0]);
   const decoration *rounding =
      reader.module.find_decoration(code.result, DecorationFPRoundingMode);
   if (rounding && rounding->operands[0] == FPRoundingModeRTZ && type->is_float() &&
       bit_size(type->base) < bit_size(number->type->base))
      number = truncate_for(reader.builder, number, type->base);
   return convert(reader, number, type, true);
}

ir_expression *read_conversion(translator &reader, const instruction &code)
{
   const ir_type *type = reader.value_type(code.type);
   const ir_type *address = scalar_type(base_type::uint64);
   switch (code.op) {
   case OpConvertFToU:
   case OpConvertFToS: {
      require(type->is_integer(), "the result has the wrong type");
      const base_type base = integer_base(bit_size(type->base), code.op == OpConvertFToS);
      return reader.as_type(
         convert(reader, read_floats(reader, code[0]), with_base(type, base), false), type);
   }
   case OpConvertSToF:
   case OpConvertUToF:
      return convert(reader, read_integers(reader, code[0], code.op == OpConvertSToF), type, true);
   case OpSConvert:
   case OpUConvert:
      return convert(reader, read_integers(reader, code[0], code.op == OpSConvert), type, false);
   case OpFConvert: return read_float_conversion(reader, code, type);
   case OpConvertPtrToU: {
      ir_expression *pointer = reader.value(code[0]);
      require(pointer->type->is_reference(), "the operand is not a physical pointer");
      return convert(reader, bitcast(reader, pointer, address), type, false);
   }
   case OpConvertUToPtr:
      require(type->is_reference(), "the result is not a physical pointer");
      return bitcast(reader, convert(reader, read_integers(reader, code[0], false), address, false),
                     type);
   default: return bitcast(reader, reader.value(code[0]), type);
   }
}

/// The comparisons that the IR lacks. They are precise, so that no pass forgets the NaNs.
ir_expression *read_nan_comparison(translator &reader, const instruction &code)
{
   ir_expression *left = read_floats(reader, code[0]);
   ir_expression *right = read_floats(reader, code[1]);
   reader.builder.is_precise = true;
   const auto compare = [&](opcode op, ir_expression *first, ir_expression *second) {
      return reader.operation(op, nullptr, {first, second});
   };
   ir_expression *ordered = nullptr;
   switch (code.op) {
   case OpFUnordLessThan: ordered = compare(opcode::less_equal, right, left); break;
   case OpFUnordLessThanEqual: ordered = compare(opcode::less, right, left); break;
   case OpFUnordGreaterThan: ordered = compare(opcode::less_equal, left, right); break;
   case OpFUnordGreaterThanEqual: ordered = compare(opcode::less, left, right); break;
   default:
      const ir_reusable first = reader.builder.reuse(left);
      const ir_reusable second = reader.builder.reuse(right);
      ordered = reader.operation(
         opcode::logical_or, nullptr,
         {compare(opcode::less, first, second), compare(opcode::less, second, first)});
   }
   return code.op == OpFOrdNotEqual ? ordered
                                    : reader.operation(opcode::logical_not, nullptr, {ordered});
}

/// The structure of two members that the instruction gives.
ir_expression *pair_of(translator &reader, const instruction &code, ir_expression *first,
                       ir_expression *second)
{
   const ir_type *type = reader.value_type(code.type);
   require(type->members.size() == 2, "the result is not a structure of two members");
   return reader.operation(
      opcode::construct, type,
      {reader.as_type(first, type->part(0)), as_declared(reader, second, type->part(1))});
}

ir_expression *read_extended_arithmetic(translator &reader, const instruction &code)
{
   ir_builder &builder = reader.builder;
   const bool has_sign = code.op == OpSMulExtended;
   const ir_reusable left = builder.reuse(read_integers(reader, code[0], has_sign));
   const ir_reusable right = builder.reuse(reader.as_type(reader.value(code[1]), left.type()));
   const auto flag = [&](ir_expression *smaller, ir_expression *larger) {
      return builder.convert(builder.operation(opcode::less, {smaller, larger}), left.type()->base);
   };
   if (code.op == OpIAddCarry) {
      const ir_reusable sum = builder.reuse(builder.operation(opcode::add, {left, right}));
      return pair_of(reader, code, sum, flag(sum, left));
   }
   if (code.op == OpISubBorrow)
      return pair_of(reader, code, builder.operation(opcode::subtract, {left, right}),
                     flag(left, right));
   return pair_of(reader, code, builder.operation(opcode::multiply, {left, right}),
                  builder.operation(opcode::multiply_high, {left, right}));
}

/// OpSDot, OpUDot and OpSUDot, on vectors or on four bytes in a word.
ir_expression *read_integer_dot(translator &reader, const instruction &code, Op kind)
{
   ir_builder &builder = reader.builder;
   const ir_type *type = reader.value_type(code.type);
   require(type->is_integer() && type->is_scalar(), "the result has the wrong type");
   const auto widened = [&](uint32_t id, bool has_sign) {
      ir_expression *factor = read_integers(reader, id, has_sign);
      if (factor->type->is_scalar()) {
         const ir_scalar offsets[] = {24, 16, 8, 0};
         const ir_type *words = vector_type(factor->type->base, 4);
         require(bit_size(words->base) == 32, "a packed vector must have 32 bits");
         factor = builder.operation(opcode::shift_left, {factor, builder.constant(words, offsets)});
         factor = builder.operation(opcode::shift_right, {factor, builder.int_constant(24)});
      }
      return builder.convert(factor, type->base);
   };
   const ir_reusable products = builder.reuse(
      reader.operation(opcode::multiply, nullptr,
                       {widened(code[0], kind != OpUDot), widened(code[1], kind == OpSDot)}));
   ir_expression *sum = builder.component(products, 0);
   for (unsigned i = 1; i < products.type()->rows; i++)
      sum = builder.operation(opcode::add, {sum, builder.component(products, i)});
   return sum;
}

/// Only the last addition saturates. The accumulator is held back as far as the product needs.
ir_expression *read_accumulated_dot(translator &reader, const instruction &code, Op kind)
{
   ir_builder &builder = reader.builder;
   const bool has_sign = kind != OpUDot;
   const ir_reusable product =
      builder.reuse(reader.with_sign(read_integer_dot(reader, code, kind), has_sign));
   const ir_type *type = product.type();
   const ir_scalar highest = scalar_mask(type->base) >> has_sign;
   const auto room = [&](ir_scalar bound, opcode side) {
      return builder.operation(opcode::subtract,
                               {builder.constant_bits(type, bound & scalar_mask(type->base)),
                                builder.operation(side, {product, builder.zero(type)})});
   };
   ir_expression *held =
      builder.operation(opcode::clamp, {reader.as_type(reader.value(code[2]), type),
                                        room(~highest, opcode::min), room(highest, opcode::max)});
   return reader.as_type(builder.operation(opcode::add, {held, product}),
                         reader.value_type(code.type));
}

ir_expression *read_scaling(translator &reader, const instruction &code)
{
   ir_expression *vector = read_floats(reader, code[0]);
   ir_expression *scalar = reader.as_type(reader.value(code[1]), scalar_type(vector->type->base));
   return reader.builder.operation(opcode::multiply, {vector, scalar});
}

/// Modf and Frexp give their second result through a pointer, or both in a structure.
ir_expression *read_split(translator &reader, const instruction &code)
{
   ir_builder &builder = reader.builder;
   const bool is_modf = code[1] == GLSLstd450Modf || code[1] == GLSLstd450ModfStruct;
   const ir_reusable number = builder.reuse(read_floats(reader, code[2]));
   ir_expression *first =
      builder.operation(is_modf ? opcode::modf_fraction : opcode::frexp_significand, {number});
   ir_expression *second =
      builder.operation(is_modf ? opcode::trunc : opcode::frexp_exponent, {number});
   if (code[1] == GLSLstd450ModfStruct || code[1] == GLSLstd450FrexpStruct)
      return pair_of(reader, code, first, second);
   ir_expression *target = reader.pointer(code[3]);
   store(reader, target, as_declared(reader, second, target->type));
   return first;
}

ir_expression *read_interpolation(translator &reader, const spirv_operation &row,
                                  const instruction &code)
{
   ir_expression *operands[2] = {reader.place(code[2])};
   const ir_variable *root = operands[0]->root_variable();
   require(root && root->mode == variable_mode::input, "only an input can be interpolated");
   // One component is taken after interpolating the vector.
   ir_expression *component = nullptr;
   if (operands[0]->op == opcode::swizzle ||
       (operands[0]->op == opcode::index && operands[0]->operand(0)->type->is_vector())) {
      component = operands[0];
      operands[0] = component->operand(0);
   }
   const unsigned count = info(row.op).operand_count();
   if (count == 2)
      operands[1] = reader.value(code[3]);
   ir_expression *result = reader.operation(row.op, nullptr, std::span(operands, count));
   if (!component)
      return result;
   component->operands()[0] = result;
   return component;
}

/// Which of the four products an instruction is, is in its opcode as well as in its operands.
void check_product(const instruction &code, const ir_type *left, const ir_type *right)
{
   const Op expected = !left->is_matrix()   ? OpVectorTimesMatrix
                       : right->is_matrix() ? OpMatrixTimesMatrix
                       : right->is_vector() ? OpMatrixTimesVector
                                            : OpMatrixTimesScalar;
   require(code.op == expected, "the operands have the wrong types");
}

} // namespace

ir_expression *as_row_operand(translator &reader, const spirv_operation &row,
                              ir_expression *operand, const ir_type *like)
{
   const ir_type *type = operand->type;
   const uint8_t kind = type->is_integer()   ? domain::integers
                        : type->is_float()   ? domain::floats
                        : type->is_boolean() ? domain::booleans
                                             : 0;
   if (!(row.domain & kind))
      fail("the instruction cannot take a {}", type_name(type));
   if ((row.domain & domain::integers) != domain::integers)
      return reader.with_sign(operand, row.domain & domain::signed_integers);
   return like->is_integer() ? reader.with_sign(operand, like->is_signed()) : operand;
}

ir_expression *read_tabled(translator &reader, const spirv_operation &row, const instruction &code,
                           size_t first)
{
   const opcode_info &description = info(row.op);
   const unsigned count = description.operand_count();
   require(code.operands.size() == first + count,
           "the instruction has the wrong number of operands");
   const ir_type *type = code.type ? reader.value_type(code.type) : &void_type;
   const ir_type *like = description.types[0] == type_rule::T ? type : &void_type;

   ir_expression *operands[4] = {};
   for (unsigned i = 0; i < count; i++) {
      operands[i] = reader.value(code[first + i]);
      const type_rule rule = description.types[i + 1];
      if (rule == type_rule::T) {
         operands[i] = as_row_operand(reader, row, operands[i], like);
         like = operands[i]->type;
      } else if (rule == type_rule::u || rule == type_rule::uvec4) {
         operands[i] = reader.with_sign(operands[i], false);
      }
   }
   if (row.form == spirv_form::swapped)
      std::swap(operands[0], operands[1]);
   if (row.op == opcode::matrix_multiply)
      check_product(code, operands[0]->type, operands[1]->type);
   require(row.op < opcode::exp || row.op > opcode::atanh || like->base != base_type::float64,
           "GLSL.std.450 does not have this for 64-bit floats");

   ir_expression *result = reader.operation(row.op, nullptr, std::span(operands, count));
   if (!result)
      return nullptr;
   return description.types[0] == type_rule::I ? as_declared(reader, result, type)
                                               : reader.as_type(result, type);
}

ir_expression *read_arithmetic(translator &reader, const instruction &code)
{
   switch (code.op) {
   case OpConvertFToU:
   case OpConvertFToS:
   case OpConvertSToF:
   case OpConvertUToF:
   case OpUConvert:
   case OpSConvert:
   case OpFConvert:
   case OpConvertPtrToU:
   case OpConvertUToPtr:
   case OpBitcast: return read_conversion(reader, code);
   case OpFUnordEqual:
   case OpFOrdNotEqual:
   case OpFUnordLessThan:
   case OpFUnordLessThanEqual:
   case OpFUnordGreaterThan:
   case OpFUnordGreaterThanEqual: return read_nan_comparison(reader, code);
   case OpIAddCarry:
   case OpISubBorrow:
   case OpUMulExtended:
   case OpSMulExtended: return read_extended_arithmetic(reader, code);
   case OpSDot:
   case OpUDot:
   case OpSUDot: return read_integer_dot(reader, code, Op(code.op));
   case OpSDotAccSat: return read_accumulated_dot(reader, code, OpSDot);
   case OpUDotAccSat: return read_accumulated_dot(reader, code, OpUDot);
   case OpSUDotAccSat: return read_accumulated_dot(reader, code, OpSUDot);
   case OpVectorTimesScalar: return read_scaling(reader, code);
   default: break;
   }
   const spirv_operation *row = find_core_instruction(code.op);
   const bool is_pure = row &&
                        (row->form == spirv_form::core || row->form == spirv_form::swapped) &&
                        !info(row->op).has(property::statement);
   return is_pure ? read_tabled(reader, *row, code, 0) : nullptr;
}

ir_expression *read_glsl_instruction(translator &reader, const instruction &code)
{
   switch (code[1]) {
   case GLSLstd450Radians:
   case GLSLstd450Degrees: {
      ir_expression *angle = read_floats(reader, code[2]);
      const double factor =
         code[1] == GLSLstd450Radians ? std::numbers::pi / 180 : 180 / std::numbers::pi;
      return reader.builder.operation(opcode::multiply,
                                      {angle, reader.builder.constant_number(angle->type, factor)});
   }
   case GLSLstd450Modf:
   case GLSLstd450ModfStruct:
   case GLSLstd450Frexp:
   case GLSLstd450FrexpStruct: return read_split(reader, code);
   case GLSLstd450PackDouble2x32:
   case GLSLstd450UnpackDouble2x32:
      return bitcast(reader, reader.value(code[2]), reader.value_type(code.type));
   default: break;
   }
   const spirv_operation *row = find_extended_instruction(code[1]);
   if (!row)
      fail("GLSL.std.450 has no instruction {}", code[1]);
   return info(row->op).has(property::takes_path) ? read_interpolation(reader, *row, code)
                                                  : read_tabled(reader, *row, code, 2);
}

} // namespace tepui::spirv_reader
