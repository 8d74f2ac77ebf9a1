#include "compiler/spirv/writer/expressions.h"

#include <bit>

namespace tepui::spirv_output {
namespace {

using namespace spv;

/// The scalar that a node repeats, or null.
const ir_expression *repeated_scalar(const ir_expression &node)
{
   return node.op == opcode::swizzle && node.operand(0)->type->is_scalar() ? node.operand(0)
                                                                           : nullptr;
}

bool is_part_of(const ir_expression &node)
{
   return node.op == opcode::member || (node.op == opcode::index && node.operand(1)->is_constant());
}

/// Nothing if a constant index is out of bounds, which unrolling can leave in dead code.
std::optional<uint32_t> part_number(const ir_expression &node)
{
   if (node.op == opcode::member)
      return node.member_index();
   const uint64_t index = node.operand(1)->integer_value();
   const ir_type &whole = *node.operand(0)->type;
   const bool fits = index < (whole.length_constant ? INT32_MAX : whole.part_count());
   return fits ? std::optional(uint32_t(index)) : std::nullopt;
}

} // namespace

uint8_t expression_writer::flags_of(const ir_expression &node)
{
   uint8_t flags = 0;
   if (node.is_precise && node.type->is_float())
      flags |= result_precise;
   if (node.is_relaxed && is_relaxed(*node.type, precision_level::mediump))
      flags |= result_relaxed;
   return flags;
}

const binding &expression_writer::binding_of(const ir_variable &variable)
{
   binding &bound = bindings[variable.id];
   if (bound.is_bound)
      return bound;
   if (!variable.belongs_to_function() || variable.type->contains_opaque)
      return interface.declare(variable);
   if (uses.needs_memory(variable)) {
      bound = {.id = code.add_local(types.of(variable.type)), .is_bound = true, .is_pointer = true};
      interface.describe(variable, bound.id, true);
      function_variables.push_back(variable.id);
   }
   return bound;
}

void expression_writer::end_function()
{
   for (uint32_t variable : function_variables)
      bindings[variable] = {};
   function_variables.clear();
}

spirv_id expression_writer::value_if_defined(const ir_expression &node)
{
   switch (node.op) {
   case opcode::constant: return constant(node.type, node.payload.values);
   case opcode::undefined: return 0;
   case opcode::variable: {
      const ir_variable &variable = *node.variable();
      if (variable.mode == variable_mode::constant)
         return value_if_defined(*variable.initializer);
      const binding &bound = binding_of(variable);
      return bound.is_pointer ? load(place_of(node), flags_of(node)) : bound.id;
   }
   case opcode::member:
   case opcode::index: return read_part(node);
   case opcode::swizzle: return swizzle(node);
   case opcode::construct: return construct(node);
   case opcode::array_length: return array_length(*node.operand(0));
   case opcode::convert:
      return convert(value(*node.operand(0)), node.operand(0)->type, node.type->base,
                     flags_of(node) & result_relaxed);
   case opcode::bitcast: return bitcast(value(*node.operand(0)), node.operand(0)->type, node.type);
   case opcode::multiply:
   case opcode::dot:
   case opcode::matrix_multiply: return product(node);
   case opcode::multiply_high:
   case opcode::modf_fraction:
   case opcode::frexp_significand:
   case opcode::frexp_exponent: return half_of_pair(node);
   case opcode::bit_count:
   case opcode::find_lsb:
   case opcode::find_msb:
   case opcode::bit_reverse:
   case opcode::bitfield_extract:
   case opcode::bitfield_insert: return bit_operation(node);
   case opcode::any:
   case opcode::all:
      return node.operand(0)->type->is_scalar() ? value(*node.operand(0)) : operation(node);
   case opcode::sample:
   case opcode::sample_lod:
   case opcode::gather:
   case opcode::fetch: return texture_lookup(node);
   case opcode::query_lod:
   case opcode::texture_size:
   case opcode::texture_levels:
   case opcode::texture_samples: return texture_query(node);
   case opcode::acceleration_structure_at: {
      const ir_expression &address = *node.operand(0);
      const ir_type *bits = address.type->is_vector() ? vector_type(base_type::uint32, 2)
                                                      : scalar_type(base_type::uint64);
      return code.compute(OpConvertUToAccelerationStructureKHR, node.type,
                          {bitcast(value(address), address.type, bits)});
   }
   default: return node.has(property::statement) ? effect(node) : operation(node);
   }
}

/// SPIR-V has no constant addresses, so a value with any is built by instructions.
spirv_id expression_writer::constant(const ir_type *type, const ir_scalar *values)
{
   if (!types.contains(type, base_type::reference))
      return code.constant(type, values);
   if (type->is_reference()) {
      const ir_scalar halves[] = {values[0] & UINT32_MAX, values[0] >> 32};
      const ir_type *pair = vector_type(base_type::uint32, 2);
      return bitcast(types.constant(pair, halves), pair, type);
   }
   word_list parts(module.memory, type->part_count());
   for (uint32_t i = 0; i < type->part_count(); i++)
      parts.add(constant(type->part(i), values + type->part_offset(i)));
   return code.construct(type, parts);
}

spirv_id expression_writer::read_part(const ir_expression &node)
{
   if (is_addressable(node))
      return load(place_of(node), flags_of(node));
   if (!is_part_of(node) && node.operand(0)->type->is_vector()) {
      return code.compute(OpVectorExtractDynamic, node.type,
                          {value(*node.operand(0)), value(*node.operand(1))});
   }

   unsigned count = 0;
   const ir_expression *whole = &node;
   for (; is_part_of(*whole); whole = whole->operand(0))
      count++;
   if (whole->op == opcode::index)
      return load(place_of(node), flags_of(node));

   const std::span<uint32_t> indices = module.memory.create_array<uint32_t>(count);
   for (const ir_expression *step = &node; step != whole; step = step->operand(0)) {
      const std::optional<uint32_t> index = part_number(*step);
      if (!index)
         return 0;
      indices[--count] = *index;
   }
   return code.extract(value_if_defined(*whole), whole->type, {indices});
}

spirv_id expression_writer::swizzle(const ir_expression &node)
{
   const ir_expression &whole = *node.operand(0);
   const ir_swizzle &selected = node.swizzle();
   // With only the storage capabilities, 8- and 16-bit vectors cannot be taken apart.
   if (selected.count == 1 && whole.type->is_vector() && is_narrow(whole.type->base) &&
       is_addressable(whole)) {
      place where = place_of(whole, 1);
      enter_part(where, selected.components[0]);
      return load(where);
   }

   const spirv_id source = value_if_defined(whole);
   if (source == 0)
      return 0;
   component parts[4];
   for (unsigned i = 0; i < selected.count; i++)
      parts[i] = {source, selected.components[i], whole.type->rows};
   return code.assemble(node.type, parts);
}

spirv_id expression_writer::construct(const ir_expression &node)
{
   if (!node.type->is_vector()) {
      word_list parts(module.memory, node.operand_count);
      for (const ir_expression *operand : node.operands())
         parts.add(value_if_defined(*operand));
      return code.construct(node.type, parts);
   }
   component parts[4];
   unsigned count = 0;
   for (const ir_expression *operand : node.operands()) {
      const spirv_id source = value_if_defined(*operand);
      for (uint8_t i = 0; i < operand->type->rows; i++)
         parts[count++] = source ? component{source, i, operand->type->rows} : component{};
   }
   return code.assemble(node.type, parts);
}

spirv_id expression_writer::masked(spirv_id old, const ir_type *type, spirv_id stored,
                                   unsigned write_mask)
{
   const auto width = uint8_t(std::popcount(write_mask));
   component parts[4];
   for (uint8_t i = 0, next = 0; i < type->rows; i++) {
      const component part =
         write_mask >> i & 1 ? component{stored, next++, width} : component{old, i, type->rows};
      parts[i] = part.id ? part : component{};
   }
   return code.assemble(type, parts);
}

spirv_id expression_writer::updated(const ir_expression &path, spirv_id stored, unsigned write_mask)
{
   if (write_mask)
      stored = masked(value_if_defined(path), path.type, stored, write_mask);
   for (const ir_expression *step = &path; step->op != opcode::variable; step = step->operand(0)) {
      const ir_expression &whole = *step->operand(0);
      const spirv_id old = value_if_defined(whole);
      const std::optional<uint32_t> index = part_number(*step);
      stored = index ? code.insert(old, whole.type, *index, stored) : old;
   }
   return stored;
}

spirv_id expression_writer::value_as(const ir_expression &node, base_type base)
{
   if (node.is_constant() && node.type->is_scalar() && node.type->is_integer() && is_integer(base))
      return types.splat_constant(scalar_type(base), node.integer_value() & scalar_mask(base));
   return convert(value(node), node.type, base);
}

spirv_id expression_writer::convert(spirv_id operand, const ir_type *from, base_type base,
                                    uint8_t flags)
{
   const ir_type *to = with_base(from, base);
   if (from == to)
      return operand;
   if (from->is_boolean()) {
      return code.compute(
         OpSelect, to,
         {operand, types.splat_constant(to, from_double(1, base)), types.splat_constant(to, 0)},
         flags);
   }
   if (to->is_boolean())
      return apply(opcode::not_equal, from->base, to, {operand, types.splat_constant(from, 0)});
   if (from->is_integer() && to->is_integer())
      return convert_integer(operand, from, to);

   Op op = OpFConvert;
   if (from->is_integer())
      op = from->is_signed() ? OpConvertSToF : OpConvertUToF;
   else if (to->is_integer())
      op = to->is_signed() ? OpConvertFToS : OpConvertFToU;
   return code.compute(op, to, {operand}, flags);
}

spirv_id expression_writer::convert_integer(spirv_id operand, const ir_type *from,
                                            const ir_type *to)
{
   const unsigned bits = bit_size(to->base);
   if (bit_size(from->base) == bits)
      return bitcast(operand, from, to);
   if (from->is_signed() || bits < bit_size(from->base))
      return code.compute(OpSConvert, to, {operand});
   if (code.is_specializing && !module.is_at_least(1, 4)) {
      return code.compute(OpBitwiseAnd, to,
                          {code.compute(OpSConvert, to, {operand}),
                           types.splat_constant(to, scalar_mask(from->base))});
   }
   const ir_type *widened = with_base(to, integer_base(bits, false));
   return bitcast(code.compute(OpUConvert, widened, {operand}), widened, to);
}

spirv_id expression_writer::bitcast(spirv_id operand, const ir_type *from, const ir_type *to)
{
   if (from == to)
      return operand;
   if (code.is_specializing)
      return code.compute(OpIAdd, to, {operand, types.splat_constant(to, 0)});
   if (from->is_reference() != to->is_reference()) {
      const ir_type *number = from->is_reference() ? to : from;
      const ir_type *halves = vector_type(base_type::uint32, 2);
      if (number == scalar_type(base_type::uint64))
         return code.compute(number == to ? OpConvertPtrToU : OpConvertUToPtr, to, {operand});
      if (number != halves)
         operand = code.compute(OpBitcast, halves, {operand});
   }
   return code.compute(OpBitcast, to, {operand});
}

/// An operation that is a row of operations.inc, for operands of this base type.
spirv_id expression_writer::apply(opcode op, base_type base, const ir_type *type, words operands,
                                  uint8_t flags)
{
   const spirv_operation *row = find_spirv_operation(op, base);
   if (!row)
      module.refuse("SPIR-V has no '{}' for '{}'", info(op).name, type_name(type));
   if (row->form == spirv_form::extended)
      return code.extended(row->instruction, types.of(type), operands, flags);
   const bool is_arithmetic = row->instruction >= OpSNegate && row->instruction <= OpDot;
   return code.compute(Op(row->instruction), type, operands,
                       is_arithmetic ? flags : flags & ~result_precise);
}

spirv_id expression_writer::operation(const ir_expression &node)
{
   const base_type base = node.operand(0)->type->base;
   const bool is_transcendental = node.op >= opcode::exp && node.op <= opcode::atanh;
   if ((is_transcendental && base == base_type::float64) ||
       (node.op == opcode::quantize_to_half && base != base_type::float32))
      module.refuse("SPIR-V has no '{}' for '{}'", info(node.op).name, type_name(node.type));
   if (node.op == opcode::texels_resident)
      module.require(CapabilitySparseResidency);

   spirv_id operands[4];
   for (unsigned i = 0; i < node.operand_count; i++) {
      const ir_expression *operand = node.operand(i);
      if (node.op == opcode::select && i == 0 && module.is_at_least(1, 4) &&
          repeated_scalar(*operand))
         operand = repeated_scalar(*operand);
      operands[i] = value(*operand);
   }
   return apply(node.op, base, node.type, std::span<const uint32_t>(operands, node.operand_count),
                flags_of(node));
}

spirv_id expression_writer::product(const ir_expression &node)
{
   const ir_expression *left = node.operand(0);
   const ir_expression *right = node.operand(1);
   Op op = node.type->is_float() ? OpFMul : OpIMul;
   if (node.op == opcode::dot) {
      op = left->type->is_vector() ? OpDot : OpFMul;
   } else if (node.op == opcode::matrix_multiply) {
      op = left->type->is_vector()    ? OpVectorTimesMatrix
           : right->type->is_vector() ? OpMatrixTimesVector
           : right->type->is_scalar() ? OpMatrixTimesScalar
                                      : OpMatrixTimesMatrix;
   } else if (op == OpFMul && node.type->is_vector()) {
      if (repeated_scalar(*left))
         std::swap(left, right);
      if (const ir_expression *scalar = repeated_scalar(*right)) {
         op = OpVectorTimesScalar;
         right = scalar;
      }
   }
   return code.compute(op, node.type, {value(*left), value(*right)}, flags_of(node));
}

/// For the operations that SPIR-V has two at a time.
spirv_id expression_writer::half_of_pair(const ir_expression &node)
{
   const ir_type *type = node.operand(0)->type;
   const spirv_id operand = value(*node.operand(0));
   spirv_id pair = 0;
   if (node.op == opcode::multiply_high) {
      pair = code.compute(type->is_signed() ? OpSMulExtended : OpUMulExtended,
                          types.pair(type, type), {operand, value(*node.operand(1))});
   } else if (node.op == opcode::modf_fraction) {
      pair = code.extended(GLSLstd450ModfStruct, types.pair(type, type), {operand});
   } else {
      pair = code.extended(GLSLstd450FrexpStruct,
                           types.pair(type, with_base(type, base_type::int32)), {operand});
   }
   const bool is_second = node.op == opcode::multiply_high || node.op == opcode::frexp_exponent;
   return code.compute(OpCompositeExtract, node.type, {pair, is_second});
}

} // namespace tepui::spirv_output
