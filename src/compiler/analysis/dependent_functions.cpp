#include "compiler/analysis/dependent_functions.h"

#include "compiler/analysis/call_graph.h"
#include "compiler/ir/visit.h"

namespace tepui {

dependent_functions::dependent_functions(const ir_shader &shader, std::vector<variable_sets> sets)
   : sets(std::move(sets))
{
   summarize_all(shader);
}

dependent_functions::dependent_functions(const ir_shader &shader)
{
   if (shader.functions.size() <= 1)
      return;
   sets.resize(shader.variables.size());
   unsigned dealt = 0;
   for (const ir_variable *variable : shader.variables) {
      if (variable->mode == variable_mode::global || variable->mode == variable_mode::output)
         sets[variable->id] = variable_sets{1} << (dealt++ % set_count);
   }
   summarize_all(shader);
}

void dependent_functions::summarize_all(const ir_shader &shader)
{
   summaries.resize(shader.functions.size());
   const call_graph graph(shader);
   for (const ir_function *function : graph.callees_first()) {
      walk_statements(function->body,
                      [&](ir_statement &statement) { add(summaries[function->id], statement); });
   }
}

void dependent_functions::add(summary &result, ir_statement &statement) const
{
   const auto add_reads = [&](ir_expression *&tree) {
      walk_tree(tree, [&](const ir_expression *node) {
         if (node->op == opcode::variable)
            result.reads |= sets_of(*node->variable());
      });
   };

   if (auto *assign = statement.as<ir_assign>()) {
      add_reads(assign->value);
      for_each_path_value(*assign->target, add_reads);
      if (const ir_variable *target = assign->target->root_variable())
         result.writes |= sets_of(*target);
      result.has_side_effects |= assign->target->is_in_memory();
      return;
   }

   for_each_tree(statement, add_reads);
   const auto *effect = statement.as<ir_effect>();
   if (!effect)
      return;
   const ir_expression &operation = *effect->operation;
   if (operation.op == opcode::call) {
      const summary &callee = of(*operation.callee());
      result.reads |= callee.reads;
      result.writes |= callee.writes;
      result.has_side_effects |= callee.has_side_effects || !operation.callee()->is_defined;
   } else if (operation.has(property::side_effect)) {
      result.has_side_effects = true;
      if (operation.op == opcode::emit_vertex)
         result.reads = ~variable_sets{0};
      if (operation.has(property::takes_path) && operation.operand(0)->root_variable())
         result.writes |= sets_of(*operation.operand(0)->root_variable());
   } else if (access_of_load(operation) & (access_volatile | access_coherent)) {
      result.has_side_effects = true;
   }
}

uint8_t access_of_load(const ir_expression &operation)
{
   const bool is_load = operation.op == opcode::load || operation.op == opcode::image_load;
   return is_load ? access_at(*operation.operand(0)) : 0;
}

} // namespace tepui
