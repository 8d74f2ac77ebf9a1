// A block goes where its structural dominator puts it, as in Ramsey's "Beyond Relooper". One that
// has a single way in stands in place of the branch to it. Any other *follows* its dominator's
// statement, and a branch to it either falls out of that statement or breaks:
//
//    H: merge M; if c then A else M          block @M {
//    A: if d then M else B                      if c { A; if d { break @M }; B }
//    B: branch M                             }
//    M:                                      M
//
// Merge instructions alone would not do, since arms may also join before their merge block. The
// dominators of the branches alone would not either: a merge block with one predecessor would move
// into the construct, and invocations would no longer reconverge before it.
//
// A branch to a place that is not open is an error, so no graph gives wrong statements.

#include "compiler/spirv/reader/structure.h"

#include "util/limits.h"

#include <algorithm>

namespace tepui::spirv_reader {
namespace {

/// From this depth, an `else if` chain becomes a sequence of ifs that break.
constexpr uint32_t flattening_depth = 64;
/// The code of one block may nest a little, too.
constexpr uint32_t depth_limit = limits::ir_statement_depth - 4;
/// Constructs that leave no statement still take stack. SPIR-V allows 1023.
constexpr uint32_t recursion_limit = 1100;

enum class placement : uint8_t { in_place, follower, loop_part, switch_case };

/// How to get to a block from the statement being built.
struct jump_label {
   enum class route : uint8_t { closed, break_block, break_statement, continue_loop };

   route kind = route::closed;
   bool is_used = false;
   /// The continuing parts around it: no jump leaves one.
   uint32_t level = 0;
   /// For break_block, made at the first use.
   ir_statement *target = nullptr;
};

struct block_plan {
   placement place = placement::in_place;
   uint32_t first_follower = no_block;
   uint32_t next_follower = no_block;
   uint32_t falls_to = no_block;
   bool is_fallen_to = false;
   /// The blocks that it dominates, and itself.
   uint32_t size = 1;
   /// Where branches go instead, if this is an empty block that was left out.
   uint32_t bypass = no_block;
   uint32_t case_index = no_block;
   jump_label label;
};

struct switch_value {
   uint32_t case_index;
   ir_scalar value;

   auto operator<=>(const switch_value &) const = default;
};

/// Each emit function takes `next`, the block that control reaches by falling off the end of the
/// current list, or no_block. Those that return a block leave it to the caller to emit it next.
class structure_builder {
public:
   structure_builder(module_index &module, flow_graph &graph, ir_builder &builder)
      : module(module), graph(graph), builder(builder), plans(graph.blocks.size())
   {
   }

   void run()
   {
      plan_headers();
      plan_joins();
      emit_region(0, no_block);
   }

private:
   instruction exit_of(uint32_t block) const
   {
      return module.at(graph.blocks[block].extent.terminator);
   }

   bool owns(uint32_t header, uint32_t block) const
   {
      return block != no_block && block > header && graph.structure.parent(block) == header;
   }

   bool is_switch(uint32_t block) const
   {
      return graph.blocks[block].successor_count > 1 && exit_of(block).op == spv::OpSwitch;
   }

   void plan_headers()
   {
      for (uint32_t number = 0; number < plans.size(); number++) {
         const flow_block &block = graph.blocks[number];
         if (block.is_loop) {
            module.position = block.extent.merge;
            require(block.continue_target == number || owns(number, block.continue_target),
                    "the loop's header does not dominate its continue target");
            for (const uint32_t part : {block.merge, block.continue_target}) {
               if (owns(number, part))
                  plans[part].place = placement::loop_part;
            }
         } else if (is_switch(number)) {
            for (const uint32_t target : graph.successors(block)) {
               if (owns(number, target) && target != block.merge)
                  plans[target].place = placement::switch_case;
            }
         }
      }
   }

   void plan_joins()
   {
      for (uint32_t number = plans.size() - 1; number > 0; number--) {
         block_plan &plan = plans[number];
         block_plan &parent = plans[graph.structure.parent(number)];
         parent.size += plan.size;
         if (plan.place == placement::in_place && graph.blocks[number].structural_entries > 1) {
            plan.place = placement::follower;
            plan.next_follower = std::exchange(parent.first_follower, number);
         }
         for (const uint32_t target : graph.successors(graph.blocks[number])) {
            if (target > number && plans[target].place == placement::switch_case &&
                !owns(number, target)) {
               const uint32_t depth_of_cases = graph.structure.depth(target);
               plans[graph.structure.ancestor_at(number, depth_of_cases)].falls_to = target;
            }
         }
      }
   }

   // Jumps

   void open(uint32_t block, jump_label::route kind, ir_statement *target = nullptr)
   {
      plans[block].label = {.kind = kind, .level = level, .target = target};
   }

   /// If anything broke to the block, what came after `mark` is wrapped in what it breaks out of.
   void close(uint32_t block, ir_statement *mark)
   {
      const jump_label label = std::exchange(plans[block].label, {});
      if (!label.is_used)
         return;
      ir_block *wrapper = label.target->as<ir_block>();
      wrapper->body = builder.cursor.list->split_after(mark);
      builder.cursor.list->push_back(wrapper);
      reach_depth(deepest + 1);
   }

   bool is_open(uint32_t block) const
   {
      const jump_label &label = plans[block].label;
      return label.kind != jump_label::route::closed && label.level == level;
   }

   uint32_t destination(uint32_t block) const
   {
      return plans[block].bypass == no_block ? block : plans[block].bypass;
   }

   void emit_jump(uint32_t source, uint32_t target, uint32_t next)
   {
      if (target == next)
         return;
      module.position = graph.blocks[source].extent.terminator;
      if (!is_open(target))
         fail("control flow is not structured: %{} cannot be branched to from here",
              module.at(graph.blocks[target].extent.label).result);
      jump_label &label = plans[target].label;
      label.is_used = true;
      if (!label.target) {
         label.target = builder.shader.memory().create<ir_block>();
         label.target->location = builder.location;
      }
      if (label.kind == jump_label::route::continue_loop)
         builder.emit_continue(label.target->as<ir_loop>());
      else
         builder.emit_break(label.target);
   }

   bool stands_in_place(uint32_t source, uint32_t target) const
   {
      return owns(source, target) && plans[target].place == placement::in_place;
   }

   uint32_t emit_branch(uint32_t source, uint32_t target, uint32_t next)
   {
      if (stands_in_place(source, target))
         return target;
      emit_jump(source, target, next);
      return no_block;
   }

   // Nesting

   void reach_depth(uint32_t reached)
   {
      deepest = std::max(deepest, reached);
      if (deepest > depth_limit)
         fail("control flow is nested more than {} deep", depth_limit);
   }

   template <typename Fill>
   void nest(ir_list &list, Fill &&fill)
   {
      reach_depth(++depth);
      builder.within(list, fill);
      depth--;
   }

   void emit_region(uint32_t block, uint32_t next)
   {
      require(++recursion < recursion_limit, "control flow is nested deeper than SPIR-V allows");
      while (block != no_block)
         block = graph.blocks[block].is_loop ? emit_loop(block) : emit_block(block, next);
      recursion--;
   }

   /// Leaves out a block's one follower if that only branches on to somewhere open.
   bool bypass_follower(uint32_t block)
   {
      const uint32_t follower = plans[block].first_follower;
      const flow_block &contents = graph.blocks[follower];
      if (plans[follower].next_follower != no_block || contents.is_loop ||
          contents.successor_count != 1 || !contents.code.is_empty())
         return false;
      const uint32_t target = destination(graph.successors(contents)[0]);
      if (is_open(target))
         plans[follower].bypass = target;
      return is_open(target);
   }

   uint32_t emit_block(uint32_t block, uint32_t next)
   {
      ir_list &list = *builder.cursor.list;
      list.splice_before(nullptr, graph.blocks[block].code);
      const bool is_deep = depth >= flattening_depth;
      uint32_t follower = plans[block].first_follower;
      if (follower == no_block || (is_deep && bypass_follower(block)))
         return emit_exit(block, next, is_deep);

      ir_statement *mark = list.last();
      const uint32_t deepest_before = std::exchange(deepest, depth);
      for (uint32_t later = follower; later != no_block; later = plans[later].next_follower)
         open(later, jump_label::route::break_block);
      emit_region(emit_exit(block, follower, false), follower);
      close(follower, mark);
      while (plans[follower].next_follower != no_block) {
         const uint32_t emitted = std::exchange(follower, plans[follower].next_follower);
         emit_region(emitted, follower);
         close(follower, mark);
      }
      reach_depth(deepest_before);
      return follower;
   }

   uint32_t emit_exit(uint32_t block, uint32_t next, bool flattens)
   {
      const flow_block &contents = graph.blocks[block];
      const instruction exit = exit_of(block);
      module.position = exit.offset;
      builder.location = contents.exit_location;
      if (contents.successor_count == 0) {
         require(level == 0, "a loop's continue construct must lead back to its header");
         return no_block;
      }
      if (contents.successor_count == 1)
         return emit_branch(block, destination(graph.successors(contents)[0]), next);
      if (exit.op == spv::OpBranchConditional)
         return emit_conditional(block, next, flattens);
      emit_switch(block, next);
      return no_block;
   }

   /// Both kinds of control mask have the same two lowest bits.
   control_hint hint_of(uint32_t block, spv::Op merge_op) const
   {
      const uint32_t offset = graph.blocks[block].extent.merge;
      if (!offset || module.at(offset).op != merge_op)
         return control_hint::none;
      const uint32_t mask = module.at(offset)[merge_op == spv::OpLoopMerge ? 2 : 1];
      if (mask & spv::LoopControlUnrollMask)
         return control_hint::expand;
      return mask & spv::LoopControlDontUnrollMask ? control_hint::keep : control_hint::none;
   }

   // Conditional branches

   ir_expression *condition_for(uint32_t block, bool outcome)
   {
      ir_expression *condition = graph.blocks[block].choice;
      if (outcome)
         return condition;
      return condition->op == opcode::logical_not
                ? condition->operand(0)
                : builder.operation(opcode::logical_not, {condition});
   }

   ir_if *emit_arm(uint32_t block, bool outcome, uint32_t target, uint32_t next)
   {
      ir_if *branch = builder.emit_if(condition_for(block, outcome));
      branch->hint = hint_of(block, spv::OpSelectionMerge);
      nest(branch->then_body, [&] { emit_region(emit_branch(block, target, next), next); });
      builder.location = branch->location;
      return branch;
   }

   uint32_t emit_conditional(uint32_t block, uint32_t next, bool flattens)
   {
      const flow_block &contents = graph.blocks[block];
      const uint32_t targets[2] = {destination(graph.successors(contents)[1]),
                                   destination(graph.successors(contents)[0])};
      if (targets[0] == targets[1])
         return emit_branch(block, targets[0], next);
      for (const bool outcome : {false, true}) {
         if (ends_continuing_part(targets[!outcome], targets[outcome], next)) {
            innermost.loop->exit_condition = condition_for(block, outcome);
            return no_block;
         }
      }

      // The arm that leaves is the one that jumps, or else the shorter one. Unless both belong
      // under the `if`, the other arm goes on in this list, and long functions do not nest.
      const auto weight = [&](uint32_t target) {
         return stands_in_place(block, target) ? plans[target].size + 1 : target == next;
      };
      const bool leaving = weight(targets[1]) <= weight(targets[0]);
      const bool is_selection = contents.extent.merge && !contents.is_loop;
      const bool leaves_by_jump =
         !stands_in_place(block, targets[leaving]) && (targets[leaving] != next || !is_selection);
      if (flattens || leaves_by_jump) {
         emit_arm(block, leaving, targets[leaving], no_block);
         return emit_branch(block, targets[!leaving], next);
      }

      const bool first = targets[1] != next;
      ir_if *branch = emit_arm(block, first, targets[first], next);
      nest(branch->else_body,
           [&] { emit_region(emit_branch(block, targets[!first], next), next); });
      return no_block;
   }

   // Loops

   bool ends_continuing_part(uint32_t back, uint32_t out, uint32_t next) const
   {
      return innermost.loop && builder.cursor.list == &innermost.loop->continuing &&
             back == innermost.header && next == back && out == graph.blocks[back].merge &&
             owns(back, out);
   }

   uint32_t emit_loop(uint32_t header)
   {
      const flow_block &contents = graph.blocks[header];
      const uint32_t latch = contents.continue_target;
      const uint32_t merge = owns(header, contents.merge) ? contents.merge : no_block;
      builder.location = contents.exit_location;
      ir_loop *loop = builder.emit_loop();
      loop->hint = hint_of(header, spv::OpLoopMerge);

      if (merge != no_block)
         open(merge, jump_label::route::break_statement, loop);
      open(latch, jump_label::route::continue_loop, loop);
      nest(loop->body, [&] { emit_region(emit_block(header, latch), latch); });
      const bool is_continued = std::exchange(plans[latch].label, {}).is_used;
      if (latch != header) {
         const open_loop outer = std::exchange(innermost, {loop, header});
         level++;
         nest(loop->continuing, [&] { emit_region(latch, header); });
         level--;
         innermost = outer;
      }
      // SSA code uses the body's values in the continue construct, and that is free in one list.
      if (contents.has_phis && !is_continued)
         absorb_continuing_part(*loop);
      if (merge != no_block)
         plans[merge].label = {};
      return merge;
   }

   void absorb_continuing_part(ir_loop &loop)
   {
      loop.body.splice_before(nullptr, loop.continuing);
      if (!loop.exit_condition)
         return;
      nest(loop.body, [&] {
         ir_if *exit = builder.emit_if(std::exchange(loop.exit_condition, nullptr));
         nest(exit->then_body, [&] { builder.emit_break(&loop); });
      });
   }

   // Switches

   /// Each target once, with every case directly after the one that falls to it.
   std::vector<uint32_t> order_cases(uint32_t block, uint32_t left_out)
   {
      const auto is_own = [&](uint32_t target) {
         return owns(block, target) && plans[target].place == placement::switch_case;
      };
      const std::span<const uint32_t> successors = graph.successors(graph.blocks[block]);
      for (const uint32_t target : successors) {
         plans[target].case_index = no_block;
         if (is_own(target) && plans[target].falls_to != no_block)
            plans[plans[target].falls_to].is_fallen_to = true;
      }
      std::vector<uint32_t> order;
      // The default is the first successor, and is usually written last.
      for (size_t i = 1; i <= successors.size(); i++) {
         uint32_t target = successors[i % successors.size()];
         if (target == left_out || (is_own(target) && plans[target].is_fallen_to))
            continue;
         while (target != no_block && plans[target].case_index == no_block) {
            plans[target].case_index = order.size();
            order.push_back(target);
            target = is_own(target) ? plans[target].falls_to : no_block;
         }
      }
      return order;
   }

   void fill_case_values(const instruction &exit, ir_switch &choice)
   {
      const unsigned words = module.case_literal_words(exit);
      const ir_scalar mask = scalar_mask(choice.selector->type->base);
      std::vector<switch_value> values;
      for (size_t i = 2; i < exit.operands.size(); i += words + 1) {
         const ir_scalar high = words == 2 ? exit[i + 1] : 0;
         values.push_back(
            {plans[graph.block_of(exit[i + words])].case_index, (high << 32 | exit[i]) & mask});
      }
      std::ranges::sort(values, {}, &switch_value::value);
      require(std::ranges::adjacent_find(values, {}, &switch_value::value) == values.end(),
              "two cases have the same value");

      std::ranges::sort(values);
      const auto stored = builder.shader.memory().create_array<ir_scalar>(values.size());
      for (size_t i = 0; i < values.size() && values[i].case_index != no_block; i++) {
         stored[i] = values[i].value;
         std::span<const ir_scalar> &own = choice.cases[values[i].case_index].values;
         own = stored.subspan(i - own.size(), own.size() + 1);
      }
   }

   void emit_case(uint32_t block, std::span<const uint32_t> targets, uint32_t next)
   {
      const uint32_t target = targets[0];
      if (targets.size() > 1)
         next = no_block;
      if (!owns(block, target) || plans[target].place != placement::switch_case) {
         emit_jump(block, destination(target), next);
      } else if (targets.size() > 1 && plans[target].falls_to == targets[1]) {
         const uint32_t deepest_before = std::exchange(deepest, depth);
         open(targets[1], jump_label::route::break_block);
         emit_region(target, targets[1]);
         close(targets[1], nullptr);
         reach_depth(deepest_before);
      } else {
         emit_region(target, next);
      }
   }

   void emit_switch(uint32_t block, uint32_t next)
   {
      const instruction exit = exit_of(block);
      const uint32_t fallback = graph.block_of(exit[1]);
      const bool has_default = destination(fallback) != next;
      const std::vector<uint32_t> order = order_cases(block, has_default ? no_block : fallback);
      ir_switch *choice = builder.emit_switch(graph.blocks[block].choice, order.size());
      choice->hint = hint_of(block, spv::OpSelectionMerge);
      fill_case_values(exit, *choice);
      if (has_default)
         choice->cases[plans[fallback].case_index].is_default = true;

      jump_label outer;
      if (next != no_block) {
         outer = plans[next].label;
         open(next, jump_label::route::break_statement, choice);
      }
      for (size_t i = 0; i < order.size(); i++)
         nest(choice->cases[i].body, [&] { emit_case(block, std::span(order).subspan(i), next); });
      if (next != no_block)
         plans[next].label = outer;
   }

   struct open_loop {
      ir_loop *loop = nullptr;
      uint32_t header = no_block;
   };

   module_index &module;
   flow_graph &graph;
   ir_builder &builder;
   std::vector<block_plan> plans;
   /// The loop whose continuing part is being built, and how many such there are.
   open_loop innermost;
   uint32_t level = 0;
   /// Of the current list, and of the deepest one that closing a label would wrap.
   uint32_t depth = 0;
   uint32_t deepest = 0;
   uint32_t recursion = 0;
};

} // namespace

void build_structure(module_index &module, flow_graph &graph, ir_builder &builder)
{
   structure_builder(module, graph, builder).run();
}

} // namespace tepui::spirv_reader
