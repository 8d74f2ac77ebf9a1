#include "compiler/ir/validate.h"

#include "compiler/ir/signature.h"
#include "compiler/ir/text.h"
#include "compiler/ir/visit.h"
#include "util/hash_map.h"
#include "util/limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace tepui {
namespace {

struct broken_rule {
   const char *rule;
};

void require(bool holds, const char *rule)
{
   if (!holds)
      throw broken_rule{rule};
}

/// What the parent of a node does with it.
struct node_use {
   /// It names a place, and is not read.
   bool is_place = false;
   /// Only a member or element of it is wanted.
   bool is_base = false;
};

class validator {
public:
   explicit validator(const ir_shader &shader) : shader(shader), states(shader.variables.size()) {}

   std::string run()
   {
      try {
         check_variables();
         for (const ir_function *each : shader.functions)
            check_function(*each);
         return {};
      } catch (const broken_rule &broken) {
         if (!current)
            return broken.rule;
         return fmt::format("{}, in {}: {}", broken.rule, function->name,
                            print_ir(shader, *current));
      }
   }

private:
   struct variable_state {
      const ir_function *owner = nullptr;
      bool is_assigned = false;
      bool is_visible = false;
   };

   void check_variables()
   {
      for (uint32_t id = 0; id < shader.variables.size(); id++) {
         const ir_variable &variable = *shader.variables[id];
         require(variable.id == id, "a variable's id is not its index");
         if (!variable.initializer)
            continue;
         require(!variable.belongs_to_function(), "a function's variable has an initialiser");
         require(variable.initializer->type == variable.type, "an initialiser has the wrong type");
         if (variable.mode == variable_mode::specialization_constant)
            check_value(*variable.initializer);
         else
            require(variable.initializer->is_constant(), "an initialiser is not constant");
      }
   }

   void check_function(const ir_function &checked)
   {
      function = &checked;
      current = nullptr;
      require(shader.functions[checked.id] == &checked, "a function's id is not its index");
      require(!shader.is_lowered || &checked == shader.entry, "a lowered shader has two functions");
      for (const ir_variable *parameter : checked.parameters) {
         require(parameter->is_parameter(), "a parameter has another mode");
         mention(*parameter);
      }
      check_list(checked.body);
   }

   // Variables

   variable_state &mention(const ir_variable &variable)
   {
      require(variable.id < states.size() && shader.variables[variable.id] == &variable,
              "a variable is not this shader's");
      variable_state &state = states[variable.id];
      if (variable.belongs_to_function()) {
         require(function && (!state.owner || state.owner == function),
                 "a variable belongs to another function");
         state.owner = function;
      }
      return state;
   }

   void define(const ir_variable &temporary)
   {
      require(temporary.mode == variable_mode::temporary, "a result is not a temporary");
      variable_state &state = mention(temporary);
      require(!state.is_assigned, "a temporary is assigned twice");
      state.is_assigned = true;
      state.is_visible = true;
      visible.push_back(temporary.id);
   }

   // Expressions

   void check_value(const ir_expression &node) { check_tree(node, {}, 1); }

   void check_tree(const ir_expression &node, node_use use, uint32_t depth)
   {
      require(!node.has(property::statement), "an effect stands within an expression");
      require(!use.is_place || node.has(property::path_step), "a place is not a path");
      check_node(node, use, depth);
   }

   void check_node(const ir_expression &node, node_use use, uint32_t depth)
   {
      require(depth <= limits::ir_expression_depth, "an expression is too deep");
      require(nodes.insert(&node).second, "a node has two parents");
      const char *error = type_error(node);
      require(!error, error);
      if (node.op == opcode::variable) {
         const variable_state &state = mention(*node.variable());
         require(node.variable()->mode != variable_mode::temporary || state.is_visible,
                 "a temporary is read where it is not visible");
      }

      const bool is_step = node.op == opcode::member || node.op == opcode::index;
      if (!is_step && node.has(property::path_step))
         require(use.is_place || !node.is_in_memory(), "memory is read without a load");
      if (shader.is_lowered && function)
         check_lowered_node(node, use);

      for (unsigned i = 0; i < node.operand_count; i++) {
         const node_use inner = is_step && i == 0
                                   ? node_use{.is_place = use.is_place, .is_base = true}
                                   : node_use{.is_place = is_place_operand(node, i)};
         // The constant `offsets` of a gather is the one aggregate that lowering leaves.
         if (info(node.op).payload == payload_kind::roles && node.operand(i)->type->is_array())
            require(node.operand(i)->is_constant() || !shader.is_lowered, "offsets vary");
         else
            check_tree(*node.operand(i), inner, depth + 1);
      }
   }

   static void check_lowered_node(const ir_expression &node, node_use use)
   {
      const ir_type &type = *node.type;
      const bool is_simple = type.is_scalar_or_vector() || type.is_opaque() || type.is_void();
      require(is_simple || (node.is_path() && (use.is_base || type.is_block)),
              "a lowered value is a matrix or an aggregate");
      require(node.op != opcode::call && node.op != opcode::pointee,
              "lowering leaves no call or pointee");
      if (node.op == opcode::buffer_at || node.op == opcode::shared_at)
         require(!use.is_base, "lowered memory is under a member or an index");
      if (node.op == opcode::member)
         require(!layout_at(node), "a buffer is not reached by its offset");
      if (node.op != opcode::variable)
         return;
      const variable_mode mode = node.variable()->mode;
      require(mode != variable_mode::specialization_constant && mode != variable_mode::shared,
              "lowering leaves no variable of this mode");
      require(mode != variable_mode::output || use.is_place, "a lowered output is read");
   }

   // Statements

   void check_list(const ir_list &list, const ir_loop *ended_loop = nullptr)
   {
      require(++list_depth <= limits::ir_statement_depth, "statements are nested too deeply");
      const size_t outer = visible.size();
      const ir_statement *previous = nullptr;
      for (const ir_statement &statement : list) {
         current = &statement;
         require(statement.previous == previous, "a list's links disagree");
         previous = &statement;
         check_statement(statement);
      }
      require(list.last() == previous, "a list's last statement is wrong");
      if (ended_loop && ended_loop->exit_condition) {
         current = ended_loop;
         check_condition(*ended_loop->exit_condition);
      }
      for (; visible.size() > outer; visible.pop_back())
         states[visible.back()].is_visible = false;
      list_depth--;
   }

   void check_statement(const ir_statement &statement)
   {
      switch (statement.kind) {
      case statement_kind::assign: return check_assign(*statement.as<ir_assign>());
      case statement_kind::effect: return check_effect(*statement.as<ir_effect>());
      case statement_kind::block: return check_body(statement, statement.as<ir_block>()->body);
      case statement_kind::if_then: return check_if(*statement.as<ir_if>());
      case statement_kind::switch_on: return check_switch(*statement.as<ir_switch>());
      case statement_kind::loop: return check_loop(*statement.as<ir_loop>());
      case statement_kind::break_out: return check_jump(statement.as<ir_break>()->target);
      case statement_kind::continue_loop: return check_jump(statement.as<ir_continue>()->target);
      case statement_kind::return_from: return check_return(*statement.as<ir_return>());
      }
   }

   void check_assign(const ir_assign &assign)
   {
      const ir_expression &target = *assign.target;
      check_value(*assign.value);
      require(!target.type->contains_opaque, "an opaque value is copied");
      check_write_mask(assign);

      const ir_variable *variable = target.root_variable();
      if (variable && variable->mode == variable_mode::temporary) {
         require(target.op == opcode::variable && !assign.write_mask,
                 "a temporary is assigned in part");
         define(*variable);
      }
      require(!variable || !variable->is_read_only(), "a read-only variable is assigned");
      require(target.root()->op != opcode::texel, "a texel is assigned");
      check_tree(target, {.is_place = true}, 1);
      if (shader.is_lowered && variable && variable->mode == variable_mode::output) {
         require(list_depth == 1, "a lowered output is assigned within control flow");
         require(shader.stage != shader_stage::tessellation_control &&
                    shader.stage != shader_stage::geometry,
                 "a lowered output of this stage is assigned");
      }
   }

   void check_write_mask(const ir_assign &assign) const
   {
      const ir_type *type = assign.target->type;
      if (assign.write_mask) {
         require(type->is_vector() && assign.write_mask < (1U << type->rows) - 1,
                 "a write mask does not name some components of a vector");
         require(!shader.is_lowered || !assign.target->is_in_memory(),
                 "lowered memory has a write mask");
         type = vector_type(type->base, ir_swizzle::of_mask(assign.write_mask).count);
      }
      require(assign.value->type == type, "an assigned value has the wrong type");
   }

   void check_effect(const ir_effect &effect)
   {
      const ir_expression &operation = *effect.operation;
      require(operation.has(property::statement), "a pure operation stands as an effect");
      check_node(operation, {}, 1);
      if (operation.op == opcode::load)
         require(operation.operand(0)->is_in_memory(), "a load is not from memory");
      if (operation.op == opcode::call)
         check_call(operation);
      if (operation.op >= opcode::emit_output && operation.op <= opcode::store_output)
         check_interface_access(operation);
      if (effect.result) {
         require(effect.result->type == operation.type, "a result has the wrong type");
         define(*effect.result);
      }
   }

   void check_interface_access(const ir_expression &access) const
   {
      require(shader.is_lowered, "only lowering makes this operation");
      if (access.op == opcode::emit_output) {
         const ir_variable *output = access.operand(0)->root_variable();
         require(output && output->mode == variable_mode::output, "what is emitted is no output");
         return;
      }
      const ir_type *words =
         access.op == opcode::store_output ? access.operand(2)->type : access.type;
      require(words->base == base_type::uint32 && words->rows <= access.payload.words.count,
              "an access does not fit its words");
   }

   void check_call(const ir_expression &call) const
   {
      const ir_function *callee = call.callee();
      require(callee->id < shader.functions.size() && shader.functions[callee->id] == callee,
              "a callee is not this shader's");
      for (unsigned i = 0; i < call.operand_count; i++) {
         if (callee->parameters[i]->mode == variable_mode::parameter_in)
            continue;
         const ir_expression &argument = *call.operand(i);
         require(argument.op == opcode::variable && argument.variable()->belongs_to_function() &&
                    argument.variable()->mode != variable_mode::temporary,
                 "the argument for an out parameter is not a whole local");
      }
   }

   void check_condition(const ir_expression &condition)
   {
      check_value(condition);
      require(condition.type == scalar_type(base_type::boolean), "a condition is not a bool");
   }

   void check_if(const ir_if &branch)
   {
      check_condition(*branch.condition);
      check_list(branch.then_body);
      check_list(branch.else_body);
   }

   void check_body(const ir_statement &statement, const ir_list &body)
   {
      targets.push_back(&statement);
      check_list(body);
      targets.pop_back();
   }

   void check_switch(const ir_switch &choice)
   {
      check_value(*choice.selector);
      const ir_type &type = *choice.selector->type;
      require(type.is_scalar() && type.is_integer(), "a selector is not an integer");
      require(std::ranges::count(choice.cases, true, &ir_case::is_default) <= 1,
              "a switch has two defaults");
      hash_set<ir_scalar> values;
      for (const ir_case &label : choice.cases) {
         for (const ir_scalar value : label.values) {
            require(value <= scalar_mask(type.base), "a case's value does not fit the selector");
            require(values.insert(value).second, "a case's value is repeated");
         }
      }
      for (const ir_case &label : choice.cases)
         check_body(choice, label.body);
   }

   void check_loop(const ir_loop &loop)
   {
      check_body(loop, loop.body);
      // No jump gets past this mark.
      targets.push_back(nullptr);
      check_list(loop.continuing, &loop);
      targets.pop_back();
   }

   void check_jump(const ir_statement *target) const
   {
      const auto found =
         std::find_if(targets.rbegin(), targets.rend(),
                      [&](const ir_statement *each) { return !each || each == target; });
      require(found != targets.rend() && *found,
              "a jump leaves a continuing part, or its target does not enclose it");
   }

   void check_return(const ir_return &exit)
   {
      require(!shader.is_lowered, "lowering leaves no return");
      require(std::ranges::count(targets, nullptr) == 0, "a return leaves a continuing part");
      require((exit.value ? exit.value->type : &void_type) == function->return_type,
              "a returned value has the wrong type");
      if (exit.value)
         check_value(*exit.value);
   }

   const ir_shader &shader;
   const ir_function *function = nullptr;
   const ir_statement *current = nullptr;
   std::vector<variable_state> states;
   /// Ids of the temporaries in scope, innermost last.
   std::vector<uint32_t> visible;
   std::vector<const ir_statement *> targets;
   hash_set<const ir_expression *> nodes;
   uint32_t list_depth = 0;
};

} // namespace

std::string validate(const ir_shader &shader)
{
   return validator(shader).run();
}

void assert_valid([[maybe_unused]] const ir_shader &shader, [[maybe_unused]] std::string_view phase)
{
#ifndef NDEBUG
   const std::string problem = validate(shader);
   if (problem.empty())
      return;
   fmt::print(stderr, "invalid IR after {}: {}\n", phase, problem);
   std::abort();
#endif
}

} // namespace tepui
