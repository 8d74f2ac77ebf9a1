#include "compiler/spirv/writer/functions.h"

namespace tepui::spirv_output {
namespace {

using namespace spv;

bool is_by_value(const ir_variable &parameter)
{
   return parameter.mode == variable_mode::parameter_in && !parameter.type->contains_opaque;
}

/// The list's only statement, if that leaves a loop or goes on with it.
const ir_statement *lone_loop_jump(const ir_list &list)
{
   const ir_statement *only = list.first();
   if (!only || only->next)
      return nullptr;
   const auto *exit = only->as<ir_break>();
   const bool is_jump = exit ? exit->target->kind == statement_kind::loop
                             : only->kind == statement_kind::continue_loop;
   return is_jump ? only : nullptr;
}

} // namespace

spirv_id function_writer::write_all()
{
   std::vector<function_instance> &instances = expressions.instances;
   instances.push_back({shader.entry, module.new_id(), {}});
   for (size_t i = 0; i < instances.size(); i++)
      write_function(instances[i]);
   return instances[0].id;
}

/// Gives the ids of the parameters.
word_list function_writer::write_signature(const function_instance &instance)
{
   const size_t count = function->parameters.size();
   module.check_limit(count, universal_limit::parameters, "parameters of a function");
   word_list signature(module.memory, count + 1);
   signature.add(types.of(function->return_type));
   for (size_t i = 0; i < count; i++) {
      const ir_variable &parameter = *function->parameters[i];
      const binding &passed = instance.parameters[i];
      const spirv_id type = types.of(parameter.type, passed.form);
      signature.add(is_by_value(parameter) ? type : types.pointer(passed.storage, type));
   }

   module.add(section::functions, OpFunction,
              {signature[0], instance.id, FunctionControlMaskNone,
               module.declare_once(OpTypeFunction, 0, signature)});
   module.name(instance.id, function->name);
   if (is_relaxed(*function->return_type, function->return_precision))
      module.decorate(instance.id, DecorationRelaxedPrecision);
   word_list ids(module.memory, count);
   for (size_t i = 0; i < count; i++) {
      const ir_variable &parameter = *function->parameters[i];
      ids.add(module.new_id());
      module.add(section::functions, OpFunctionParameter, {signature[i + 1], ids[i]});
      interface.describe(parameter, ids[i], !is_by_value(parameter));
      if (instance.parameters[i].is_nonuniform)
         code.mark_nonuniform(ids[i]);
   }
   return ids;
}

void function_writer::bind_parameters(const function_instance &instance, const word_list &ids)
{
   for (size_t i = 0; i < ids.size(); i++) {
      const ir_variable &parameter = *function->parameters[i];
      if (is_by_value(parameter)) {
         set_variable(parameter, ids[i]);
         continue;
      }
      binding &bound = bindings[parameter.id];
      bound = instance.parameters[i];
      bound.id = ids[i];
      bound.is_bound = true;
      bound.is_pointer = true;
   }
}

void function_writer::write_function(function_instance instance)
{
   function = instance.function;
   if (function->declared_at.is_known())
      module.location = function->declared_at;
   const word_list parameters = write_signature(instance);
   code.start_function();
   const uint32_t outer = code.open_scope();
   bind_parameters(instance, parameters);
   if (function == shader.entry)
      expressions.compute_remaining_constants();

   write_list(function->body);
   if (code.block())
      write_return(nullptr);

   code.close_scope(outer);
   values.undo(0);
   expressions.end_function();
   module.end_function();
}

void function_writer::write_list(const ir_list &list)
{
   for (const ir_statement *next = list.first(); next && code.block(); next = next->next)
      write_statement(*next);
}

void function_writer::write_scope(const ir_list &list)
{
   const uint32_t outer = code.open_scope();
   write_list(list);
   code.close_scope(outer);
}

void function_writer::write_statement(const ir_statement &statement)
{
   code.set_location(statement.location);
   switch (statement.kind) {
   case statement_kind::assign: write_assignment(*statement.as<ir_assign>()); break;
   case statement_kind::effect: write_effect(*statement.as<ir_effect>()); break;
   case statement_kind::block: write_block(*statement.as<ir_block>()); break;
   case statement_kind::if_then: write_if(*statement.as<ir_if>()); break;
   case statement_kind::switch_on: write_switch(*statement.as<ir_switch>()); break;
   case statement_kind::loop: write_loop(*statement.as<ir_loop>()); break;
   case statement_kind::break_out:
   case statement_kind::continue_loop: jump_to(target_of(statement)); break;
   case statement_kind::return_from: write_return(statement.as<ir_return>()->value); break;
   }
}

void function_writer::set_variable(const ir_variable &variable, spirv_id value)
{
   if (uses.needs_memory(variable))
      code.add(OpStore,
               {expressions.binding_of(variable).id, code.or_undefined(value, variable.type)});
   else if (variable.mode == variable_mode::temporary)
      bindings[variable.id].id = value;
   else
      values.assign(variable.id, value);
}

void function_writer::write_assignment(const ir_assign &assign)
{
   const ir_expression &target = *assign.target;
   const spirv_id stored = expressions.value_if_defined(*assign.value);
   if (expressions.is_addressable(target))
      expressions.store(target, code.or_undefined(stored, assign.value->type), assign.write_mask);
   else
      set_variable(*target.root_variable(), expressions.updated(target, stored, assign.write_mask));
}

void function_writer::write_effect(const ir_effect &effect)
{
   const spirv_id result = expressions.value_if_defined(*effect.operation);
   if (result && effect.operation->has(property::side_effect))
      expressions.effects.push_back(result);
   if (effect.result)
      set_variable(*effect.result, result);
}

void function_writer::write_return(const ir_expression *value)
{
   if (function->return_type->is_void()) {
      code.end_block(OpReturn);
      return;
   }
   code.end_block(OpReturnValue,
                  {value ? expressions.value(*value) : types.undefined(function->return_type)});
}

function_writer::branch_condition function_writer::condition_of(const ir_expression *condition)
{
   bool is_negated = false;
   for (; condition->op == opcode::logical_not; condition = condition->operand(0))
      is_negated = !is_negated;
   return {expressions.value(*condition), is_negated};
}

void function_writer::branch_on(branch_condition condition, spirv_id if_true, spirv_id if_false)
{
   if (condition.is_negated)
      std::swap(if_true, if_false);
   code.branch_if(condition.id, if_true, if_false);
}

join &function_writer::target_of(const ir_statement &jump)
{
   const auto *exit = jump.as<ir_break>();
   const ir_statement *target = exit ? exit->target : jump.as<ir_continue>()->target;
   auto construct = constructs.rbegin();
   while (construct->statement != target)
      ++construct;
   return exit ? *construct->merge : *construct->continue_target;
}

void function_writer::jump_to(join &target)
{
   if (code.block() == 0)
      return;
   values.add_edge(target);
   code.branch(target.label);
}

void function_writer::start_merge(const join &merge)
{
   values.start_join(merge);
   // Every way through a continue construct must lead to its back edge, even one never taken.
   if (merge.predecessors.empty() && continuing_depth == 0)
      code.end_block(OpUnreachable);
}

/// A branch with one side that only breaks or continues needs no merge block.
bool function_writer::write_conditional_jump(const ir_if &branch)
{
   const ir_statement *if_true = lone_loop_jump(branch.then_body);
   const ir_statement *jump = if_true ? if_true : lone_loop_jump(branch.else_body);
   if (!jump || branch.hint != control_hint::none)
      return false;

   branch_condition condition = condition_of(branch.condition);
   condition.is_negated ^= !if_true;
   join &target = target_of(*jump);
   const spirv_id rest = module.new_id();
   values.add_edge(target);
   branch_on(condition, target.label, rest);
   code.start_block(rest);
   write_list(if_true ? branch.else_body : branch.then_body);
   return true;
}

void function_writer::write_if(const ir_if &branch)
{
   if ((branch.then_body.is_empty() && branch.else_body.is_empty()) ||
       write_conditional_jump(branch))
      return;

   const branch_condition condition = condition_of(branch.condition);
   join merge = values.new_join();
   code.start_selection(merge.label, branch.hint);
   const ir_list *const lists[] = {&branch.then_body, &branch.else_body};
   spirv_id labels[2];
   for (unsigned side = 0; side < 2; side++) {
      labels[side] = lists[side]->is_empty() ? merge.label : module.new_id();
      if (lists[side]->is_empty())
         values.add_edge(merge);
   }
   branch_on(condition, labels[0], labels[1]);

   for (unsigned side = 0; side < 2; side++) {
      if (lists[side]->is_empty())
         continue;
      values.undo(merge.start);
      code.start_block(labels[side]);
      write_scope(*lists[side]);
      jump_to(merge);
   }
   start_merge(merge);
}

/// A switch that has only a default, which unlike a loop leaves `continue` its meaning.
void function_writer::write_block(const ir_block &block)
{
   join merge = values.new_join();
   const spirv_id body = module.new_id();
   code.start_selection(merge.label, control_hint::none);
   code.end_block(OpSwitch, {types.index_constant(0), body});
   code.start_block(body);
   constructs.push_back({&block, &merge, nullptr});
   write_scope(block.body);
   jump_to(merge);
   constructs.pop_back();
   start_merge(merge);
}

/// Gives the start of each case. One without labels has none, and an empty one shares the next's.
std::vector<join> function_writer::write_switch_header(const ir_switch &choice, join &merge)
{
   const base_type base = choice.selector->type->base;
   size_t label_count = 0;
   for (const ir_case &option : choice.cases)
      label_count += option.values.size();
   module.check_limit(label_count, universal_limit::switch_cases, "cases in a switch");

   word_list operands(module.memory, 2 + 3 * label_count);
   operands.add({expressions.value(*choice.selector), merge.label});
   code.start_selection(merge.label, choice.hint);
   std::vector<join> starts(choice.cases.size());
   join start;
   for (size_t i = 0; i < choice.cases.size(); i++) {
      const ir_case &option = choice.cases[i];
      if (start.label == 0 && (option.is_default || !option.values.empty())) {
         start = values.new_join();
         values.add_edge(start);
      }
      if (option.is_default)
         operands[1] = start.label;
      for (ir_scalar bits : option.values) {
         type_table::add_literal(operands, base, bits);
         operands.add(start.label);
      }
      if (!option.body.is_empty() || i + 1 == choice.cases.size())
         starts[i] = std::exchange(start, {});
   }
   if (operands[1] == merge.label)
      values.add_edge(merge);
   code.end_block(OpSwitch, operands);
   return starts;
}

void function_writer::write_switch(const ir_switch &choice)
{
   join merge = values.new_join();
   std::vector<join> starts = write_switch_header(choice, merge);
   constructs.push_back({&choice, &merge, nullptr});
   for (size_t i = 0; i < starts.size(); i++) {
      if (starts[i].label != 0) {
         jump_to(starts[i]);
         values.start_join(starts[i]);
      }
      write_scope(choice.cases[i].body);
   }
   jump_to(merge);
   constructs.pop_back();
   start_merge(merge);
}

void function_writer::write_loop(const ir_loop &loop)
{
   const spirv_id header = module.new_id();
   const spirv_id entry = code.block();
   code.branch(header);
   code.start_block(header);
   const std::vector<promotion::carried_value> carried = values.start_loop(loop, entry);
   join continuing = values.new_join();
   join merge = values.new_join();
   code.start_loop(merge.label, continuing.label, loop.hint);

   constructs.push_back({&loop, &merge, &continuing});
   write_scope(loop.body);
   jump_to(continuing);
   constructs.pop_back();

   values.start_join(continuing);
   const bool repeats = !continuing.predecessors.empty();
   const uint32_t outer = code.open_scope();
   if (repeats) {
      continuing_depth++;
      write_list(loop.continuing);
      continuing_depth--;
   }
   if (repeats && loop.exit_condition) {
      const branch_condition condition = condition_of(loop.exit_condition);
      values.close_loop(carried);
      values.add_edge(merge);
      branch_on(condition, merge.label, header);
   } else {
      values.close_loop(carried);
      code.branch(header);
   }
   code.close_scope(outer);
   start_merge(merge);
}

} // namespace tepui::spirv_output
