// Dead code, by marking what is live (Cytron et al., 1991, section 7.1).
//
//    loop {
//       sum = add(sum, x)
//       ...                             =>   vec4 %0 = vec4(a, undefined)
//    }                                       out = %0.xyz
//    vec4 %0 = vec4(a, sum)
//    out = %0.xyz
//
// Removing what has no reader would keep `sum` and its loop, since `sum` reads itself, and it would
// take one sweep for each link of a dead chain. So all is presumed dead. Side effects and outputs
// are live; a live statement demands components of variables, which makes their stores live, and it
// makes live the branches and jumps that decide whether it runs.

#include "compiler/passes/remove_dead_code.h"

#include "compiler/analysis/dependent_functions.h"
#include "compiler/analysis/statement_table.h"
#include "compiler/passes/rewrite.h"

namespace tepui {
namespace {

constexpr uint32_t no_row = statement_table::none;

/// Calls `visit(ir_expression *&, components)` on each operand, with the components of it that the
/// given components of the node depend on. They may be none.
template <typename Visit>
void for_each_demand(ir_expression &node, unsigned components, Visit &&visit)
{
   if (node.op == opcode::swizzle) {
      unsigned picked = 0;
      for (unsigned i = 0; i < node.swizzle().count; i++)
         picked |= (components >> i & 1) << node.swizzle().components[i];
      visit(node.operands()[0], picked);
      return;
   }
   const bool is_vector = node.type->is_vector();
   for (ir_expression *&operand : node.operands()) {
      const unsigned all = all_components(*operand->type);
      if (is_vector && node.op == opcode::construct) {
         visit(operand, components & all);
         components >>= operand->type->rows;
      } else {
         const bool is_aligned = node.has(property::per_component) || node.op == opcode::convert;
         visit(operand, is_aligned && operand->type->is_vector() ? components : all);
      }
   }
}

class dead_code_remover {
public:
   explicit dead_code_remover(ir_shader &shader)
      : builder(shader), dependents(shader), statements(shader), rows(statements.size()),
        variables(shader.variables.size())
   {
   }

   bool run()
   {
      pending.reserve(statements.size());
      for (uint32_t row = 0; row < statements.size(); row++)
         classify(row);
      while (!pending.empty()) {
         const uint32_t row = pending.back();
         pending.pop_back();
         visit(row);
      }
      for (uint32_t row = 0; row < statements.size(); row++)
         sweep(row);
      return progress;
   }

private:
   struct row_state {
      /// The other statements that write the same variable.
      uint32_t next_store = no_row;
      /// Of the value that it assigns; 1 for any other live statement.
      uint8_t live_components = 0;
      bool has_dead_operand = false;
      /// Spares the sweep a look at every statement.
      bool has_result = false;
   };

   struct variable_state {
      uint32_t first_store = no_row;
      uint8_t demanded = 0;
   };

   static bool is_observed(const ir_variable *variable)
   {
      return !variable || variable->mode > variable_mode::global ||
             variable->mode == variable_mode::parameter_out ||
             variable->mode == variable_mode::parameter_inout;
   }

   bool has_side_effects(const ir_expression &operation) const
   {
      if (operation.op != opcode::call)
         return operation.has(property::side_effect) || access_of_load(operation) & access_volatile;
      const dependent_functions::summary &callee = dependents.of(*operation.callee());
      bool writes = callee.has_side_effects || callee.writes != 0;
      for_each_written_argument(operation, [&](const ir_variable &) { writes = true; });
      return writes;
   }

   void add_store(const ir_variable &variable, uint32_t row)
   {
      rows[row].next_store = std::exchange(variables[variable.id].first_store, row);
   }

   void classify(uint32_t row)
   {
      const ir_statement *statement = statements[row].statement;
      prefetch_past(statement, walk_direction::forward);
      if (!statement) {
         keep(row);
      } else if (const auto *assign = statement->as<ir_assign>()) {
         if (const ir_variable *target = assign->target->root_variable(); !is_observed(target))
            add_store(*target, row);
         else
            keep(row, all_components(*assign->value->type));
      } else if (const auto *effect = statement->as<ir_effect>()) {
         rows[row].has_result = effect->result != nullptr;
         if (effect->result)
            add_store(*effect->result, row);
         if (has_side_effects(*effect->operation))
            keep(row);
         else if (access_of_load(*effect->operation) & access_coherent)
            keep_loops_around(row);
      }
   }

   /// A loop that does nothing but read coherent memory is waiting for another invocation.
   void keep_loops_around(uint32_t row)
   {
      for (; statements[row].statement; row = statements[row].parent) {
         if (statements[row].statement->as<ir_loop>())
            keep(row);
      }
   }

   void keep(uint32_t row, unsigned components = 1)
   {
      if (components & ~rows[row].live_components) {
         rows[row].live_components |= components;
         pending.push_back(row);
      }
   }

   /// Of the stored value, those that end up in the given components of the variable.
   static unsigned stored_components(const ir_statement &statement, unsigned demanded)
   {
      const auto *assign = statement.as<ir_assign>();
      if (!assign)
         return 1;
      if (assign->target->op != opcode::variable)
         return all_components(*assign->value->type);
      if (assign->write_mask == 0)
         return demanded;
      const ir_swizzle written = ir_swizzle::of_mask(assign->write_mask);
      unsigned components = 0;
      for (unsigned i = 0; i < written.count; i++)
         components |= (demanded >> written.components[i] & 1) << i;
      return components;
   }

   void demand(ir_expression &node, unsigned components, row_state &reader)
   {
      if (node.op == opcode::variable) {
         variable_state &state = variables[node.variable()->id];
         if ((components & ~state.demanded) == 0)
            return;
         state.demanded |= components;
         for (uint32_t row = state.first_store; row != no_row; row = rows[row].next_store)
            keep(row, stored_components(*statements[row].statement, state.demanded));
      } else if (node.operand_count > 0) {
         for_each_demand(node, components, [&](ir_expression *operand, unsigned wanted) {
            if (wanted != 0)
               demand(*operand, wanted, reader);
            else
               reader.has_dead_operand = true;
         });
      }
   }

   void visit(uint32_t row)
   {
      for (uint32_t jump = statements[row].first_jump; jump != no_row;
           jump = statements[jump].next_jump)
         keep(jump);
      ir_statement *statement = statements[row].statement;
      if (!statement)
         return;
      prefetch_past(statement, walk_direction::backward);
      keep(statements[row].parent);

      const auto demand_all = [&](ir_expression *tree) {
         demand(*tree, all_components(*tree->type), rows[row]);
      };
      if (const auto *assign = statement->as<ir_assign>()) {
         demand(*assign->value, rows[row].live_components, rows[row]);
         if (assign->target->op != opcode::variable)
            for_each_path_value(*assign->target, demand_all);
      } else {
         for_each_tree(*statement, demand_all);
      }
   }

   /// An operand that nothing depends on may mention a temporary that is gone.
   void prune(ir_expression &node, unsigned components)
   {
      for_each_demand(node, components, [&](ir_expression *&operand, unsigned wanted) {
         if (wanted != 0) {
            prune(*operand, wanted);
         } else if (!operand->is_constant() && operand->op != opcode::undefined) {
            operand = builder.undefined(operand->type);
            progress = true;
         }
      });
   }

   void sweep(uint32_t row)
   {
      ir_statement *statement = statements[row].statement;
      if (rows[row].live_components == 0) {
         statements[row].list->remove(statement);
         progress = true;
         return;
      }
      if (rows[row].has_dead_operand) {
         const auto *assign = statement->as<ir_assign>();
         for_each_tree(*statement, [&](ir_expression *tree) {
            const bool is_stored = assign && tree == assign->value;
            prune(*tree, is_stored ? rows[row].live_components : all_components(*tree->type));
         });
      }
      auto *effect = rows[row].has_result ? statement->as<ir_effect>() : nullptr;
      if (effect && variables[effect->result->id].demanded == 0) {
         effect->result = nullptr;
         progress = true;
      }
   }

   ir_builder builder;
   const dependent_functions dependents;
   const statement_table statements;
   std::vector<row_state> rows;
   std::vector<variable_state> variables;
   std::vector<uint32_t> pending;
   bool progress = false;
};

} // namespace

bool remove_dead_code(ir_shader &shader)
{
   return dead_code_remover(shader).run();
}

} // namespace tepui
