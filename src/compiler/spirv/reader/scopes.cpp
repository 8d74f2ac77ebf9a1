#include "compiler/ir/visit.h"
#include "compiler/spirv/reader/structure.h"

namespace tepui::spirv_reader {
namespace {

class scope_widener {
public:
   scope_widener(ir_shader &shader, uint32_t first_variable)
      : shader(shader), first_variable(first_variable),
        is_visible(shader.variables.size() - first_variable)
   {
   }

   void run(ir_list &body)
   {
      visit_list(body, nullptr);
      if (has_widened)
         copy_results(body);
   }

private:
   void check_uses(ir_expression *&tree)
   {
      walk_tree(tree, [&](ir_expression *node) {
         if (node->op != opcode::variable || node->variable()->mode != variable_mode::temporary ||
             is_visible[node->variable()->id - first_variable])
            return;
         node->variable()->mode = variable_mode::local;
         has_widened = true;
      });
   }

   void define(ir_variable *variable)
   {
      if (variable && variable->mode == variable_mode::temporary) {
         is_visible[variable->id - first_variable] = true;
         visible.push_back(variable->id - first_variable);
      }
   }

   void visit_list(ir_list &list, ir_expression *last_tree)
   {
      const size_t outer_count = visible.size();
      for (ir_statement &statement : list) {
         if (auto *loop = statement.as<ir_loop>()) {
            visit_list(loop->body, nullptr);
            visit_list(loop->continuing, loop->exit_condition);
            continue;
         }
         if (auto *assign = statement.as<ir_assign>())
            define(assign->target->root_variable());
         else if (auto *effect = statement.as<ir_effect>())
            define(effect->result);
         for_each_tree(statement, [&](ir_expression *&tree) { check_uses(tree); });
         for_each_list(statement, [&](ir_list &inner) { visit_list(inner, nullptr); });
      }
      if (last_tree)
         check_uses(last_tree);
      for (; visible.size() > outer_count; visible.pop_back())
         is_visible[visible.back()] = false;
   }

   /// An effect's result must stay a temporary.
   void copy_results(ir_list &list)
   {
      for (ir_statement &statement : list) {
         for_each_list(statement, [&](ir_list &inner) { copy_results(inner); });
         auto *effect = statement.as<ir_effect>();
         if (!effect || !effect->result || effect->result->mode == variable_mode::temporary)
            continue;
         ir_variable *local = effect->result;
         effect->result = shader.create_variable(variable_mode::temporary, local->type);
         ir_builder builder(shader, {&list, statement.next});
         builder.location = statement.location;
         builder.assign(local, builder.variable(effect->result));
      }
   }

   ir_shader &shader;
   uint32_t first_variable;
   std::vector<bool> is_visible;
   std::vector<uint32_t> visible;
   bool has_widened = false;
};

} // namespace

void widen_scopes(ir_shader &shader, ir_function &function, uint32_t first_variable)
{
   scope_widener(shader, first_variable).run(function.body);
}

} // namespace tepui::spirv_reader
