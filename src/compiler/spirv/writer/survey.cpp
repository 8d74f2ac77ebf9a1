#include "compiler/spirv/writer/survey.h"

#include "compiler/ir/visit.h"

namespace tepui::spirv_output {
namespace {

// The phis of a construct have an operand for each edge and each variable, and each enclosing
// construct repeats them. Past these bounds that would outgrow the source, so memory is used.
constexpr size_t few_edges = 32;
constexpr size_t most_edges = 8192;
constexpr size_t most_phi_operands = 1 << 14;
constexpr unsigned deepest_promotion = 64;

constexpr uint32_t most_promoted_components = 64;

bool can_promote(const ir_type &type)
{
   return type.components <= most_promoted_components && !type.length_constant;
}

} // namespace

survey::survey(const ir_shader &shader, bool promotes)
   : promotes(promotes), in_memory(shader.variables.size())
{
   for (const ir_variable *variable : shader.variables) {
      const bool is_value = variable->mode == variable_mode::temporary ||
                            variable->mode == variable_mode::parameter_in ||
                            (variable->mode == variable_mode::local && promotes);
      in_memory[variable->id] = !is_value || variable->type->contains_opaque;
   }
   for (const ir_function *function : shader.functions)
      visit(function->body, 0);
}

uint64_t survey::mentioned_members(const ir_type &block) const
{
   for (const auto &[type, members] : builtin_blocks) {
      if (type == &block)
         return members;
   }
   return 0;
}

void survey::mention_members(const ir_type &block, uint64_t members)
{
   for (auto &[type, known] : builtin_blocks) {
      if (type == &block) {
         known |= members;
         return;
      }
   }
   builtin_blocks.emplace_back(&block, members);
}

void survey::visit(const ir_list &list, unsigned depth)
{
   for (ir_statement &statement : list)
      visit(statement, depth);
}

void survey::visit(ir_statement &statement, unsigned depth)
{
   if (const auto *assign = statement.as<ir_assign>()) {
      visit_value(*assign->value);
      visit_access(*assign->target, true);
      const ir_variable *variable = assign->target->root_variable();
      if (!variable || variable->mode == variable_mode::temporary || in_memory[variable->id])
         return;
      if (promotes && depth <= deepest_promotion && can_promote(*variable->type))
         assigned.push_back(variable->id);
      else
         in_memory[variable->id] = true;
      return;
   }

   for_each_tree(statement, [&](const ir_expression *tree) { visit_value(*tree); });
   switch (statement.kind) {
   case statement_kind::if_then:
      for_each_list(statement, [&](const ir_list &list) { visit(list, depth + 1); });
      break;
   case statement_kind::block:
   case statement_kind::switch_on:
   case statement_kind::loop: visit_construct(statement, depth); break;
   case statement_kind::break_out: count_edge(statement.as<ir_break>()->target); break;
   case statement_kind::continue_loop: count_edge(statement.as<ir_continue>()->target); break;
   default: break;
   }
}

void survey::visit_construct(ir_statement &statement, unsigned depth)
{
   const size_t first_assigned = assigned.size();
   constructs.push_back({&statement, 0});
   for_each_list(statement, [&](const ir_list &list) {
      constructs.back().edges++;
      visit(list, depth + 1);
   });
   const size_t edges = constructs.back().edges;
   constructs.pop_back();

   const size_t operands = edges * (assigned.size() - first_assigned);
   if (edges > most_edges || (edges > few_edges && operands > most_phi_operands)) {
      for (size_t i = first_assigned; i < assigned.size(); i++)
         in_memory[assigned[i]] = true;
      assigned.resize(first_assigned);
   }
}

void survey::count_edge(const ir_statement *target)
{
   auto construct = constructs.rbegin();
   while (construct->statement != target)
      ++construct;
   construct->edges++;
}

void survey::visit_value(const ir_expression &node)
{
   switch (node.op) {
   case opcode::variable:
   case opcode::member:
   case opcode::index: visit_access(node, false); return;
   case opcode::emit_vertex:
   case opcode::end_primitive: emits_to_streams |= node.payload.number != 0; return;
   case opcode::call:
      for (unsigned i = 0; i < node.operand_count; i++) {
         if (node.callee()->parameters[i]->mode != variable_mode::parameter_in)
            in_memory[node.operand(i)->variable()->id] = true;
      }
      break;
   default: break;
   }
   for (const ir_expression *operand : node.operands())
      visit_value(*operand);
}

void survey::visit_access(const ir_expression &top, bool writes)
{
   if (top.type->is_aggregate() && is_builtin_block(*top.type->without_arrays()))
      mention_members(*top.type->without_arrays(), UINT64_MAX);

   bool needs_pointer = false;
   const ir_expression *node = &top;
   for (; node->op == opcode::member || node->op == opcode::index; node = node->operand(0)) {
      const ir_type &whole = *node->operand(0)->type;
      if (node->op == opcode::member) {
         if (is_builtin_block(whole))
            mention_members(whole, uint64_t{1} << node->member_index());
      } else if (!node->operand(1)->is_constant()) {
         visit_value(*node->operand(1));
         needs_pointer |= writes || !whole.is_vector();
      } else {
         needs_pointer |= whole.length_constant != nullptr;
      }
   }
   if (node->op != opcode::variable)
      visit_value(*node);
   else if (needs_pointer)
      in_memory[node->variable()->id] = true;
}

} // namespace tepui::spirv_output
