#include "compiler/llvm/control_flow_emitter.h"

#include "compiler/ir/visit.h"
#include "compiler/llvm/emit.h"
#include "util/hash_map.h"
#include "util/limits.h"

namespace tepui {
namespace {

bool is_lone_discard(const ir_list &list)
{
   const ir_effect *effect = list.is_empty() ? nullptr : list.first()->as<ir_effect>();
   return effect && effect->operation->op == opcode::discard;
}

/// The condition of `loop { if condition { break } ... }`, if that is its only test.
const ir_expression *leading_exit_condition(const ir_loop &loop)
{
   const ir_if *test = loop.body.is_empty() ? nullptr : loop.body.first()->as<ir_if>();
   if (!test || loop.exit_condition || test->then_body.is_empty() || !test->else_body.is_empty())
      return nullptr;
   const ir_break *exit = test->then_body.first()->as<ir_break>();
   return exit && exit->target == &loop ? test->condition : nullptr;
}

} // namespace

control_flow_emitter::junction &control_flow_emitter::open(const ir_statement *statement,
                                                           bool is_continuing)
{
   return junctions.emplace_back(junction{statement,
                                          is_continuing,
                                          build.create_block(),
                                          slots.open(),
                                          {},
                                          expressions.lockstep_operations});
}

/// Records that the current block is about to branch there.
llvm_block control_flow_emitter::edge_to(junction &destination)
{
   slots.add_edge(destination.join);
   destination.sources.push_back(build.current_block());
   return destination.block;
}

void control_flow_emitter::go_to(junction &destination)
{
   if (std::exchange(is_reachable, false))
      build.branch(edge_to(destination));
}

void control_flow_emitter::enter(llvm_block block)
{
   build.enter(block);
   is_reachable = true;
}

llvm_value control_flow_emitter::merge(std::span<const llvm_value> incoming,
                                       std::span<const llvm_block> sources)
{
   llvm_value any = nullptr;
   bool differ = false;
   for (llvm_value value : incoming) {
      any = value && !(any && build.is_vector(any)) ? value : any;
      differ |= value != incoming[0];
   }
   if (!differ)
      return any;
   llvm_type type = build.type_of(any);
   llvm_value phi = build.phi(type);
   for (size_t i = 0; i < incoming.size(); i++)
      build.add_incoming(phi, incoming[i] ? incoming[i] : build.undefined(type), sources[i]);
   return phi;
}

/// Goes on at the innermost junction.
void control_flow_emitter::close()
{
   junction &closed = junctions.back();
   if (is_reachable && closed.sources.empty()) {
      slots.add_edge(closed.join);
   } else {
      go_to(closed);
      if (!closed.sources.empty())
         enter(closed.block);
   }
   slots.merge(closed.join, [&](auto incoming) { return merge(incoming, closed.sources); });
   junctions.pop_back();
}

/// To LLVM, code that ends in a `break` is outside the loop, and may wait until all invocations
/// have left. That would be wrong for `if (x == broadcast_first(x)) { ...; break; }`, which must
/// run once for each value. An edge that is never taken keeps such code inside.
void control_flow_emitter::jump(const ir_statement *statement, bool is_continuing)
{
   junction *left_loop = nullptr;
   auto destination = junctions.rbegin();
   for (; destination->statement != statement || destination->is_continuing != is_continuing;
        ++destination) {
      if (!left_loop && destination->is_continuing)
         left_loop = &*destination;
   }
   const bool needs_lockstep =
      left_loop && left_loop->lockstep_operations != expressions.lockstep_operations;
   llvm_value taken = needs_lockstep ? target.opaque_true() : nullptr;
   if (!taken) {
      go_to(*destination);
      return;
   }
   build.branch(taken, edge_to(*destination), edge_to(*left_loop));
   is_reachable = false;
}

/// An invocation that has ended may run on, which saves a branch, but must not stay in a loop.
void control_flow_emitter::leave_loops()
{
   if (outermost_loop)
      jump(outermost_loop, false);
}

void control_flow_emitter::emit_effect(const ir_effect &effect)
{
   const opcode op = effect.operation->op;
   if (op == opcode::discard)
      target.discard(build.boolean(true));
   if (op == opcode::discard || op == opcode::unreachable) {
      leave_loops();
      return;
   }
   expressions.perform(effect);
}

void control_flow_emitter::emit_if(const ir_if &branch)
{
   llvm_value condition = expressions.evaluate(*branch.condition)[0];
   if (!outermost_loop && is_lone_discard(branch.then_body) && branch.else_body.is_empty() &&
       !build.constant_bits(condition))
      target.discard(condition);
   else
      emit_branches(condition, branch.then_body, branch.else_body);
}

void control_flow_emitter::emit_branches(llvm_value condition, const ir_list &then_body,
                                         const ir_list &else_body)
{
   if (const std::optional<uint64_t> known = build.constant_bits(condition)) {
      emit(*known ? then_body : else_body);
      return;
   }

   junction &end = open(nullptr);
   llvm_block then_block = build.create_block();
   llvm_block else_block = else_body.is_empty() ? edge_to(end) : build.create_block();
   build.branch(condition, then_block, else_block);
   enter(then_block);
   emit(then_body);
   go_to(end);
   if (else_block != end.block) {
      slots.rewind(end.join);
      enter(else_block);
      emit(else_body);
   }
   close();
}

void control_flow_emitter::emit_switch(const ir_switch &choice)
{
   llvm_value selector = decide(*choice.selector);
   junction &end = open(&choice);
   std::vector<llvm_block> labels;
   llvm_block otherwise = nullptr;
   for (const ir_case &label : choice.cases) {
      labels.push_back(build.create_block());
      otherwise = label.is_default ? labels.back() : otherwise;
   }
   llvm_value dispatch = build.switch_on(selector, otherwise ? otherwise : edge_to(end));
   is_reachable = false;

   for (size_t i = 0; i < labels.size(); i++) {
      // Falling through is an edge into a second block, beside the one from the dispatch.
      const bool falls_in = is_reachable;
      llvm_block previous = build.current_block();
      llvm_block body = falls_in ? build.create_block() : labels[i];
      flow::edge carried = falls_in ? slots.changes_since(end.join) : flow::edge();
      slots.rewind(end.join);
      if (falls_in) {
         build.branch(body);
         build.enter(labels[i]);
         build.branch(body);
      }
      enter(body);
      flow::join start = slots.open();
      start.edges = {{}, std::move(carried)};
      const llvm_block sources[] = {labels[i], previous};
      slots.merge(start, [&](auto incoming) { return merge(incoming, sources); });

      for (const ir_scalar value : choice.cases[i].values)
         build.add_case(dispatch, value, labels[i]);
      emit(choice.cases[i].body);
   }
   close();
}

std::vector<control_flow_emitter::carried_slot>
control_flow_emitter::carried_slots(const ir_loop &loop)
{
   std::vector<carried_slot> carried;
   hash_set<uint32_t> seen;
   const auto collect = [&](const ir_statement &statement) {
      const auto *assign = statement.as<ir_assign>();
      if (!assign)
         return;
      expressions.variables.for_each_written_slot(*assign, [&](uint32_t slot, llvm_type type) {
         if (seen.insert(slot).second)
            carried.push_back({slot, type, assign->target->root_variable()});
      });
   };
   walk_statements(loop.body, collect);
   walk_statements(loop.continuing, collect);
   return carried;
}

std::vector<llvm_value> control_flow_emitter::values_of(std::span<const carried_slot> carried)
{
   std::vector<llvm_value> values;
   for (const carried_slot &one : carried) {
      llvm_value value = slots.get(one.slot);
      values.push_back(value ? carry(value, one.type) : build.undefined(one.type));
   }
   return values;
}

control_flow_emitter::loop_head control_flow_emitter::begin_trips(const ir_loop &loop)
{
   loop_head head{build.create_block(), carried_slots(loop), {}};
   const std::vector<llvm_value> first = values_of(head.carried);
   llvm_block before = build.current_block();
   build.branch(head.block);
   build.enter(head.block);
   for (size_t i = 0; i < first.size(); i++) {
      head.phis.push_back(build.phi(head.carried[i].type));
      build.add_incoming(head.phis[i], first[i], before);
      slots.set(head.carried[i].slot, head.phis[i]);
   }
   return head;
}

void control_flow_emitter::end_trip(const loop_head &head, llvm_value is_done)
{
   const std::vector<llvm_value> next = values_of(head.carried);
   if (is_done)
      build.branch(is_done, edge_to(junctions.back()), head.block);
   else
      build.branch(head.block);
   for (size_t i = 0; i < next.size(); i++)
      build.add_incoming(head.phis[i], next[i], build.current_block());
   is_reachable = false;
}

void control_flow_emitter::emit_until(const ir_statement &owner, bool is_continuing,
                                      const ir_statement *first)
{
   open(&owner, is_continuing);
   emit_from(first);
   close();
}

/// A test at the top becomes one before the loop and one at the bottom. Left where it is, it
/// would make the whole body a branch, with masks and copies to keep up on each trip.
void control_flow_emitter::emit_loop(const ir_loop &loop)
{
   const ir_expression *test = leading_exit_condition(loop);
   llvm_value is_skipped = test ? decide(*test) : build.boolean(false);
   if (build.constant_bits(is_skipped) == 1)
      return;

   const ir_loop *outer = outermost_loop;
   outermost_loop = outer ? outer : &loop;
   junction &end = open(&loop);
   if (!build.constant_bits(is_skipped)) {
      llvm_block entry = build.create_block();
      build.branch(is_skipped, edge_to(end), entry);
      build.enter(entry);
   }
   const loop_head head = begin_trips(loop);
   emit_until(loop, true, test ? loop.body.first()->next : loop.body.first());
   emit(loop.continuing);
   const ir_expression *exit_condition = test ? test : loop.exit_condition;
   if (is_reachable)
      end_trip(head, exit_condition ? decide(*exit_condition) : nullptr);
   outermost_loop = outer;
   close();
}

void control_flow_emitter::emit(const ir_statement &statement)
{
   switch (statement.kind) {
   case statement_kind::assign: return expressions.assign(*statement.as<ir_assign>());
   case statement_kind::effect: return emit_effect(*statement.as<ir_effect>());
   case statement_kind::if_then: return emit_if(*statement.as<ir_if>());
   case statement_kind::switch_on: return emit_switch(*statement.as<ir_switch>());
   case statement_kind::loop: return emit_loop(*statement.as<ir_loop>());
   case statement_kind::break_out: return jump(statement.as<ir_break>()->target, false);
   case statement_kind::continue_loop: return jump(statement.as<ir_continue>()->target, true);
   case statement_kind::block:
      return emit_until(statement, false, statement.as<ir_block>()->body.first());
   case statement_kind::return_from: assert(!"lowering removes returns");
   }
}

void control_flow_emitter::check_size() const
{
   const auto check = [&](size_t count, uint32_t limit, std::string_view what) {
      if (count > limit)
         target.log.fatal(target.location,
                          "the shader is too large for {}: with its calls inlined, it has more "
                          "than the limit of {} {}",
                          target.name, limit, what);
   };
   check(build.instructions_made(), limits::generated_instructions, "scalar operations");
   check(build.blocks_made(), limits::generated_blocks, "basic blocks");
}

void control_flow_emitter::emit_from(const ir_statement *statement)
{
   for (; statement && is_reachable; statement = statement->next) {
      if (statement->location.is_known())
         target.location = statement->location;
      build.set_location(statement->location);
      emit(*statement);
      check_size();
      if (statement->is_jump())
         return;
   }
}

bool control_flow_emitter::emit_body()
{
   emit(shader.entry->body);
   build.set_location({});
   target.location = shader.location;
   return is_reachable;
}

void emit_shader(const ir_shader &shader, shader_target &target)
{
   assert(shader.is_lowered);
   variable_storage variables(shader, target);
   control_flow_emitter emitter(shader, target, variables);
   target.location = shader.location;
   target.begin();
   if (!emitter.emit_body())
      target.build.enter(target.build.create_block());
   target.end(variables.outputs());
   target.build.end_function();
}

} // namespace tepui
