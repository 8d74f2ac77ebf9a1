// Builds every rule of algebra_rules.inc in every type that it claims, and computes both sides.

#include "compiler/ir/signature.h"
#include "compiler/ir/visit.h"
#include "compiler/passes/algebra_pattern.h"
#include "compiler/passes/simplify.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

namespace tepui {
namespace {

struct listed_rule {
   const char *text;
   algebra_pattern pattern;
   uint8_t domain;
   std::string_view exactness;
};

using namespace domain;

const listed_rule listed_rules[] = {
#define RULE(pattern, replacement, domain, exactness) {pattern, pattern, domain, #exactness},
#include "compiler/passes/algebra_rules.inc"
};

constexpr std::pair<base_type, uint8_t> tried_types[] = {
   {base_type::boolean, booleans},         {base_type::int32, signed_integers},
   {base_type::uint32, unsigned_integers}, {base_type::int8, signed_integers},
   {base_type::uint64, unsigned_integers}, {base_type::float32, floats},
};

/// One rule with one choice of types and constants.
class rule_trial {
public:
   /// `compared` is the type of operands that the type of their operation does not decide.
   rule_trial(const listed_rule &rule, base_type result, base_type compared, bool is_precise,
              std::mt19937_64 &random)
      : random(random), compared(compared), is_precise(is_precise)
   {
      tree = build(rule.pattern.root(), result);
      is_valid &= std::ranges::any_of(tried_types, [&](const auto &type) {
         return captures[0] && type.first == captures[0]->type->base && (type.second & rule.domain);
      });
   }

   bool has_float_subject() const { return captures[0]->type->is_float(); }

   /// Null if no rule applies.
   ir_expression *rewritten() { return apply_algebra_rules(builder, *builder.clone(tree)); }

   void expect_same_values(const ir_expression &other, bool is_exact)
   {
      for (unsigned round = 0; round < 12; round++) {
         inputs.clear();
         for (const ir_variable *variable : shader.variables)
            inputs.push_back(pick(variable->type->base, is_exact));
         const base_type base = tree->type->base;
         const ir_scalar wanted = compute(*tree);
         const ir_scalar found = compute(other);
         const double number = to_double(wanted, base);
         if (is_float(base) && std::isnan(number)) {
            ASSERT_TRUE(!is_exact || std::isnan(to_double(found, base)));
         } else if (is_exact || !is_float(base)) {
            ASSERT_EQ(found, wanted);
         } else if (std::isfinite(number)) {
            ASSERT_NEAR(to_double(found, base), number, 1e-5 * std::max(1.0, std::fabs(number)));
         }
      }
   }

   bool is_valid = true;

private:
   using kind = algebra_pattern::kind;

   ir_scalar pick(base_type base, bool allows_extremes)
   {
      constexpr double numbers[] = {1, -1, 2, 3, -7, 0.5, -2.25, 0, -0.0, INFINITY, -INFINITY, NAN};
      if (is_float(base))
         return from_double(numbers[random() % (allows_extremes ? std::size(numbers) : 7)], base);
      const ir_scalar mask = scalar_mask(base);
      const ir_scalar integers[] = {0, 1, 2, mask, mask / 2, mask / 2 + 1, random(), random()};
      return integers[random() % std::size(integers)] & mask;
   }

   ir_expression *build(const algebra_pattern::term &term, base_type base)
   {
      const ir_type *type = scalar_type(base);
      if (term.what == kind::number)
         return builder.constant_number(type, term.number);
      if (term.what == kind::all_ones)
         return builder.constant_bits(type, ~ir_scalar{0});
      if (term.what == kind::operation)
         return build_operation(term, base);

      ir_expression *&captured = captures[term.capture];
      if (!captured) {
         captured = term.what == kind::any_constant
                       ? builder.constant_bits(type, pick(base, false))
                       : builder.variable(shader.create_variable(variable_mode::temporary, type));
      }
      return builder.clone(captured);
   }

   ir_expression *build_operation(const algebra_pattern::term &term, base_type base)
   {
      const type_rule *rules = info(term.op).types;
      std::vector<ir_expression *> operands;
      for (const auto *operand = &term + 1; operand < &term + term.size; operand += operand->size) {
         const bool is_condition = rules[operands.size() + 1] == type_rule::B;
         const base_type usual = rules[0] == type_rule::B ? compared : base;
         operands.push_back(build(*operand, is_condition ? base_type::boolean : usual));
      }
      ir_expression *node = builder.node(term.op, scalar_type(base), operands);
      node->is_precise = is_precise;
      is_valid &= !type_error(*node);
      return node;
   }

   ir_scalar compute(const ir_expression &model)
   {
      ir_expression *copy = builder.clone(&model);
      walk_tree(copy, [&](ir_expression *&node) {
         node = node->op == opcode::variable
                   ? builder.constant_bits(node->type, inputs[node->variable()->id])
                   : builder.fold(node);
      });
      return copy->values()[0];
   }

   std::mt19937_64 &random;
   ir_shader shader{shader_stage::compute};
   ir_builder builder{shader};
   base_type compared;
   bool is_precise;
   ir_expression *captures[algebra_pattern::capture_count] = {};
   ir_expression *tree;
   std::vector<ir_scalar> inputs;
};

/// Returns whether the rule exists in these types.
bool try_rule(const listed_rule &rule, base_type result, base_type compared,
              std::mt19937_64 &random)
{
   for (const bool is_precise : {false, true, false, true}) {
      rule_trial trial(rule, result, compared, is_precise, random);
      if (!trial.is_valid)
         return false;
      const bool may_round = rule.exactness == "inexact" && trial.has_float_subject();
      const ir_expression *rewritten = trial.rewritten();
      EXPECT_TRUE(rewritten || (may_round && is_precise));
      // Whichever rule applied, a precise tree must keep every bit.
      if (rewritten)
         trial.expect_same_values(*rewritten, is_precise);
   }
   return true;
}

TEST(algebra, every_rule_applies_and_keeps_the_value)
{
   std::mt19937_64 random(1); // NOLINT(cert-msc51-cpp): a failure must repeat.
   for (const listed_rule &rule : listed_rules) {
      SCOPED_TRACE(rule.text);
      // Matrices are in text/simplify.ir.
      if (info(rule.pattern.root().op).types[0] == type_rule::own)
         continue;
      bool is_tried = false;
      for (const auto &result : tried_types) {
         for (const auto &compared : tried_types) {
            if (result.first == base_type::boolean || result == compared)
               is_tried |= try_rule(rule, result.first, compared.first, random);
         }
      }
      EXPECT_TRUE(is_tried);
   }
}

} // namespace
} // namespace tepui
