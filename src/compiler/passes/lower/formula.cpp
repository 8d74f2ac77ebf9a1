#include "compiler/passes/lower/formula.h"

#include <algorithm>

namespace tepui::lowering_steps {

ir_expression *term::clone() const
{
   return formulas->builder.clone(model);
}

term term::number(double value) const
{
   return formulas->wrap(formulas->builder.constant_number(type(), value));
}

term term::bits(ir_scalar value) const
{
   return formulas->wrap(formulas->builder.constant_bits(type(), value));
}

term term::keep() const
{
   return formulas->wrap(formulas->builder.reuse(clone()));
}

term term::component(unsigned index) const
{
   return formulas->wrap(formulas->builder.component(clone(), index));
}

term term::convert(base_type base) const
{
   return formulas->wrap(formulas->builder.convert(clone(), base));
}

term term::bitcast(base_type base) const
{
   return formulas->wrap(formulas->builder.bitcast(clone(), with_base(type(), base)));
}

term formula_builder::operation(opcode op, operand_list operands)
{
   return wrap(expand(builder.operation(op, operands)));
}

ir_expression *formula_builder::expand(ir_expression *node)
{
   const auto is_plain = [](const ir_expression *operand) {
      return operand->type->is_scalar_or_vector();
   };
   // Paths and the like come before the conversions in the table, and have no formula.
   if (!expanded[size_t(node->op)] || node->op < opcode::quantize_to_half ||
       node->op > opcode::face_forward || !std::ranges::all_of(node->operands(), is_plain))
      return node;

   term operands[4];
   for (unsigned i = 0; i < node->operand_count; i++) {
      node->operands()[i] = builder.reuse(node->operand(i));
      operands[i] = wrap(node->operand(i));
   }
   const bool was_precise = std::exchange(builder.is_precise, bool(node->is_precise));
   std::optional<term> result;
   for (const auto family :
        {expand_arithmetic, expand_geometry, expand_transcendental, expand_bits}) {
      if (!result)
         result = family(node->op, std::span(operands, node->operand_count));
   }
   builder.is_precise = was_precise;
   return result ? result->clone() : node;
}

} // namespace tepui::lowering_steps
