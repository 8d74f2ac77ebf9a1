#include "compiler/analysis/call_graph.h"

#include "compiler/ir/visit.h"

namespace tepui {

call_graph::call_graph(const ir_shader &shader) : nodes(shader.functions.size())
{
   for (ir_function *function : shader.functions) {
      nodes[function->id].first_call = uint32_t(calls.size());
      walk_statements(function->body, [&](ir_statement &statement) {
         const auto *effect = statement.as<ir_effect>();
         if (effect && effect->operation->op == opcode::call)
            calls.push_back({function, effect->operation->callee(), statement.location});
      });
      nodes[function->id].end_call = uint32_t(calls.size());
   }

   order.reserve(nodes.size());
   if (shader.entry)
      visit_from(*shader.entry);
   reachable_count = order.size();
   for (const ir_function *function : order) {
      nodes[function->id].is_reachable = true;
      for (const call &site : calls_in(*function))
         nodes[site.callee->id].call_count++;
   }

   for (ir_function *function : shader.functions) {
      if (nodes[function->id].state == progress::unvisited)
         visit_from(*function);
   }
}

std::span<const call_graph::call> call_graph::calls_in(const ir_function &caller) const
{
   const node &entry = nodes[caller.id];
   return {calls.data() + entry.first_call, entry.end_call - entry.first_call};
}

/// Depth first, with a stack of its own: a call chain can be deeper than a thread's stack.
void call_graph::visit_from(ir_function &root)
{
   struct frame {
      ir_function *function;
      uint32_t next_call;
   };
   std::vector<frame> stack;
   const auto enter = [&](ir_function &function) {
      nodes[function.id].state = progress::on_stack;
      stack.push_back({&function, nodes[function.id].first_call});
   };

   enter(root);
   while (!stack.empty()) {
      frame &top = stack.back();
      node &caller = nodes[top.function->id];
      if (top.next_call == caller.end_call) {
         caller.state = progress::done;
         order.push_back(top.function);
         stack.pop_back();
         continue;
      }

      const call &site = calls[top.next_call++];
      const progress state = nodes[site.callee->id].state;
      if (state == progress::on_stack)
         cycles.push_back(site);
      else if (state == progress::unvisited)
         enter(*site.callee);
   }
}

} // namespace tepui
