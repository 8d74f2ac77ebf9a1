#include "compiler/ir/interpreter/machine.h"

#include <algorithm>

namespace tepui::interpreter {
namespace {

/// Of lists within lists and calls, which the interpreter follows on the host's stack.
constexpr unsigned deepest_nesting = 1500;

/// The number of cases if none is taken.
size_t chosen_case(const ir_switch &choice, ir_scalar selector)
{
   auto found = std::ranges::find_if(choice.cases, [&](const ir_case &label) {
      return std::ranges::find(label.values, selector) != label.values.end();
   });
   if (found == choice.cases.end())
      found = std::ranges::find_if(choice.cases, &ir_case::is_default);
   return found - choice.cases.begin();
}

} // namespace

void machine::wait(lane::state status, const ir_statement *construct, size_t branch)
{
   lanes[current].status = status;
   lanes[current].construct = construct;
   lanes[current].branch = branch;
   running_count--;
}

void machine::resume(lane::state status, const ir_statement *construct, size_t branch)
{
   for (lane &waiting : lanes) {
      if (waiting.status == status && waiting.construct == construct && waiting.branch == branch) {
         waiting.status = lane::state::running;
         running_count++;
      }
   }
}

void machine::count_steps()
{
   steps += running_count;
   if (steps > resources.step_limit)
      fail("the shader has not ended after {} steps", resources.step_limit);
   scratch.release();
}

void machine::run(const ir_list &list)
{
   if (++depth > deepest_nesting)
      fail("statements and calls are nested more than {} deep", deepest_nesting);
   for (const ir_statement *next = list.first(); next && running_count > 0; next = next->next) {
      count_steps();
      run(*next);
   }
   depth--;
}

void machine::run(const ir_statement &statement)
{
   using enum lane::state;
   switch (statement.kind) {
   case statement_kind::assign: return each_running([&] { assign(*statement.as<ir_assign>()); });
   case statement_kind::effect: return run_effect(*statement.as<ir_effect>());
   case statement_kind::block: run(statement.as<ir_block>()->body); break;
   case statement_kind::if_then: run_if(*statement.as<ir_if>()); break;
   case statement_kind::switch_on: run_switch(*statement.as<ir_switch>()); break;
   case statement_kind::loop: run_loop(*statement.as<ir_loop>()); break;
   case statement_kind::break_out:
      return each_running([&] { wait(after_construct, statement.as<ir_break>()->target); });
   case statement_kind::continue_loop:
      return each_running([&] { wait(before_continuing, statement.as<ir_continue>()->target); });
   case statement_kind::return_from: return run_return(*statement.as<ir_return>());
   }
   resume(after_construct, &statement);
}

void machine::run_if(const ir_if &branch)
{
   each_running([&] {
      if (!*value(*branch.condition))
         wait(lane::state::before_branch, &branch);
   });
   run(branch.then_body);
   each_running([&] { wait(lane::state::after_construct, &branch); });
   resume(lane::state::before_branch, &branch);
   run(branch.else_body);
}

void machine::run_switch(const ir_switch &choice)
{
   each_running([&] {
      wait(lane::state::before_branch, &choice, chosen_case(choice, *value(*choice.selector)));
   });
   for (size_t i = 0; i < choice.cases.size(); i++) {
      resume(lane::state::before_branch, &choice, i);
      run(choice.cases[i].body);
   }
   resume(lane::state::before_branch, &choice, choice.cases.size());
}

void machine::run_loop(const ir_loop &loop)
{
   while (running_count > 0) {
      count_steps();
      run(loop.body);
      resume(lane::state::before_continuing, &loop);
      run(loop.continuing);
      each_running([&] {
         if (loop.exit_condition && *value(*loop.exit_condition))
            wait(lane::state::after_construct, &loop);
      });
   }
}

void machine::run_return(const ir_return &exit)
{
   each_running([&] {
      if (exit.value) {
         const uint32_t count = exit.value->type->components;
         std::copy_n(value(*exit.value), count, returned.begin() + current * count);
      }
      wait(current_call ? lane::state::after_construct : lane::state::ended, current_call);
   });
}

void machine::run_call(const ir_effect &effect)
{
   const ir_expression &call = *effect.operation;
   const ir_function &callee = *call.callee();
   if (!callee.is_defined)
      fail("'{}' is called but not defined", callee.name);

   const uint32_t result_size = callee.return_type->components;
   std::vector<ir_scalar> results(lanes.size() * result_size);
   each_running([&] {
      fill_undefined(callee.return_type, results.data() + current * result_size);
      for (size_t i = 0; i < callee.parameters.size(); i++) {
         const ir_variable &parameter = *callee.parameters[i];
         if (parameter.mode == variable_mode::parameter_out)
            fill_undefined(parameter.type, cells_of(parameter));
         else
            std::copy_n(value(*call.operand(i)), parameter.type->components, cells_of(parameter));
      }
   });

   const auto caller = std::tuple(current_call, returned, activation);
   current_call = &effect;
   returned = results;
   activation = ++activation_count;
   run(callee.body);
   resume(lane::state::after_construct, &effect);
   std::tie(current_call, returned, activation) = caller;

   each_running([&] {
      for (size_t i = 0; i < callee.parameters.size(); i++) {
         if (callee.parameters[i]->mode != variable_mode::parameter_in)
            write(locate(*call.operand(i)), cells_of(*callee.parameters[i]));
      }
      std::copy_n(results.begin() + current * result_size, result_size, result_of(effect));
   });
}

void machine::run_effect(const ir_effect &effect)
{
   const ir_expression &operation = *effect.operation;
   const opcode op = operation.op;
   if (op == opcode::call) {
      run_call(effect);
   } else if (op == opcode::barrier) {
      if (operation.payload.order.execution == memory_scope::workgroup &&
          running_count != lanes.size())
         fail("{} of {} invocations reach a barrier", running_count, lanes.size());
   } else if ((op >= opcode::subgroup_elect && op <= opcode::quad_swap) ||
              (op >= opcode::derivative_x && op <= opcode::fwidth)) {
      run_across_lanes(effect);
   } else {
      each_running([&] { run_in_lane(operation, result_of(effect)); });
   }
}

void machine::run_in_lane(const ir_expression &operation, ir_scalar *result)
{
   if (info(operation.op).payload == payload_kind::roles)
      return run_texture(operation, result);
   if (info(operation.op).payload == payload_kind::order)
      return run_atomic(operation, result);

   switch (operation.op) {
   // An input is the same all over its pixel.
   case opcode::interpolate_at_centroid:
   case opcode::interpolate_at_sample:
   case opcode::interpolate_at_offset:
   case opcode::load: read(locate(*operation.operand(0)), result); break;
   case opcode::discard:
      lanes[current].is_discarded = true;
      wait(lane::state::ended, nullptr);
      break;
   case opcode::demote:
      lanes[current].is_discarded = true;
      lanes[current].is_helper = true;
      break;
   case opcode::is_helper_invocation: *result = lanes[current].is_helper; break;
   case opcode::read_clock:
      std::fill_n(result, operation.type->components, 0);
      *result = steps & scalar_mask(operation.type->base);
      break;
   // No two lanes are the same pixel.
   case opcode::begin_interlock:
   case opcode::end_interlock:
   case opcode::debug_printf: break;
   case opcode::unreachable: fail("an invocation reaches 'unreachable'");
   default: fail("'{}' is not modelled", info(operation.op).name);
   }
}

} // namespace tepui::interpreter
