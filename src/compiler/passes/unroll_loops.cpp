// Unrolling.
//
//    i = 0                                 i = 0
//    loop @0 {                             block @0 {
//       if less_equal(2, i) {                 if less_equal(2, i) { break @0 }
//          break @0                           f(i)
//       }                           =>        i = add(i, 1)
//       f(i)                                  ... once more ...
//    } continuing {                           if less_equal(2, i) { break @0 }
//       i = add(i, 1)                      }
//    }
//
// Putting the counter's values into the copies would mean proving which reads see which write.
// Instead every copy keeps all its tests, so the result is right by construction as long as the
// last test leaves, and propagate_copies then folds them in one sweep.

#include "compiler/passes/unroll_loops.h"

#include "compiler/analysis/trip_count.h"
#include "compiler/ir/remap.h"
#include "compiler/passes/rewrite.h"

#include <algorithm>

namespace tepui {
namespace {

constexpr uint32_t hinted_trips = 1024;
/// The compare, increment and jumps, which unrolling takes out of each trip.
constexpr uint32_t loop_overhead = 3;
/// An array that is indexed dynamically stays in memory, which is worth more code to avoid.
constexpr uint32_t array_bonus = 8;

/// A loop around this many levels of others is not looked at, or a deep nest would be quadratic.
constexpr uint32_t inner_loop_limit = 4;

struct loop_summary {
   uint32_t cost = 0;
   bool indexes_local_array = false;
   bool has_inner_loop = false;
};

loop_summary summarize(ir_loop &loop)
{
   loop_summary summary;
   const auto add_tree = [&](ir_expression *&tree) {
      summary.cost += instruction_cost(*tree);
      walk_tree(tree, [&](const ir_expression *node) {
         const ir_variable *root = node->op == opcode::index ? node->root_variable() : nullptr;
         summary.indexes_local_array |=
            root && root->mode == variable_mode::local && !node->operand(1)->is_constant();
      });
   };
   for_each_list(loop, [&](const ir_list &list) {
      walk_statements(list, [&](ir_statement &statement) {
         summary.has_inner_loop |= statement.as<ir_loop>() != nullptr;
         summary.cost += !statement.as<ir_assign>();
         for_each_tree(statement, add_tree);
      });
   });
   return summary;
}

class loop_unroller {
public:
   loop_unroller(ir_shader &shader, unrolling_options &options)
      : options(options), builder(shader), remapper(shader, ir_remapper::renew::temporaries)
   {
   }

   bool run()
   {
      for (ir_function *function : builder.shader.functions)
         visit(function->body, 1);
      return progress;
   }

private:
   uint32_t allowed_trips(ir_loop &loop, uint32_t nodes) const
   {
      const uint32_t affordable = options.budget / nodes;
      if (loop.hint != control_hint::none)
         return loop.hint == control_hint::expand ? std::min(hinted_trips, affordable) : 0;

      // An outer loop waits for the next round, when its inner ones have shrunk to their real size.
      const loop_summary summary = summarize(loop);
      if (summary.has_inner_loop)
         return std::min(1U, affordable);
      const uint32_t cost = std::max(summary.cost, loop_overhead + 1) - loop_overhead;
      const uint32_t allowance = options.cost * (summary.indexes_local_array ? array_bonus : 1);
      return std::min(std::clamp(allowance / cost, 1U, options.trips), affordable);
   }

   /// Makes the body a block that each `continue` breaks out of.
   void replace_continues(ir_list &list, const ir_loop &loop, ir_block &trip)
   {
      for (ir_statement &statement : list) {
         for_each_list(statement, [&](ir_list &inner) { replace_continues(inner, loop, trip); });
         if (const auto *jump = statement.as<ir_continue>(); jump && jump->target == &loop) {
            builder.move_before(list, statement);
            builder.emit_break(&trip);
            list.remove(&statement);
         }
      }
   }

   void unroll(ir_list &list, ir_loop &loop, const loop_trips &trips)
   {
      builder.move_before(list, loop);
      ir_block *whole = builder.emit_block();
      retarget_breaks(loop.body, loop, *whole);

      ir_list one_trip;
      builder.move_to_end(one_trip);
      ir_block *body = builder.emit_block();
      body->body = std::exchange(loop.body, {});
      replace_continues(body->body, loop, *body);
      one_trip.splice_before(nullptr, loop.continuing);
      // The exit condition may also end an earlier trip, by values that counting did not know.
      if (loop.exit_condition) {
         builder.move_to_end(one_trip);
         builder.location = loop.location;
         builder.move_to_end(builder.emit_if(loop.exit_condition)->then_body);
         builder.emit_break(whole);
      }

      for (uint32_t i = 0; i < trips.complete; i++) {
         remapper.reset();
         remapper.copy_statements(one_trip, {&whole->body});
      }
      if (trips.exit) {
         body->body.split_after(trips.exit);
         whole->body.splice_before(nullptr, body->body);
      }
      list.remove(&loop);
   }

   bool try_unrolling(ir_list &list, ir_loop &loop, uint32_t depth)
   {
      const code_size body = measure(loop.body);
      const code_size continuing = measure(loop.continuing);
      const uint32_t nodes = body.nodes + continuing.nodes + 1;
      if (depth + std::max(body.depth, continuing.depth) + 1 > nesting_depth)
         return false;
      const std::optional<loop_trips> trips = counter.count(loop, allowed_trips(loop, nodes));
      if (!trips)
         return false;
      options.budget -= trips->complete * nodes;
      unroll(list, loop, *trips);
      progress = true;
      return true;
   }

   /// Returns the levels of loops that are left in the list.
   uint32_t visit(ir_list &list, uint32_t depth)
   {
      uint32_t levels = 0;
      for (ir_statement &statement : list) {
         uint32_t within = 0;
         for_each_list(statement,
                       [&](ir_list &inner) { within = std::max(within, visit(inner, depth + 1)); });
         auto *loop = statement.as<ir_loop>();
         const bool stays =
            loop && (within >= inner_loop_limit || !try_unrolling(list, *loop, depth));
         levels = std::max(levels, within + stays);
      }
      return levels;
   }

   unrolling_options &options;
   ir_builder builder;
   ir_remapper remapper;
   trip_counter counter;
   bool progress = false;
};

} // namespace

bool unroll_loops(ir_shader &shader, unrolling_options &options)
{
   return loop_unroller(shader, options).run();
}

} // namespace tepui
