// Rewrites the operations that a target lacks. The pure ones are in formulas.cpp; those here depend
// on other invocations or on textures.

#include "compiler/passes/lower/formula.h"
#include "compiler/passes/lower/steps.h"

#include <algorithm>

namespace tepui::lowering_steps {
namespace {

class operation_lowering {
public:
   operation_lowering(ir_shader &shader, const lowering_options &options)
      : options(options), builder(shader), formulas(builder, options.expanded_operations)
   {
   }

   void run()
   {
      rewrite_statements(builder, builder.shader.entry->body,
                         [&](ir_statement &statement) { return lower_statement(statement); });
   }

private:
   bool lower_statement(ir_statement &statement)
   {
      for_each_tree(statement, [&](ir_expression *&tree) {
         walk_tree(tree, [&](ir_expression *&node) {
            const bool is_lookup = info(node->op).payload == payload_kind::roles;
            node = is_lookup ? expand_projection(node) : formulas.expand(node);
         });
      });

      const auto *effect = statement.as<ir_effect>();
      if (!effect || !options.expanded_operations[size_t(effect->operation->op)])
         return false;
      const std::optional<term> value = expand_effect(*effect->operation);
      if (value && effect->result)
         builder.assign(effect->result, value->clone());
      return value.has_value();
   }

   ir_expression *expand_projection(ir_expression *lookup)
   {
      if (!options.expands_projection || !lookup->texture_operand(texture_role::projector))
         return lookup;
      texture_operands operands = texture_operands::of(*lookup);
      const term scale = (1 / formulas.wrap(operands[texture_role::projector])).keep();
      for (const texture_role role : {texture_role::coordinate, texture_role::compare}) {
         if (operands[role]) {
            const term factor = scale.convert(operands[role]->type->base);
            operands[role] = (formulas.wrap(operands[role]) * factor).clone();
         }
      }

      operands[texture_role::projector] = nullptr;
      lookup->payload.roles &= ~(1U << unsigned(texture_role::projector));
      lookup->operand_count--;
      std::ranges::remove_copy(operands.by_role, lookup->operands().begin(), nullptr);
      return lookup;
   }

   std::optional<term> expand_effect(const ir_expression &operation)
   {
      if (operation.op == opcode::fwidth) {
         const term value = formulas.wrap(operation.operand(0)).keep();
         const auto change = [&](opcode derivative) {
            return formulas.wrap(builder.operation(derivative, {value.clone()}, operation.payload))
               .apply(opcode::abs);
         };
         const term horizontal = change(opcode::derivative_x);
         return horizontal + change(opcode::derivative_y);
      }
      if (operation.op < opcode::ballot_bit_extract || operation.op > opcode::ballot_find_msb)
         return std::nullopt;

      const term ballot = formulas.wrap(operation.operand(0)).keep();
      switch (operation.op) {
      case opcode::ballot_bit_extract:
         return extract_bit(ballot, formulas.wrap(operation.operand(1)));
      case opcode::ballot_bit_count: return count_bits(ballot & whole_subgroup());
      case opcode::ballot_inclusive_bit_count:
         return count_bits(ballot & lane_mask(builtin_variable::subgroup_le_mask));
      case opcode::ballot_exclusive_bit_count:
         return count_bits(ballot & lane_mask(builtin_variable::subgroup_lt_mask));
      default: return find_bit(ballot & whole_subgroup(), operation.op == opcode::ballot_find_msb);
      }
   }

   term lane_mask(builtin_variable builtin)
   {
      return formulas.wrap(read_builtin(builder, builtin, vector_type(base_type::uint32, 4)));
   }

   /// A ballot's bits past the size of the subgroup do not count.
   term whole_subgroup()
   {
      const term size = formulas.wrap(
         read_builtin(builder, builtin_variable::subgroup_size, scalar_type(base_type::uint32)));
      constexpr ir_scalar first_lanes[] = {0, 32, 64, 96};
      const term first =
         formulas.wrap(builder.constant(vector_type(base_type::uint32, 4), first_lanes));
      const term partly = (first.number(1) << size) - 1;
      return choose(first < size, choose(size < 32, partly, first.bits(~0ULL)), first.number(0));
   }

   term extract_bit(term ballot, term lane)
   {
      const term index = lane.convert(base_type::uint32).keep();
      const term word = formulas.wrap(builder.index(ballot.clone(), (index >> 5 & 3).clone()));
      return (word >> (index & 31) & 1).apply(opcode::not_equal, word.number(0));
   }

   static term count_bits(term ballot)
   {
      const term counts = ballot.apply(opcode::bit_count).bitcast(base_type::uint32).keep();
      return counts.component(0) + counts.component(1) + counts.component(2) + counts.component(3);
   }

   static term find_bit(term ballot, bool is_highest)
   {
      const term bits = ballot.apply(is_highest ? opcode::find_msb : opcode::find_lsb).keep();
      term found = bits.component(0).number(-1);
      for (unsigned i = 0; i < 4; i++) {
         const unsigned word = is_highest ? i : 3 - i;
         found = choose(bits.component(word) < 0, found, bits.component(word) + 32 * word);
      }
      return found.bitcast(base_type::uint32);
   }

   const lowering_options &options;
   ir_builder builder;
   formula_builder formulas;
};

} // namespace

void lower_operations(ir_shader &shader, const lowering_options &options)
{
   operation_lowering(shader, options).run();
}

} // namespace tepui::lowering_steps
