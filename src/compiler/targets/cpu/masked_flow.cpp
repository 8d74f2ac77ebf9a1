#include "compiler/targets/cpu/masked_flow.h"

#include "compiler/ir/visit.h"

namespace tepui::host {
namespace {

/// About what a branch costs that is often mispredicted, in operations.
constexpr uint32_t unguarded_cost = 16;

bool ends_invocation(const ir_statement &statement)
{
   const auto *effect = statement.as<ir_effect>();
   return effect && effect->operation->has(property::terminates);
}

/// Whether running a list with no lane on is harmless, and cheaper than testing for that.
bool needs_no_guard(const ir_list &list)
{
   uint32_t cost = 0;
   const auto add_cost = [&](const ir_expression *node) {
      const bool is_slow = node->op == opcode::buffer_at || node->op == opcode::shared_at ||
                           node->op == opcode::array_length || node->type->contains_opaque ||
                           (node->op >= opcode::sqrt && node->op <= opcode::atanh) ||
                           (node->op == opcode::index && !node->operand(1)->is_constant());
      cost += is_slow ? unguarded_cost + 1 : node->has(property::per_component) * node->type->rows;
   };
   for (ir_statement &statement : list) {
      if (statement.is_jump())
         break;
      if (!statement.as<ir_assign>() || cost > unguarded_cost)
         return false;
      for_each_tree(statement, [&](ir_expression *&tree) { walk_tree(tree, add_cost); });
   }
   return cost <= unguarded_cost;
}

} // namespace

masked_flow::masked_flow(const ir_shader &shader, shader_target &target,
                         variable_storage &variables, lane_builder &code)
   : control_flow_emitter(shader, target, variables), code(code), mask_slot(slots.add_slots(1))
{
}

void masked_flow::run(const lanes &mask)
{
   slots.set(mask_slot, code.constant(boolean, mask.exists() ? mask : true).spread().value);
   waiting.push_back(build.create_block());
   build.set_precise(false);
   const bool reaches_end = emit_body();
   build.set_precise(true);
   if (reaches_end) {
      target.end(expressions.variables.outputs());
      give_way();
   }
   build.enter(waiting.back());
}

lanes masked_flow::first_active(const lanes &value) const
{
   if (value.is_uniform() || build.is_all_ones(active_lanes().value))
      return value.at(0);
   if (value.type == boolean)
      return any(value & active_lanes());
   return value.at(trailing_zeros(bits_of(active_lanes())));
}

bool masked_flow::arrive_together(const ir_statement &statement, bool is_continuing)
{
   return expressions.uniform_values().arrive_together(statement, is_continuing);
}

/// As a scalar, if the analysis or the value's own shape says that it is uniform.
lanes masked_flow::evaluate(const ir_expression &value)
{
   const lanes result = code.wrap(expressions.evaluate(value)[0], value.type->base);
   const bool is_shared = !result.is_uniform() && expressions.uniform_values().is_uniform(value);
   return is_shared ? first_active(result) : result;
}

llvm_value masked_flow::decide(const ir_expression &value)
{
   return first_active(evaluate(value)).value;
}

// Meetings

void masked_flow::open_meeting(const ir_statement *statement, bool is_continuing)
{
   meetings.push_back({statement, is_continuing, slots.open(), build.current_block(),
                       active_lanes(), lane_variable(code, varying(boolean), false)});
   llvm_block inside = build.create_block();
   build.branch(inside);
   build.enter(inside);
}

void masked_flow::arrive(meeting &place, const lanes &mask)
{
   slots.for_each_overwritten(place.start, [&](uint32_t slot, llvm_value before) {
      llvm_value now = slots.get(slot);
      if (slot == mask_slot || !now || !place.is_saved.insert(slot).second)
         return;
      const base_type type = code.wrap(now).type;
      const lane_variable copy(code, varying(type));
      // Lanes that arrive without having changed it leave no copy.
      build.append_to(place.opening, [&] {
         copy.set(before && !build.is_undefined(before) ? code.wrap(before, type) : 0);
      });
      place.saved.emplace_back(slot, copy);
   });
   for (const auto &[slot, copy] : place.saved) {
      const lanes others = copy.get();
      if (llvm_value now = slots.get(slot); now && !build.is_undefined(now))
         copy.set(select(mask, code.wrap(now, others.type), others));
   }
   place.arrived.set(place.arrived.get() | mask);
   place.has_arrivals = true;
}

/// No lane is left on this way.
void masked_flow::give_way()
{
   build.branch(waiting.back());
   is_reachable = false;
}

void masked_flow::go_on_if_any(const lanes &mask)
{
   llvm_block next = build.create_block();
   build.branch(any(mask).value, next, waiting.back());
   enter(next);
   slots.set(mask_slot, mask.value);
}

/// One way to the innermost meeting.
void masked_flow::run_way(const lanes &mask, bool tests_mask, const lane_builder::body &way)
{
   waiting.push_back(build.create_block());
   if (tests_mask)
      go_on_if_any(mask);
   else
      slots.set(mask_slot, mask.value);
   way();
   if (is_reachable) {
      arrive(meetings.back(), active_lanes());
      give_way();
   }
   enter(waiting.back());
   waiting.pop_back();
   slots.rewind(meetings.back().start);
}

void masked_flow::close_meeting()
{
   const meeting &closed = meetings.back();
   slots.merge(closed.start, [](auto) { return nullptr; });
   if (!closed.has_arrivals) {
      give_way();
   } else {
      if (closed.loses_lanes)
         go_on_if_any(closed.arrived.get());
      for (const auto &[slot, copy] : closed.saved)
         slots.set(slot, copy.get().value);
   }
   meetings.pop_back();
}

// Statements

void masked_flow::jump(const ir_statement *statement, bool is_continuing)
{
   if (arrive_together(*statement, is_continuing)) {
      control_flow_emitter::jump(statement, is_continuing);
      return;
   }
   auto place = meetings.rbegin();
   for (; place->statement != statement || place->is_continuing != is_continuing; ++place)
      place->loses_lanes = true;
   arrive(*place, active_lanes());
   give_way();
}

void masked_flow::emit_effect(const ir_effect &effect)
{
   if (!ends_invocation(effect)) {
      expressions.perform(effect);
      return;
   }
   if (effect.operation->op == opcode::discard)
      target.discard(active_lanes().value);
   for (meeting &place : meetings)
      place.loses_lanes = true;
   give_way();
}

void masked_flow::emit_masked(const lanes &condition, const ir_list &then_body,
                              const ir_list &else_body)
{
   if (condition.is_uniform()) {
      emit_branches(condition.value, then_body, else_body);
      return;
   }
   const lanes taken = active_lanes() & condition;
   const lanes others = active_lanes() & !condition;
   open_meeting(nullptr);
   run_way(taken, !needs_no_guard(then_body), [&] { emit(then_body); });
   if (else_body.is_empty()) {
      meeting &end = meetings.back();
      end.arrived.set(end.has_arrivals ? end.arrived.get() | others : others);
      end.has_arrivals = true;
   } else {
      run_way(others, !needs_no_guard(else_body), [&] { emit(else_body); });
   }
   close_meeting();
}

void masked_flow::emit_if(const ir_if &branch)
{
   emit_masked(evaluate(*branch.condition), branch.then_body, branch.else_body);
}

void masked_flow::emit_until(const ir_statement &owner, bool is_continuing,
                             const ir_statement *first)
{
   if (arrive_together(owner, is_continuing)) {
      control_flow_emitter::emit_until(owner, is_continuing, first);
      return;
   }
   open_meeting(&owner, is_continuing);
   run_way(active_lanes(), false, [&] { emit_from(first); });
   close_meeting();
}

/// Each case is an `if` for the lanes that match it or an earlier one. Those that took a `break`
/// are off by then.
void masked_flow::emit_switch(const ir_switch &choice)
{
   if (arrive_together(choice)) {
      control_flow_emitter::emit_switch(choice);
      return;
   }
   const lanes selector = evaluate(*choice.selector);
   const lanes none = code.constant(boolean, false);
   lanes_list matches;
   lanes matches_any = none;
   for (const ir_case &label : choice.cases) {
      lanes &match = matches.emplace_back(none);
      for (const ir_scalar value : label.values)
         match = (selector == value) | match;
      matches_any = match | matches_any;
   }

   open_meeting(&choice);
   run_way(active_lanes(), false, [&] {
      lanes is_in = none;
      for (size_t i = 0; i < matches.size() && is_reachable; i++) {
         const ir_case &label = choice.cases[i];
         is_in = (label.is_default ? matches[i] | !matches_any : matches[i]) | is_in;
         if (label.body.is_empty())
            continue;
         emit_masked(is_in, label.body, {});
         is_in = label.body.last()->is_jump() ? none : is_in;
      }
   });
   close_meeting();
}

// Loops

bool masked_flow::changes_mask(const ir_loop &loop)
{
   bool changes = !arrive_together(loop);
   const auto inspect = [&](const ir_statement &statement) {
      const auto *exit = statement.as<ir_break>();
      const auto *next = statement.as<ir_continue>();
      changes |= ends_invocation(statement) || (exit && !arrive_together(*exit->target)) ||
                 (next && !arrive_together(*next->target, true));
   };
   walk_statements(loop.body, inspect);
   walk_statements(loop.continuing, inspect);
   return changes;
}

std::vector<masked_flow::carried_slot> masked_flow::carried_slots(const ir_loop &loop)
{
   std::vector<carried_slot> carried = control_flow_emitter::carried_slots(loop);
   for (carried_slot &one : carried) {
      if (!expressions.uniform_values().is_uniform_in(loop, *one.variable))
         one.type = build.vector_type(one.type, code.width);
   }
   if (changes_mask(loop))
      carried.push_back({mask_slot, code.type_of(varying(boolean)), nullptr});
   return carried;
}

llvm_value masked_flow::carry(llvm_value value, llvm_type type)
{
   if (build.type_of(value) == type || !build.is_vector(value))
      return value;
   return first_active(code.wrap(value)).value;
}

void masked_flow::emit_loop(const ir_loop &loop)
{
   if (arrive_together(loop)) {
      control_flow_emitter::emit_loop(loop);
      return;
   }
   open_meeting(&loop);
   run_way(active_lanes(), false, [&] {
      const loop_head head = begin_trips(loop);
      emit_until(loop, true, loop.body.first());
      emit(loop.continuing);
      if (!is_reachable)
         return;
      if (loop.exit_condition) {
         const lanes is_done = evaluate(*loop.exit_condition).spread();
         arrive(meetings.back(), active_lanes() & is_done);
         go_on_if_any(active_lanes() & !is_done);
      }
      end_trip(head, nullptr);
   });
   close_meeting();
}

} // namespace tepui::host
