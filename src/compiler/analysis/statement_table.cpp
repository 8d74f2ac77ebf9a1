#include "compiler/analysis/statement_table.h"

#include "compiler/ir/visit.h"

namespace tepui {

ir_statement *jump_target(const ir_statement &statement)
{
   if (const auto *exit = statement.as<ir_break>())
      return exit->target;
   const auto *next_trip = statement.as<ir_continue>();
   return next_trip ? next_trip->target : nullptr;
}

statement_table::statement_table(const ir_shader &shader)
{
   // Nearly every statement defines a variable.
   rows.reserve(shader.variables.size() + 16);
   function_rows.reserve(shader.functions.size());
   for (ir_function *function : shader.functions) {
      function_rows.push_back(size());
      rows.push_back({nullptr, nullptr, none});
      add(function->body, function_rows.back());
   }
}

void statement_table::add(ir_list &list, uint32_t parent)
{
   for (ir_statement &statement : list) {
      const uint32_t index = size();
      rows.push_back({&statement, &list, parent});

      const ir_statement *target = jump_target(statement);
      if (target || statement.as<ir_return>()) {
         uint32_t target_row = target ? parent : function_rows.back();
         while (rows[target_row].statement != target)
            target_row = rows[target_row].parent;
         rows[index].next_jump = std::exchange(rows[target_row].first_jump, index);
      }
      for_each_list(statement, [&](ir_list &inner) { add(inner, index); });
   }
}

} // namespace tepui
