#pragma once

// Lets an expansion be written as the formula that a specification gives.

#include "compiler/ir/builder.h"

#include <bitset>
#include <concepts>

namespace tepui::lowering_steps {

class formula_builder;

/// A value in a formula. Each use is a clone, so `keep` what is costly and used twice.
struct term {
   formula_builder *formulas;
   const ir_expression *model;

   const ir_type *type() const { return model->type; }
   ir_expression *clone() const;

   /// A constant of this type.
   term number(double value) const;
   term bits(ir_scalar value) const;
   term keep() const;
   term component(unsigned index) const;
   term convert(base_type base) const;
   /// To the same shape.
   term bitcast(base_type base) const;

   /// An operation with this as its first operand.
   template <std::same_as<term>... Others>
   term apply(opcode op, Others... others) const;
};

/// Builds operations, expanding those that the target lacks as they appear.
class formula_builder {
public:
   formula_builder(ir_builder &builder, const std::bitset<opcode_count> &expanded)
      : builder(builder), expanded(expanded)
   {
   }

   term wrap(const ir_expression *value) { return {this, value}; }
   term operation(opcode op, operand_list operands);
   /// The same value without the node's operation, or the node if it stays.
   ir_expression *expand(ir_expression *node);

   ir_builder &builder;

private:
   const std::bitset<opcode_count> &expanded;
};

template <std::same_as<term>... Others>
term term::apply(opcode op, Others... others) const
{
   return formulas->operation(op, {clone(), others.clone()...});
}

// A number beside a term becomes a constant of the term's type.
#define TERM_OPERATOR(symbol, op)                                                                  \
   inline term operator symbol(term left, term right)                                              \
   {                                                                                               \
      return left.apply(opcode::op, right);                                                        \
   }                                                                                               \
   inline term operator symbol(term left, double right)                                            \
   {                                                                                               \
      return left symbol left.number(right);                                                       \
   }                                                                                               \
   inline term operator symbol(double left, term right)                                            \
   {                                                                                               \
      return right.number(left) symbol right;                                                      \
   }
TERM_OPERATOR(+, add)
TERM_OPERATOR(-, subtract)
TERM_OPERATOR(*, multiply)
TERM_OPERATOR(/, divide)
TERM_OPERATOR(<, less)
TERM_OPERATOR(&, bit_and)
TERM_OPERATOR(|, bit_or)
TERM_OPERATOR(^, bit_xor)
TERM_OPERATOR(<<, shift_left)
TERM_OPERATOR(>>, shift_right)
#undef TERM_OPERATOR

inline term operator-(term value)
{
   return value.apply(opcode::negate);
}

inline term choose(term condition, term when_true, term when_false)
{
   return condition.apply(opcode::select, when_true, when_false);
}

/// The operands of what is being expanded, each evaluated once.
using term_list = std::span<const term>;

/// Each gives the formula for the operations of one family, or nothing for any other.
std::optional<term> expand_arithmetic(opcode op, term_list operands);
std::optional<term> expand_transcendental(opcode op, term_list operands);
std::optional<term> expand_geometry(opcode op, term_list operands);
std::optional<term> expand_bits(opcode op, term_list operands);

} // namespace tepui::lowering_steps
