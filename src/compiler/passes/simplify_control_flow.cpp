// Simplification of blocks and jumps.
//
//    block @0 {
//       if c {                         if c {
//          result = 0.0                   result = 0.0
//          break @0             =>     } else {
//       }                                 result = x
//       result = x                     }
//    }
//
// This is what inlining leaves of an early return. Removing only a jump that ends its target's own
// list would miss nearly all of them: they sit in the arms of branches. So each list is visited
// with its exits, the jumps that do the same as running off its end. The walk goes backwards, so
// that it knows what follows a statement when it gets there.

#include "compiler/passes/simplify_control_flow.h"

#include "compiler/analysis/statement_table.h"
#include "compiler/passes/rewrite.h"

#include <algorithm>

namespace tepui {
namespace {

/// A long chain of early exits stays flat: nesting it would make every later pass pay for depth.
constexpr unsigned nesting_limit = 24;

/// A chain of jumps that all lead to one place.
struct exit_chain {
   statement_kind kind;
   const ir_statement *target;
   const exit_chain *next;
};

bool leads_there(const exit_chain *exits, const ir_statement *jump)
{
   if (!jump || (jump->as<ir_return>() && jump->as<ir_return>()->value))
      return false;
   for (; exits; exits = exits->next) {
      if (exits->kind == jump->kind && exits->target == jump_target(*jump))
         return true;
   }
   return false;
}

bool ends_in_jump(const ir_list &list)
{
   return !list.is_empty() && list.last()->is_jump();
}

class control_flow_simplifier {
public:
   explicit control_flow_simplifier(ir_shader &shader) : shader(shader) {}

   bool run()
   {
      const exit_chain end{statement_kind::return_from, nullptr, nullptr};
      for (ir_function *function : shader.functions)
         visit(function->body, &end, 1);
      return progress;
   }

private:
   struct open_target {
      ir_statement *statement;
      /// The jumps that do the same as a break of it.
      const exit_chain *exits;
      uint32_t jumps = 0;
   };

   /// Also makes it a break of the innermost loop or switch where that does the same, which saves
   /// SPIR-V a flag and may free a block.
   void count_jump(ir_statement &jump)
   {
      auto target = targets.rbegin();
      while (target->statement != jump_target(jump) && target->statement->as<ir_block>())
         ++target;
      auto *exit = jump.as<ir_break>();
      if (exit && exit->target != target->statement && leads_there(target->exits, exit)) {
         exit->target = target->statement;
         progress = true;
      }
      while (target->statement != jump_target(jump))
         ++target;
      target->jumps++;
   }

   /// Whether the arm ends in a jump that an `else` around the rest of the list would save.
   bool is_guard(const ir_list &arm, const exit_chain *exits) const
   {
      if (!leads_there(exits, arm.last()))
         return false;
      // SPIR-V has a direct way to write any other jump, and it is shorter.
      const auto *exit = arm.last()->as<ir_break>();
      return shader.is_lowered || (exit && exit->target->as<ir_block>());
   }

   void nest_rest(ir_list &list, ir_if &branch, const exit_chain *exits)
   {
      const bool is_then = is_guard(branch.then_body, exits);
      if (!is_then && !is_guard(branch.else_body, exits))
         return;
      ir_list rest = list.split_after(&branch);
      (is_then ? branch.else_body : branch.then_body).splice_before(nullptr, rest);
      progress = true;
   }

   unsigned visit_if(ir_list &list, ir_if &branch, const exit_chain *after, unsigned depth)
   {
      const unsigned then_height = visit(branch.then_body, after, depth + 1);
      const unsigned height = std::max(then_height, visit(branch.else_body, after, depth + 1));
      if (branch.then_body.is_empty() && branch.else_body.is_empty()) {
         list.remove(&branch);
         progress = true;
         return 0;
      }

      // When one arm jumps away, the other can follow the statement, where its values stay known.
      const bool then_jumps = ends_in_jump(branch.then_body);
      ir_list &other = then_jumps ? branch.else_body : branch.then_body;
      if ((then_jumps || ends_in_jump(branch.else_body)) && !other.is_empty()) {
         list.splice_before(branch.next, other);
         progress = true;
      }
      return height;
   }

   unsigned visit_block(ir_list &list, ir_block &block, const exit_chain *after, unsigned depth)
   {
      const exit_chain end{statement_kind::break_out, &block, after};
      targets.push_back({&block, after});
      const unsigned height = visit(block.body, &end, depth + 1);
      if (targets.back().jumps == 0) {
         replace_statement(list, block, block.body);
         progress = true;
      }
      targets.pop_back();
      return height;
   }

   unsigned visit_switch(ir_switch &choice, const exit_chain *after, unsigned depth)
   {
      const exit_chain end{statement_kind::break_out, &choice, after};
      targets.push_back({&choice, after});
      unsigned height = 0;
      for (ir_case &label : choice.cases) {
         const bool is_last = &label == &choice.cases.back();
         height = std::max(height, visit(label.body, is_last ? &end : nullptr, depth + 1));
      }
      targets.pop_back();
      return height;
   }

   unsigned visit_loop(ir_loop &loop, const exit_chain *after, unsigned depth)
   {
      const exit_chain end{statement_kind::continue_loop, &loop, nullptr};
      targets.push_back({&loop, after});
      const unsigned body_height = visit(loop.body, &end, depth + 1);
      const unsigned height = std::max(body_height, visit(loop.continuing, nullptr, depth + 1));
      targets.pop_back();
      return height;
   }

   /// Returns the depth of the lists within the statement.
   unsigned visit_statement(ir_list &list, ir_statement &statement, const exit_chain *exits,
                            unsigned depth)
   {
      const ir_statement *next = statement.next;
      exit_chain by_jump{};
      const exit_chain *after = next ? nullptr : exits;
      if (next && jump_target(*next)) {
         by_jump = {next->kind, jump_target(*next), nullptr};
         after = &by_jump;
      }

      switch (statement.kind) {
      case statement_kind::if_then: return visit_if(list, *statement.as<ir_if>(), after, depth);
      case statement_kind::block: return visit_block(list, *statement.as<ir_block>(), after, depth);
      case statement_kind::switch_on: return visit_switch(*statement.as<ir_switch>(), after, depth);
      case statement_kind::loop: return visit_loop(*statement.as<ir_loop>(), after, depth);
      default:
         if (leads_there(after, &statement)) {
            list.remove(&statement);
            progress = true;
         } else if (jump_target(statement)) {
            count_jump(statement);
         }
         return 0;
      }
   }

   /// Returns the depth of lists from this one down, or a little more.
   unsigned visit(ir_list &list, const exit_chain *exits, unsigned depth)
   {
      unsigned within = 0;
      for (ir_statement *statement = list.last(), *previous; statement; statement = previous) {
         previous = statement->previous;
         if (statement->as<ir_assign>() || statement->as<ir_effect>())
            continue;
         auto *branch = statement->as<ir_if>();
         if (branch && branch->next && depth + within < nesting_limit)
            nest_rest(list, *branch, exits);
         within = std::max(within, visit_statement(list, *statement, exits, depth));
      }
      return within + 1;
   }

   ir_shader &shader;
   std::vector<open_target> targets;
   bool progress = false;
};

} // namespace

bool simplify_control_flow(ir_shader &shader)
{
   return control_flow_simplifier(shader).run();
}

} // namespace tepui
