// Locals that are assigned once become temporaries.
//
//    local vec3 n
//    n = normalize(v)             =>   vec3 %0 = normalize(v)
//    out = dot(n, l)                   out = dot(%0, l)
//
// One assignment is not enough. A local keeps its value from one trip of a loop to the next, and
// outlives the branch that assigns it; a temporary does neither. So every read must come after the
// assignment, and within its list.

#include "compiler/passes/promote_locals.h"

#include "compiler/passes/rewrite.h"

namespace tepui {
namespace {

class local_promoter {
public:
   explicit local_promoter(ir_shader &shader) : shader(shader), scope_of(shader.variables.size()) {}

   bool run()
   {
      for (ir_function *function : shader.functions)
         visit(function->body, nullptr);

      bool progress = false;
      for (ir_variable *variable : shader.variables) {
         if (scope_of[variable->id] < first_scope)
            continue;
         variable->mode = variable_mode::temporary;
         variable->name = shader.keeps_names ? variable->name : nullptr;
         progress = true;
      }
      return progress;
   }

private:
   // What scope_of holds if it is not the number of the list with the assignment.
   static constexpr uint32_t unassigned = 0;
   static constexpr uint32_t refused = 1;
   static constexpr uint32_t first_scope = 2;

   void read(const ir_expression &node)
   {
      if (node.op == opcode::variable) {
         uint32_t &scope = scope_of[node.variable()->id];
         scope = is_open[scope] ? scope : refused;
         return;
      }
      for (const ir_expression *operand : node.operands())
         read(*operand);

      // To index a value dynamically, a back end would have to store it in a variable again.
      if (node.op == opcode::index && !node.operand(1)->is_constant() &&
          !node.operand(0)->type->is_vector() && node.root_variable())
         scope_of[node.root_variable()->id] = refused;
   }

   void write(const ir_assign &assign, uint32_t scope)
   {
      ir_expression &target = *assign.target;
      for_each_path_value(target, [&](const ir_expression *index) { read(*index); });
      const ir_variable *variable = target.root_variable();
      if (!variable || variable->mode != variable_mode::local)
         return;
      const bool is_whole = target.op == opcode::variable && assign.write_mask == 0;
      scope_of[variable->id] = is_whole && scope_of[variable->id] == unassigned ? scope : refused;
   }

   void visit(const ir_list &list, const ir_expression *exit_condition)
   {
      const auto scope = uint32_t(is_open.size());
      is_open.push_back(true);
      for (ir_statement &statement : list) {
         if (const auto *assign = statement.as<ir_assign>()) {
            read(*assign->value);
            write(*assign, scope);
         } else if (const auto *loop = statement.as<ir_loop>()) {
            visit(loop->body, nullptr);
            visit(loop->continuing, loop->exit_condition);
         } else {
            for_each_tree(statement, [&](const ir_expression *tree) { read(*tree); });
            for_each_list(statement, [&](const ir_list &inner) { visit(inner, nullptr); });
            if (const ir_expression *call = as_call(statement)) {
               for_each_written_argument(
                  *call, [&](const ir_variable &local) { scope_of[local.id] = refused; });
            }
         }
      }
      if (exit_condition)
         read(*exit_condition);
      is_open[scope] = false;
   }

   ir_shader &shader;
   std::vector<uint32_t> scope_of;
   /// By the number of a list: whether the walk is within it.
   std::vector<uint8_t> is_open = std::vector<uint8_t>(first_scope);
};

} // namespace

bool promote_locals(ir_shader &shader)
{
   return local_promoter(shader).run();
}

} // namespace tepui
