#pragma once

#include "compiler/llvm/expression_emitter.h"

#include <deque>

namespace tepui {

/// Turns structured control flow into branches, and variables into SSA form as it goes. A target
/// that runs invocations as the lanes of a vector overrides what they may not do together.
class control_flow_emitter {
public:
   control_flow_emitter(const ir_shader &shader, shader_target &target, variable_storage &variables)
      : shader(shader), target(target), build(target.build), expressions(shader, target, variables),
        slots(variables.slots)
   {
   }
   virtual ~control_flow_emitter() = default;

   /// Returns whether its end can be reached.
   bool emit_body();

protected:
   using flow = flow_values<llvm_value>;

   struct carried_slot {
      uint32_t slot;
      llvm_type type;
      const ir_variable *variable;
   };

   struct loop_head {
      llvm_block block;
      std::vector<carried_slot> carried;
      std::vector<llvm_value> phis;
   };

   /// The scalar that a loop or switch branches on.
   virtual llvm_value decide(const ir_expression &value) { return expressions.evaluate(value)[0]; }
   /// The slots that a loop may change.
   virtual std::vector<carried_slot> carried_slots(const ir_loop &loop);
   /// A value on its way into a loop's phi of that type.
   virtual llvm_value carry(llvm_value value, llvm_type) { return value; }

   virtual void emit_effect(const ir_effect &effect);
   virtual void emit_if(const ir_if &branch);
   virtual void emit_switch(const ir_switch &choice);
   virtual void emit_loop(const ir_loop &loop);
   /// A block's statements, or a loop's up to its continuing part: what a jump leaves.
   virtual void emit_until(const ir_statement &owner, bool is_continuing,
                           const ir_statement *first);
   virtual void jump(const ir_statement *statement, bool is_continuing);

   void emit(const ir_list &list) { emit_from(list.first()); }
   void emit_from(const ir_statement *statement);
   void emit_branches(llvm_value condition, const ir_list &then_body, const ir_list &else_body);
   loop_head begin_trips(const ir_loop &loop);
   /// With a condition, the innermost junction is the loop's end.
   void end_trip(const loop_head &head, llvm_value is_done);
   void enter(llvm_block block);

   const ir_shader &shader;
   shader_target &target;
   llvm_builder &build;
   expression_emitter expressions;
   flow &slots;
   bool is_reachable = true;

private:
   /// A block with several ways in.
   struct junction {
      /// What a `break` or `continue` names to come here.
      const ir_statement *statement;
      bool is_continuing;
      llvm_block block;
      flow::join join;
      /// One for each of the join's edges.
      std::vector<llvm_block> sources;
      /// How many there had been when it was opened.
      uint32_t lockstep_operations;
   };

   junction &open(const ir_statement *statement, bool is_continuing = false);
   llvm_block edge_to(junction &destination);
   void go_to(junction &destination);
   llvm_value merge(std::span<const llvm_value> incoming, std::span<const llvm_block> sources);
   void close();
   void leave_loops();
   std::vector<llvm_value> values_of(std::span<const carried_slot> carried);
   void emit(const ir_statement &statement);
   void check_size() const;

   std::deque<junction> junctions;
   const ir_loop *outermost_loop = nullptr;
};

} // namespace tepui
