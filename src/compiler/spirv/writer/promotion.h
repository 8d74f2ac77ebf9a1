#pragma once

#include "compiler/spirv/writer/code.h"
#include "compiler/spirv/writer/survey.h"

namespace tepui::spirv_output {

/// A block that several branches lead to, with the values that each of them brings.
struct join {
   struct change {
      uint32_t variable;
      uint32_t edge;
      spirv_id value;
   };

   spirv_id label = 0;
   /// The length of the trail where the construct began.
   size_t start = 0;
   std::vector<spirv_id> predecessors;
   std::vector<change> changes;
};

/// Keeps variables as SSA values, in the one pass that structured control flow allows (Brandis and
/// Mössenböck, 1994).
///
/// A variable's binding is its current value, and a trail records every change. A branch notes what
/// changed since its construct began; a join undoes all that, and adds a phi where its edges
/// differ.
class promotion {
public:
   promotion(module_builder &module, const ir_shader &shader, const survey &uses, type_table &types,
             code_builder &code, std::span<binding> bindings)
      : module(module), shader(shader), uses(uses), types(types), code(code), bindings(bindings)
   {
   }

   /// A phi in a loop's header, whose second edge is filled in later.
   struct carried_value {
      uint32_t variable;
      size_t back_edge_position;
   };

   void assign(uint32_t variable, spirv_id value);
   void undo(size_t length);

   join new_join() { return {module.new_id(), trail.size(), {}, {}}; }
   /// Before the current block branches there.
   void add_edge(join &target);
   /// Starts the block. Without edges, variables are as they were when the construct began.
   void start_join(const join &target);

   /// At the start of the header, which `entry` branches to.
   std::vector<carried_value> start_loop(const ir_loop &loop, spirv_id entry);
   /// Before the current block branches back to the header.
   void close_loop(std::span<const carried_value> carried);

private:
   struct old_value {
      uint32_t variable;
      spirv_id value;
   };

   /// Numbers the variables that one scan meets.
   struct visit_mark {
      uint32_t scan = 0;
      uint32_t number = 0;
   };

   void start_scan();
   bool is_first_visit(uint32_t variable);
   spirv_id merged_value(uint32_t variable, const join &target, std::span<const spirv_id> values);

   module_builder &module;
   const ir_shader &shader;
   const survey &uses;
   type_table &types;
   code_builder &code;
   std::span<binding> bindings;
   std::vector<old_value> trail;
   std::vector<visit_mark> marks;
   uint32_t scan = 0;
   std::vector<uint32_t> visited;
};

} // namespace tepui::spirv_output
