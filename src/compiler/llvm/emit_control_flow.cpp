#include "compiler/llvm/emit.h"

#include "compiler/ir/visit.h"
#include "compiler/llvm/expression_emitter.h"
#include "util/hash_map.h"
#include "util/limits.h"

#include <deque>

namespace tepui {
namespace {

using flow = flow_values<llvm_value>;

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

/// Turns structured control flow into branches, and variables into SSA form as it goes.
class control_flow_emitter {
public:
   control_flow_emitter(const ir_shader &shader, shader_target &target)
      : shader(shader), target(target), build(target.build), expressions(shader, target),
        slots(expressions.variables.slots)
   {
   }

   void run()
   {
      target.location = shader.location;
      target.begin();
      emit(shader.entry->body);
      if (!is_reachable)
         build.enter(build.create_block());
      target.location = shader.location;
      target.end(expressions.variables.outputs());
      build.end_function();
   }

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

   junction &open(const ir_statement *statement, bool is_continuing = false)
   {
      return junctions.emplace_back(junction{statement,
                                             is_continuing,
                                             build.create_block(),
                                             slots.open(),
                                             {},
                                             expressions.lockstep_operations});
   }

   /// Records that the current block is about to branch there.
   llvm_block edge_to(junction &destination)
   {
      slots.add_edge(destination.join);
      destination.sources.push_back(build.current_block());
      return destination.block;
   }

   void go_to(junction &destination)
   {
      if (std::exchange(is_reachable, false))
         build.branch(edge_to(destination));
   }

   void enter(llvm_block block)
   {
      build.enter(block);
      is_reachable = true;
   }

   llvm_value merge(std::span<const llvm_value> incoming, std::span<const llvm_block> sources)
   {
      llvm_value any = nullptr;
      bool differ = false;
      for (llvm_value value : incoming) {
         any = value ? value : any;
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
   void close()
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
   void jump(const ir_statement *statement, bool is_continuing)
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
   void leave_loops()
   {
      if (outermost_loop)
         jump(outermost_loop, false);
   }

   void emit_effect(const ir_effect &effect)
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

   void emit_if(const ir_if &branch)
   {
      llvm_value condition = expressions.evaluate(*branch.condition)[0];
      if (const std::optional<uint64_t> known = build.constant_bits(condition)) {
         emit(*known ? branch.then_body : branch.else_body);
         return;
      }
      if (!outermost_loop && is_lone_discard(branch.then_body) && branch.else_body.is_empty()) {
         target.discard(condition);
         return;
      }

      junction &end = open(&branch);
      llvm_block then_block = build.create_block();
      llvm_block else_block = branch.else_body.is_empty() ? edge_to(end) : build.create_block();
      build.branch(condition, then_block, else_block);
      enter(then_block);
      emit(branch.then_body);
      go_to(end);
      if (else_block != end.block) {
         slots.rewind(end.join);
         enter(else_block);
         emit(branch.else_body);
      }
      close();
   }

   void emit_switch(const ir_switch &choice)
   {
      llvm_value selector = expressions.evaluate(*choice.selector)[0];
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

   /// A phi for each slot that the loop may change.
   flow::edge begin_loop(const ir_loop &loop, llvm_block before)
   {
      flow::edge carried;
      hash_set<uint32_t> seen;
      const auto carry = [&](uint32_t slot, llvm_type type) {
         if (!seen.insert(slot).second)
            return;
         llvm_value first = slots.get(slot);
         llvm_value phi = build.phi(type);
         build.add_incoming(phi, first ? first : build.undefined(type), before);
         slots.set(slot, phi);
         carried.push_back({slot, phi});
      };
      for (const ir_list *list : {&loop.body, &loop.continuing}) {
         walk_statements(*list, [&](const ir_statement &statement) {
            if (const auto *assign = statement.as<ir_assign>())
               expressions.variables.for_each_written_slot(*assign, carry);
         });
      }
      return carried;
   }

   /// The innermost junction is the loop's end. `exit_condition` may be null.
   void emit_trips(const ir_loop &loop, const ir_statement *first,
                   const ir_expression *exit_condition)
   {
      junction &end = junctions.back();
      llvm_block before = build.current_block();
      llvm_block head = build.create_block();
      build.branch(head);
      build.enter(head);
      const flow::edge carried = begin_loop(loop, before);

      open(&loop, true);
      emit_from(first);
      close();
      emit(loop.continuing);
      if (!is_reachable)
         return;
      if (exit_condition) {
         llvm_value is_done = expressions.evaluate(*exit_condition)[0];
         build.branch(is_done, edge_to(end), head);
      } else {
         build.branch(head);
      }
      for (const auto &[slot, phi] : carried)
         build.add_incoming(phi, slots.get(slot), build.current_block());
      is_reachable = false;
   }

   /// A test at the top becomes one before the loop and one at the bottom. Left where it is, it
   /// would make the whole body a branch, with masks and copies to keep up on each trip.
   void emit_loop(const ir_loop &loop)
   {
      const ir_expression *test = leading_exit_condition(loop);
      llvm_value is_skipped = test ? expressions.evaluate(*test)[0] : build.boolean(false);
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
      if (test)
         emit_trips(loop, loop.body.first()->next, test);
      else
         emit_trips(loop, loop.body.first(), loop.exit_condition);
      outermost_loop = outer;
      close();
   }

   void emit(const ir_statement &statement)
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
         open(&statement);
         emit(statement.as<ir_block>()->body);
         return close();
      case statement_kind::return_from: assert(!"lowering removes returns");
      }
   }

   void check_size() const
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

   void emit_from(const ir_statement *statement)
   {
      for (; statement && is_reachable; statement = statement->next) {
         if (statement->location.is_known())
            target.location = statement->location;
         emit(*statement);
         check_size();
         if (statement->is_jump())
            return;
      }
   }

   void emit(const ir_list &list) { emit_from(list.first()); }

   const ir_shader &shader;
   shader_target &target;
   llvm_builder &build;
   expression_emitter expressions;
   flow &slots;
   std::deque<junction> junctions;
   const ir_loop *outermost_loop = nullptr;
   bool is_reachable = true;
};

} // namespace

void emit_shader(const ir_shader &shader, shader_target &target)
{
   assert(shader.is_lowered);
   control_flow_emitter(shader, target).run();
}

} // namespace tepui
