// Globals to locals.
//
//    global float total = 0.0                entry void main() {
//    entry void main() {               =>       local float total
//       total = add(total, x)                   total = 0.0
//    }                                          total = add(total, x)
//
// Any function but the entry point may run twice, and a global carries its value from one call to
// the next. So it is not enough that one function alone mentions it: that must be the entry point,
// which after inlining it usually is.

#include "compiler/passes/localize_globals.h"

#include "compiler/passes/rewrite.h"

#include <algorithm>

namespace tepui {
namespace {

struct usage {
   bool is_in_entry = false;
   bool is_elsewhere = false;
   bool is_written = false;
};

bool is_plain_global(const ir_variable *variable)
{
   return variable->mode == variable_mode::global && !variable->type->contains_opaque;
}

std::vector<usage> find_usage(const ir_shader &shader)
{
   std::vector<usage> usages(shader.variables.size());
   for (const ir_function *function : shader.functions) {
      walk_statements(function->body, [&](ir_statement &statement) {
         const auto *assign = statement.as<ir_assign>();
         if (const ir_variable *target = assign ? assign->target->root_variable() : nullptr)
            usages[target->id].is_written = true;
      });
      walk_expressions(function->body, [&](const ir_expression *node) {
         if (node->op != opcode::variable)
            return;
         usage &found = usages[node->variable()->id];
         (function == shader.entry ? found.is_in_entry : found.is_elsewhere) = true;
      });
   }
   return usages;
}

} // namespace

bool localize_globals(ir_shader &shader)
{
   if (std::ranges::none_of(shader.variables, is_plain_global))
      return false;

   const std::vector<usage> usages = find_usage(shader);
   ir_builder builder(shader, {&shader.entry->body, shader.entry->body.first()});
   bool progress = false;
   for (ir_variable *variable : shader.variables) {
      const usage &found = usages[variable->id];
      if (!is_plain_global(variable) || (!found.is_in_entry && !found.is_elsewhere))
         continue;
      if (!found.is_written && variable->initializer && variable->initializer->is_constant()) {
         variable->mode = variable_mode::constant;
         progress = true;
      } else if (!found.is_elsewhere) {
         variable->mode = variable_mode::local;
         builder.location = variable->declared_at;
         if (variable->initializer)
            builder.assign(variable, std::exchange(variable->initializer, nullptr));
         progress = true;
      }
   }
   return progress;
}

} // namespace tepui
