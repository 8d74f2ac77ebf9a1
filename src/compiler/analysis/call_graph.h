#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

/// Who calls whom, as the shader stood when this was made. It takes linear time and no recursion,
/// and accepts shaders that recurse, lack bodies or have no entry point.
class call_graph {
public:
   struct call {
      ir_function *caller;
      ir_function *callee;
      source_location location;
   };

   explicit call_graph(const ir_shader &shader);

   /// Every function, each after all that it calls (recursion aside).
   std::span<ir_function *const> callees_first() const { return order; }
   /// The start of that order: what the entry point reaches, and then the entry point.
   std::span<ir_function *const> reachable() const { return {order.data(), reachable_count}; }
   bool is_reachable(const ir_function &function) const { return nodes[function.id].is_reachable; }

   /// One for each call statement, in order.
   std::span<const call> calls_in(const ir_function &caller) const;
   /// The call statements that name it, in reachable functions.
   uint32_t call_count(const ir_function &callee) const { return nodes[callee.id].call_count; }

   /// Calls that close a cycle; every cycle has one. Those that the entry point reaches come first.
   std::span<const call> recursive_calls() const { return cycles; }

private:
   enum class progress : uint8_t { unvisited, on_stack, done };

   struct node {
      uint32_t first_call = 0;
      uint32_t end_call = 0;
      uint32_t call_count = 0;
      progress state = progress::unvisited;
      bool is_reachable = false;
   };

   void visit_from(ir_function &root);

   std::vector<node> nodes;
   std::vector<call> calls;
   std::vector<call> cycles;
   std::vector<ir_function *> order;
   size_t reachable_count = 0;
};

} // namespace tepui
