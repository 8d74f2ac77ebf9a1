// A jump that goes too far sets a flag and takes the furthest exit that it may. The flag is tested
// there, and that jump is limited in its turn.
//
//    loop @0 {                     loop @0 {
//       loop @1 {                     flag = false
//          if a { break @0 }          loop @1 {
//       }                                if a { flag = true; break @1 }
//    }                                }
//                                     if flag { break @0 }
//                                  }

#include "compiler/spirv/writer/exits.h"

#include "compiler/ir/builder.h"
#include "compiler/ir/visit.h"
#include "util/hash_map.h"

#include <algorithm>

namespace tepui::spirv_output {
namespace {

/// Removes the breaks after which the block would end anyway.
void drop_final_breaks(ir_list &list, const ir_statement &block)
{
   ir_statement *last = list.last();
   if (!last)
      return;
   if (const auto *exit = last->as<ir_break>(); exit && exit->target == &block)
      list.remove(last);
   else if (last->kind == statement_kind::if_then || last->kind == statement_kind::block)
      for_each_list(*last, [&](ir_list &inner) { drop_final_breaks(inner, block); });
}

class exit_limiter {
public:
   explicit exit_limiter(ir_shader &shader) : shader(shader), builder(shader) {}

   void run(ir_function &function)
   {
      walk_statements(function.body, [&](ir_statement &statement) {
         if (auto *block = statement.as<ir_block>())
            drop_final_breaks(block->body, *block);
         else if (const auto *exit = statement.as<ir_break>())
            note_break(*exit->target);
      });
      visit(function.body);
   }

private:
   struct destination {
      ir_statement *target;
      bool continues;

      bool operator==(const destination &) const = default;
   };

   struct escape {
      destination to;
      ir_variable *flag;
   };

   struct construct {
      ir_statement *statement;
      /// The jumps that stop after this construct on their way.
      std::vector<escape> escapes;
      /// For jumps to this construct: a break's flag, then a continue's.
      ir_variable *flags[2] = {};
   };

   void note_break(const ir_statement &target)
   {
      if (target.kind == statement_kind::block)
         exited_blocks.insert(&target);
   }

   void visit(ir_list &list)
   {
      for (ir_statement &statement : list) {
         if (const auto *exit = statement.as<ir_break>())
            limit_jump(list, statement, {exit->target, false});
         else if (const auto *next = statement.as<ir_continue>())
            limit_jump(list, statement, {next->target, true});
         else if (statement.kind == statement_kind::if_then)
            for_each_list(statement, [&](ir_list &inner) { visit(inner); });
         else if (statement.kind == statement_kind::effect)
            hide_termination(list, *statement.as<ir_effect>());
         else if (statement.kind == statement_kind::block && !exited_blocks.contains(&statement))
            dissolve(list, *statement.as<ir_block>());
         else if (statement.kind != statement_kind::assign && !statement.as<ir_return>())
            visit_construct(list, statement);
      }
   }

   void dissolve(ir_list &list, ir_block &block)
   {
      visit(block.body);
      list.splice_before(&block, block.body);
      list.remove(&block);
   }

   void visit_construct(ir_list &list, ir_statement &statement)
   {
      open.push_back({&statement, {}});
      const auto *loop = statement.as<ir_loop>();
      for_each_list(statement, [&](ir_list &inner) {
         const bool is_continuing = loop && &inner == &loop->continuing;
         continuing_depth += is_continuing;
         visit(inner);
         continuing_depth -= is_continuing;
      });
      const std::vector<escape> escapes = std::move(open.back().escapes);
      open.pop_back();
      for (const escape &passing : escapes)
         resume(list, statement, passing);
   }

   /// Clears the flag before the construct, and tests it after.
   void resume(ir_list &list, ir_statement &left, const escape &passing)
   {
      builder.move_before(list, left);
      builder.assign(passing.flag, builder.bool_constant(false));
      builder.cursor.before = left.next;
      ir_if *test = builder.emit_if(builder.variable(passing.flag));
      builder.move_to_end(test->then_body);
      if (construct *stop = furthest_stop(passing.to))
         leave(*stop, passing);
      else if (passing.to.continues)
         builder.emit_continue(passing.to.target->as<ir_loop>());
      else
         builder.emit_break(passing.to.target);
   }

   /// Null if the jump can be made as it is.
   construct *furthest_stop(destination to)
   {
      for (size_t i = open.size(); open[--i].statement != to.target;) {
         if (open[i].statement->kind == statement_kind::loop)
            return &open[i];
      }
      const bool is_direct =
         to.target->kind == statement_kind::loop || open.back().statement == to.target;
      return is_direct ? nullptr : &open.back();
   }

   void leave(construct &stop, const escape &passing)
   {
      builder.emit_break(stop.statement);
      if (std::ranges::find(stop.escapes, passing.to, &escape::to) == stop.escapes.end())
         stop.escapes.push_back(passing);
   }

   void limit_jump(ir_list &list, ir_statement &jump, destination to)
   {
      construct *stop = furthest_stop(to);
      if (!stop)
         return;
      ir_variable *&flag =
         std::ranges::find(open, to.target, &construct::statement)->flags[to.continues];
      if (!flag)
         flag = shader.create_variable(variable_mode::local, scalar_type(base_type::boolean));
      builder.move_before(list, jump);
      builder.assign(flag, builder.bool_constant(true));
      leave(*stop, {to, flag});
      list.remove(&jump);
   }

   /// Moves a `discard` or the like in a continuing part into a function of its own.
   void hide_termination(ir_list &list, ir_effect &effect)
   {
      if (continuing_depth == 0 || !effect.is_jump())
         return;
      std::vector<ir_variable *> parameters;
      std::vector<ir_expression *> arguments;
      for (ir_expression *&operand : effect.operation->operands()) {
         if (operand->is_in_memory())
            continue;
         parameters.push_back(shader.create_variable(variable_mode::parameter_in, operand->type));
         arguments.push_back(std::exchange(operand, builder.variable(parameters.back())));
      }
      ir_function *wrapper = shader.create_function("terminate", &void_type, parameters);
      wrapper->is_defined = true;
      builder.move_before(list, effect);
      builder.call(wrapper, {arguments});
      list.remove(&effect);
      wrapper->body.push_back(&effect);
   }

   ir_shader &shader;
   ir_builder builder;
   hash_set<const ir_statement *> exited_blocks;
   std::vector<construct> open;
   unsigned continuing_depth = 0;
};

} // namespace

void limit_exits(ir_shader &shader)
{
   exit_limiter limiter(shader);
   const size_t count = shader.functions.size();
   for (size_t i = 0; i < count; i++)
      limiter.run(*shader.functions[i]);
}

} // namespace tepui::spirv_output
