#pragma once

#include "compiler/llvm/control_flow_emitter.h"
#include "compiler/targets/cpu/lanes.h"
#include "util/hash_map.h"

namespace tepui::host {

/// Control flow for a vector of invocations. What all lanes do together stays a branch.
///
/// Elsewhere the ways are run one after another, each under a mask, and skipped if it has no lane.
/// Assignments ignore the mask. Instead, lanes that arrive where the ways meet leave copies of what
/// has changed, and those become the variables once all are there:
///
///    loop {                              i = phi(0, i + 1)           stays scalar
///       if x < i { break }               saved = select(mask & x < i, i, saved)
///       i++                              mask &= !(x < i), and leave if it is empty
///    }                                   i = saved                   a vector, if it is used
class masked_flow final : public control_flow_emitter {
public:
   masked_flow(const ir_shader &shader, shader_target &target, variable_storage &variables,
               lane_builder &code);

   /// The whole shader, with the target's end(), for a mask that is not empty.
   void run(const lanes &mask);
   lanes active_lanes() const { return code.wrap(slots.get(mask_slot), boolean); }
   /// For a value that all active lanes share.
   lanes first_active(const lanes &value) const;

private:
   /// A place that lanes reach at different times.
   struct meeting {
      const ir_statement *statement;
      bool is_continuing;
      flow::join start;
      /// The block that ends where it was opened.
      llvm_block opening;
      lanes entered;
      lane_variable arrived;
      /// By slot.
      std::vector<std::pair<uint32_t, lane_variable>> saved;
      hash_set<uint32_t> is_saved;
      bool has_arrivals = false;
      /// Some lanes that entered never arrive.
      bool loses_lanes = false;
   };

   llvm_value decide(const ir_expression &value) override;
   std::vector<carried_slot> carried_slots(const ir_loop &loop) override;
   llvm_value carry(llvm_value value, llvm_type type) override;
   void emit_effect(const ir_effect &effect) override;
   void emit_if(const ir_if &branch) override;
   void emit_switch(const ir_switch &choice) override;
   void emit_loop(const ir_loop &loop) override;
   void emit_until(const ir_statement &owner, bool is_continuing,
                   const ir_statement *first) override;
   void jump(const ir_statement *statement, bool is_continuing) override;

   bool arrive_together(const ir_statement &statement, bool is_continuing = false);
   bool changes_mask(const ir_loop &loop);
   lanes evaluate(const ir_expression &value);
   void emit_masked(const lanes &condition, const ir_list &then_body, const ir_list &else_body);
   void open_meeting(const ir_statement *statement, bool is_continuing = false);
   void run_way(const lanes &mask, bool tests_mask, const lane_builder::body &way);
   void arrive(meeting &place, const lanes &mask);
   void give_way();
   void go_on_if_any(const lanes &mask);
   void close_meeting();

   lane_builder &code;
   uint32_t mask_slot;
   std::deque<meeting> meetings;
   /// Where other lanes wait to run, innermost last.
   std::vector<llvm_block> waiting;
};

} // namespace tepui::host
