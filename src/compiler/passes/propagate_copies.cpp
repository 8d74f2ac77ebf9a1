// Copy propagation, by component and with timestamps.
//
//    b = a                     b = a
//    a.y = k             =>    a.y = k
//    out = b.xy                out = b.xy      b.x is still a.x, but b.y is no longer a.y
//
// A table from variables to their current values fails here, because sources are mutable: it would
// have to search for every copy of `a.y` whenever that is written. And for `t = r; r = t; r.y` it
// would go round for ever. So each component has a trace of (time, value) records, and a copy holds
// only while the last write of its source is older than the copy (copy_still_holds, in
// value_traces.cpp). Each step along a chain of copies is answered as of an earlier time, so the
// chain ends, and a constant is found even if its holder has been overwritten since.
//
// A branch has its own records, which are undone at its end. Joins, loop heads and dynamically
// indexed stores record unknown, and a call does so for what its callee can reach.
//
// A computed value is first given a temporary, `x = add(a, b)` becoming `%0 = add(a, b); x = %0`,
// which makes the store a copy as well. Variables then survive only where paths join.

#include "compiler/passes/propagate_copies.h"

#include "compiler/passes/fold_branch.h"
#include "compiler/passes/forward_reads.h"

#include <algorithm>
#include <bit>

namespace tepui {
namespace {

class copy_propagator {
public:
   explicit copy_propagator(ir_shader &shader)
      : shader(shader), builder(shader), traces(shader), forwarder(builder, traces)
   {
   }

   bool run()
   {
      for (ir_function *function : shader.functions) {
         is_reachable = true;
         visit(function->body);
         if (function != shader.functions.back())
            traces.clear();
      }
      return progress || forwarder.progress;
   }

private:
   struct jump_target_state {
      const ir_statement *statement;
      uint32_t breaks = 0;
   };

   // Assignments

   bool is_followed(const ir_variable *variable)
   {
      // A lowered shader never reads its outputs.
      return variable && !variable->is_memory() && traces.can_trace(*variable) &&
             !(shader.is_lowered && variable->mode == variable_mode::output);
   }

   /// What a value is a copy of, if repeating it costs nothing. Reading an input, a uniform or an
   /// output is work, but less work than copying a whole array or structure of them.
   variable_part source_of(const ir_expression &value)
   {
      const variable_part part = locate(value.op == opcode::swizzle ? *value.operand(0) : value);
      if (!part.is_exact || !traces.can_trace(*part.variable))
         return {};
      const variable_mode mode = part.variable->mode;
      const bool is_free = mode <= variable_mode::global || mode == variable_mode::constant ||
                           mode == variable_mode::specialization_constant;
      return is_free || value.type->is_aggregate() ? part : variable_part{};
   }

   static bool has_traced_parts(const ir_expression &value)
   {
      return value.op == opcode::construct &&
             value.type->components <= value_traces::component_limit;
   }

   /// Gives names to the operands of a value that only puts them together.
   void name_parts(ir_expression &value)
   {
      const bool is_splat = value.op == opcode::swizzle && value.operand(0)->type->is_scalar();
      if (is_splat || has_traced_parts(value)) {
         for (ir_expression *&operand : value.operands())
            give_name(operand, nullptr);
      }
   }

   /// Makes a value a constant or a copy, by a temporary if need be.
   void give_name(ir_expression *&value, const ir_variable *model)
   {
      if (value->operand_count == 0 && value->op != opcode::variable)
         return;
      name_parts(*value);
      if (source_of(*value).variable)
         return;

      ir_variable *temporary = shader.create_variable(variable_mode::temporary, value->type);
      if (model && model->type == value->type) {
         temporary->qualifiers.precision = model->qualifiers.precision;
         temporary->name =
            shader.keeps_names && model->belongs_to_function() ? model->name : nullptr;
      }
      builder.assign(temporary, value);
      if (has_traced_parts(*value) && traces.can_trace(*temporary)) {
         traces.tick();
         record(*temporary, 0, *value);
      }
      value = builder.variable(temporary);
      progress = true;
   }

   /// What one component of a scalar or vector that give_name() has seen is known to be.
   known_value component_of(const ir_expression &value, unsigned component)
   {
      if (value.is_constant())
         return {.constants = value.payload.values + component};
      const variable_part source = source_of(value);
      if (value.op == opcode::swizzle)
         component = value.swizzle().components[component];
      return {.source = source.variable, .offset = source.offset + component};
   }

   void record(ir_variable &variable, uint32_t offset, const ir_expression &value)
   {
      if (has_traced_parts(value)) {
         for (const ir_expression *part : value.operands()) {
            record(variable, offset, *part);
            offset += part->type->components;
         }
      } else if (value.op == opcode::swizzle) {
         for (unsigned i = 0; i < value.type->rows; i++)
            traces.write(variable, offset + i, 1, component_of(value, i));
      } else {
         traces.write(variable, offset, value.type->components, component_of(value, 0));
      }
   }

   void forget(const ir_assign &assign)
   {
      const variable_part target = locate(*assign.target);
      if (!is_followed(target.variable) || target.variable->mode == variable_mode::temporary)
         return;
      if (!target.is_exact || assign.write_mask == 0) {
         traces.write(*target.variable, target.offset, target.type->components, {});
         return;
      }
      for (unsigned mask = assign.write_mask; mask != 0; mask &= mask - 1)
         traces.write(*target.variable, target.offset + std::countr_zero(mask), 1, {});
   }

   void define(ir_variable &temporary, ir_expression &value)
   {
      name_parts(value);
      // Its readers are better off with the temporary than with a variable that can change.
      const ir_variable *source = locate(value).variable;
      if (source && !source->is_immutable() && value.type->is_scalar_or_vector())
         return;
      if (value.is_constant() || has_traced_parts(value) || source_of(value).variable) {
         traces.tick();
         record(temporary, 0, value);
      }
   }

   static bool changes_nothing(const ir_assign &assign)
   {
      if (assign.write_mask == 0)
         return same_tree(*assign.target, *assign.value);
      const ir_swizzle written = ir_swizzle::of_mask(assign.write_mask);
      const ir_expression &value = *assign.value;
      return value.op == opcode::swizzle && same_tree(*assign.target, *value.operand(0)) &&
             std::equal(written.components, written.components + written.count,
                        value.swizzle().components);
   }

   void rewrite_target(ir_assign &assign)
   {
      ir_expression &target = *assign.target;
      forwarder.rewrite_place(target);
      if (target.op == opcode::index && target.operand(0)->type->is_vector() &&
          target.operand(1)->is_constant() && !target.is_in_memory()) {
         assign.write_mask = uint8_t(1U << target.operand(1)->values()[0]);
         assign.target = target.operand(0);
         progress = true;
      }
   }

   void visit_assign(ir_list &list, ir_assign &assign)
   {
      forwarder.rewrite_value(assign.value);
      if (ir_variable *temporary = defined_temporary(assign)) {
         if (traces.can_trace(*temporary))
            define(*temporary, *assign.value);
         return;
      }

      rewrite_target(assign);
      if (changes_nothing(assign)) {
         list.remove(&assign);
         progress = true;
         return;
      }
      const variable_part target = locate(*assign.target);
      if (!target.is_exact || !is_followed(target.variable)) {
         traces.tick();
         forget(assign);
         return;
      }

      give_name(assign.value, target.variable);
      traces.tick();
      if (assign.write_mask == 0) {
         record(*target.variable, target.offset, *assign.value);
         return;
      }
      const ir_swizzle written = ir_swizzle::of_mask(assign.write_mask);
      for (unsigned i = 0; i < written.count; i++) {
         traces.write(*target.variable, target.offset + written.components[i], 1,
                      component_of(*assign.value, i));
      }
   }

   // Calls

   void forget_arguments(const ir_expression &call)
   {
      for_each_written_argument(call, [&](ir_variable &local) {
         if (is_followed(&local))
            traces.write(local, 0, local.type->components, {});
      });
   }

   void visit_effect(ir_effect &effect)
   {
      const ir_expression *call = as_call(effect);
      // First, so that no other argument comes to mention a local that the call writes.
      if (call) {
         traces.tick();
         forget_arguments(*call);
      }
      forwarder.rewrite_value(effect.operation);
      if (call) {
         traces.tick();
         traces.forget_written_by(*call->callee());
      }
      is_reachable = !effect.operation->has(property::terminates);
   }

   // Control flow

   /// Visits one of several paths, and leaves what it wrote for the join that it leads to.
   template <typename Visit>
   bool visit_path(Visit &&visit_statements)
   {
      const value_traces::scope opened = traces.open_scope();
      is_reachable = true;
      visit_statements();
      traces.close_scope(opened);
      if (!is_reachable)
         traces.defer(opened);
      return is_reachable;
   }

   void visit_exit_condition(ir_loop &loop)
   {
      if (!loop.exit_condition)
         return;
      builder.location = loop.location;
      builder.move_to_end(loop.continuing);
      if (is_reachable)
         forwarder.rewrite_value(loop.exit_condition);
      if (!is_reachable || loop.exit_condition->is_constant_of(0)) {
         loop.exit_condition = nullptr;
         progress = true;
      }
   }

   /// Only of a temporary: for a variable, the record would count as a write.
   void assume(const ir_expression &condition, bool value)
   {
      static constexpr ir_scalar booleans[] = {0, 1};
      if (condition.op == opcode::logical_not) {
         assume(*condition.operand(0), !value);
      } else if (condition.op == (value ? opcode::logical_and : opcode::logical_or)) {
         assume(*condition.operand(0), value);
         assume(*condition.operand(1), value);
      } else if (condition.op == opcode::variable &&
                 condition.variable()->mode == variable_mode::temporary) {
         traces.tick();
         traces.write(*condition.variable(), 0, 1, {.constants = &booleans[value]});
      }
   }

   bool visit_arm(ir_if &branch, bool is_then)
   {
      return visit_path([&] {
         assume(*branch.condition, is_then);
         visit(is_then ? branch.then_body : branch.else_body);
      });
   }

   void visit_if(ir_if &branch)
   {
      const value_traces::scope before = traces.open_scope();
      const bool then_goes_on = visit_arm(branch, true);
      const bool else_goes_on = visit_arm(branch, false);
      traces.join(before);
      is_reachable = then_goes_on || else_goes_on;
      if (then_goes_on != else_goes_on)
         assume(*branch.condition, then_goes_on);
   }

   uint32_t open_target(const ir_statement &statement)
   {
      targets.push_back({&statement});
      return traces.deferred_count();
   }

   /// Returns whether anything breaks out of it.
   bool close_target(uint32_t first_deferred)
   {
      traces.join_jumps(first_deferred);
      const bool is_broken = targets.back().breaks > 0;
      targets.pop_back();
      return is_broken;
   }

   void visit_switch(ir_switch &choice)
   {
      const uint32_t first_deferred = open_target(choice);
      bool has_default = false;
      for (ir_case &label : choice.cases) {
         const value_traces::scope before = traces.open_scope();
         visit_path([&] { visit(label.body); });
         traces.join(before);
         has_default |= label.is_default;
      }
      is_reachable |= close_target(first_deferred) || !has_default;
   }

   void visit_loop(ir_loop &loop)
   {
      traces.tick();
      for_each_list(loop, [&](const ir_list &list) {
         walk_statements(list, [&](const ir_statement &statement) {
            if (const auto *assign = statement.as<ir_assign>()) {
               forget(*assign);
            } else if (const ir_expression *call = as_call(statement)) {
               forget_arguments(*call);
               traces.forget_written_by(*call->callee());
            }
         });
      });

      // That holds for the continuing part and for what follows, too.
      const uint32_t first_deferred = open_target(loop);
      const value_traces::scope head = traces.open_scope();
      visit_path([&] { visit(loop.body); });
      visit_path([&] {
         visit(loop.continuing);
         visit_exit_condition(loop);
      });
      traces.join(head);
      is_reachable = close_target(first_deferred) || loop.exit_condition;
   }

   /// Folding often leaves a block with nothing that breaks out early. All that is known at its end
   /// then still holds, which lets one sweep run through an unrolled loop.
   void visit_block(ir_list &list, ir_block &block)
   {
      const uint32_t first_deferred = open_target(block);
      const value_traces::scope opened = traces.open_scope();
      visit(block.body);

      ir_statement *last = block.body.last();
      if (last && last->as<ir_break>() && last->as<ir_break>()->target == &block) {
         block.body.remove(last);
         targets.back().breaks--;
         is_reachable = progress = true;
      }
      if (targets.back().breaks == 0) {
         targets.pop_back();
         replace_statement(list, block, block.body);
         progress = true;
         return;
      }
      traces.close_scope(opened);
      traces.join(opened);
      is_reachable = close_target(first_deferred);
   }

   void visit_jump(ir_statement &statement)
   {
      if (const auto *exit = statement.as<ir_break>()) {
         size_t index = targets.size() - 1;
         while (targets[index].statement != exit->target)
            index--;
         targets[index].breaks++;
      } else if (auto *exit = statement.as<ir_return>(); exit && exit->value) {
         forwarder.rewrite_value(exit->value);
      }
      is_reachable = false;
   }

   /// Returns the statement to visit next.
   ir_statement *visit_branch(ir_list &list, ir_statement &statement)
   {
      for_each_tree(statement, [&](ir_expression *&tree) { forwarder.rewrite_value(tree); });
      if (std::optional<ir_list> taken = fold_branch(builder, statement)) {
         progress = true;
         return replace_statement(list, statement, *taken);
      }
      if (auto *branch = statement.as<ir_if>())
         visit_if(*branch);
      else
         visit_switch(*statement.as<ir_switch>());
      return statement.next;
   }

   void visit(ir_list &list)
   {
      for (ir_statement *statement = list.first(); statement;) {
         if (!is_reachable) {
            list.split_after(statement->previous);
            progress = true;
            return;
         }
         ir_statement *next = statement->next;
         builder.move_before(list, *statement);
         switch (statement->kind) {
         case statement_kind::assign: visit_assign(list, *statement->as<ir_assign>()); break;
         case statement_kind::effect: visit_effect(*statement->as<ir_effect>()); break;
         case statement_kind::block: visit_block(list, *statement->as<ir_block>()); break;
         case statement_kind::loop: visit_loop(*statement->as<ir_loop>()); break;
         case statement_kind::if_then:
         case statement_kind::switch_on: next = visit_branch(list, *statement); break;
         default: visit_jump(*statement);
         }
         statement = next;
      }
   }

   ir_shader &shader;
   ir_builder builder;
   value_traces traces;
   read_forwarder forwarder;
   std::vector<jump_target_state> targets;
   bool is_reachable = true;
   bool progress = false;
};

} // namespace

bool propagate_copies(ir_shader &shader)
{
   return copy_propagator(shader).run();
}

} // namespace tepui
