#include "compiler/spirv/writer/promotion.h"

#include "compiler/ir/visit.h"

#include <algorithm>

namespace tepui::spirv_output {

void promotion::assign(uint32_t variable, spirv_id value)
{
   trail.push_back({variable, std::exchange(bindings[variable].id, value)});
}

void promotion::undo(size_t length)
{
   for (; trail.size() > length; trail.pop_back())
      bindings[trail.back().variable].id = trail.back().value;
}

void promotion::start_scan()
{
   marks.resize(bindings.size());
   visited.clear();
   scan++;
}

bool promotion::is_first_visit(uint32_t variable)
{
   if (marks[variable].scan == scan)
      return false;
   marks[variable] = {scan, uint32_t(visited.size())};
   visited.push_back(variable);
   return true;
}

void promotion::add_edge(join &target)
{
   const auto edge = uint32_t(target.predecessors.size());
   target.predecessors.push_back(code.block());
   if (trail.size() == target.start)
      return;
   start_scan();
   for (const old_value &entry : std::span(trail).subspan(target.start)) {
      if (is_first_visit(entry.variable))
         target.changes.push_back({entry.variable, edge, bindings[entry.variable].id});
   }
}

spirv_id promotion::merged_value(uint32_t variable, const join &target,
                                 std::span<const spirv_id> values)
{
   if (std::ranges::count(values, values[0]) == std::ssize(values))
      return values[0];
   const ir_variable &merged = *shader.variables[variable];
   word_list operands(module.memory, 2 * values.size());
   for (size_t i = 0; i < values.size(); i++)
      operands.add({code.or_undefined(values[i], merged.type), target.predecessors[i]});
   return code.perform(spv::OpPhi, types.of(merged.type), operands,
                       is_relaxed(*merged.type, merged.qualifiers.precision) ? result_relaxed : 0);
}

void promotion::start_join(const join &target)
{
   undo(target.start);
   code.start_block(target.label);
   if (target.changes.empty())
      return;

   // A row for each variable, with a value for each edge.
   const size_t edges = target.predecessors.size();
   std::vector<spirv_id> values;
   start_scan();
   for (const join::change &change : target.changes) {
      if (is_first_visit(change.variable))
         values.insert(values.end(), edges, bindings[change.variable].id);
      values[marks[change.variable].number * edges + change.edge] = change.value;
   }
   for (size_t row = 0; row < visited.size(); row++) {
      assign(visited[row],
             merged_value(visited[row], target, std::span(values).subspan(row * edges, edges)));
   }
}

std::vector<promotion::carried_value> promotion::start_loop(const ir_loop &loop, spirv_id entry)
{
   std::vector<carried_value> carried;
   if (!module.options.optimizes)
      return carried;
   start_scan();
   const auto carry = [&](const ir_statement &statement) {
      const auto *write = statement.as<ir_assign>();
      const ir_variable *variable = write ? write->target->root_variable() : nullptr;
      if (!variable || variable->mode == variable_mode::temporary || uses.needs_memory(*variable) ||
          !is_first_visit(variable->id))
         return;
      const spirv_id initial = code.or_undefined(bindings[variable->id].id, variable->type);
      const bool relaxes = is_relaxed(*variable->type, variable->qualifiers.precision);
      assign(variable->id, code.perform(spv::OpPhi, types.of(variable->type),
                                        {initial, entry, 0, 0}, relaxes ? result_relaxed : 0));
      carried.push_back({variable->id, module.contents(section::body).size() - 2});
   };
   walk_statements(loop.body, carry);
   walk_statements(loop.continuing, carry);
   return carried;
}

void promotion::close_loop(std::span<const carried_value> carried)
{
   const std::span<uint32_t> body = module.contents(section::body);
   for (const auto &[variable, position] : carried) {
      body[position] = code.or_undefined(bindings[variable].id, shader.variables[variable]->type);
      body[position + 1] = code.block();
   }
}

} // namespace tepui::spirv_output
