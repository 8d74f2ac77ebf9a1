// Vulkan has its bit counts, searches, reversals and fields for 32-bit integers alone
// (VUID-StandaloneSpirv-Base-04781). Narrower integers are widened, and 64-bit ones taken in
// halves.

#include "compiler/spirv/writer/expressions.h"

namespace tepui::spirv_output {

using namespace spv;

spirv_id expression_writer::bit_operation(const ir_expression &node)
{
   const unsigned bits = bit_size(node.operand(0)->type->base);
   if (bits == 32)
      return operation(node);
   if (bits < 32)
      return narrow_bit_operation(node);
   return node.operand_count > 1 ? wide_bitfield(node) : wide_bit_operation(node);
}

spirv_id expression_writer::narrow_bit_operation(const ir_expression &node)
{
   const ir_type *type = node.operand(0)->type;
   const ir_type *wide = with_base(type, integer_base(32, type->is_signed()));
   word_list operands(module.memory, node.operand_count);
   for (const ir_expression *operand : node.operands())
      operands.add(value_as(*operand, wide->base));
   if (node.op == opcode::bit_count && type->is_signed()) {
      operands[0] = code.compute(
         OpBitwiseAnd, wide, {operands[0], types.splat_constant(wide, scalar_mask(type->base))});
   }
   if (info(node.op).types[0] == type_rule::I)
      return apply(node.op, wide->base, node.type, operands);

   spirv_id result = apply(node.op, wide->base, wide, operands);
   if (node.op == opcode::bit_reverse) {
      result = code.compute(OpShiftRightLogical, wide,
                            {result, types.splat_constant(wide, 32 - bit_size(type->base))});
   }
   return convert(result, wide, type->base);
}

spirv_id expression_writer::wide_bit_operation(const ir_expression &node)
{
   const ir_type *type = node.operand(0)->type;
   const ir_type *half = with_base(type, base_type::uint32);
   const ir_type *count = with_base(type, base_type::int32);
   const spirv_id thirty_two = types.splat_constant(count, 32);
   spirv_id whole = value(*node.operand(0));
   if (node.op == opcode::find_msb && type->is_signed()) {
      const spirv_id sign =
         code.compute(OpShiftRightArithmetic, type, {whole, types.splat_constant(count, 63)});
      whole = code.compute(OpBitwiseXor, type, {whole, sign});
   }
   const auto of_half = [&](spirv_id bits) {
      return apply(node.op, half->base, node.op == opcode::bit_reverse ? half : count,
                   {convert(bits, type, half->base)});
   };
   const spirv_id low = of_half(whole);
   const spirv_id high = of_half(code.compute(OpShiftRightLogical, type, {whole, thirty_two}));

   if (node.op == opcode::bit_count)
      return code.compute(OpIAdd, count, {low, high});
   if (node.op == opcode::bit_reverse) {
      const spirv_id top =
         code.compute(OpShiftLeftLogical, type, {convert(low, half, type->base), thirty_two});
      return code.compute(OpBitwiseOr, type, {top, convert(high, half, type->base)});
   }
   // A search that finds nothing gives -1, which the OR leaves as it is.
   const spirv_id above = code.compute(OpBitwiseOr, count, {high, thirty_two});
   return code.extended(node.op == opcode::find_lsb ? GLSLstd450UMin : GLSLstd450SMax,
                        types.of(count), {low, above});
}

spirv_id expression_writer::wide_bitfield(const ir_expression &node)
{
   const ir_type *type = node.type;
   const ir_type *amount = with_base(type, base_type::int32);
   const auto from_end = [&](unsigned position) {
      const ir_expression &operand = *node.operand(node.operand_count - position);
      return code.splat(value_as(operand, amount->base), amount);
   };
   const spirv_id base = value(*node.operand(0));
   const spirv_id offset = from_end(2);
   const spirv_id count = from_end(1);
   const spirv_id spare = code.compute(OpISub, amount, {types.splat_constant(amount, 64), count});

   spirv_id result = 0;
   spirv_id if_empty = base;
   if (node.op == opcode::bitfield_extract) {
      const spirv_id raised = code.compute(OpShiftLeftLogical, type,
                                           {base, code.compute(OpISub, amount, {spare, offset})});
      result = apply(opcode::shift_right, type->base, type, {raised, spare});
      if_empty = types.splat_constant(type, 0);
   } else {
      const spirv_id ones =
         code.compute(OpShiftRightLogical, type, {types.splat_constant(type, UINT64_MAX), spare});
      const spirv_id mask = code.compute(OpShiftLeftLogical, type, {ones, offset});
      const spirv_id moved =
         code.compute(OpShiftLeftLogical, type, {value(*node.operand(1)), offset});
      const spirv_id changes =
         code.compute(OpBitwiseAnd, type, {code.compute(OpBitwiseXor, type, {base, moved}), mask});
      result = code.compute(OpBitwiseXor, type, {base, changes});
   }
   return code.compute(OpSelect, type,
                       {convert(count, amount, base_type::boolean), result, if_empty});
}

} // namespace tepui::spirv_output
