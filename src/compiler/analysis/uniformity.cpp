#include "compiler/analysis/uniformity.h"

#include "compiler/analysis/flow_values.h"
#include "compiler/ir/visit.h"
#include "util/hash_map.h"

#include <map>

namespace tepui {
namespace {

using node_id = uint32_t;
constexpr node_id always_uniform = 0;
constexpr node_id always_divergent = 1;

bool is_uniform_input(const ir_variable &input)
{
   switch (input.qualifiers.builtin) {
   case builtin_variable::base_vertex:
   case builtin_variable::base_instance:
   case builtin_variable::draw_index:
   case builtin_variable::device_index:
   case builtin_variable::view_index:
   case builtin_variable::num_workgroups:
   case builtin_variable::workgroup_size:
   case builtin_variable::workgroup_id:
   case builtin_variable::subgroup_size:
   case builtin_variable::num_subgroups:
   case builtin_variable::subgroup_id: return true;
   default: return false;
   }
}

/// The node of an operation whose operands do not decide.
std::optional<node_id> fixed_node(const ir_expression &operation)
{
   switch (operation.op) {
   case opcode::subgroup_all:
   case opcode::subgroup_any:
   case opcode::subgroup_all_equal:
   case opcode::subgroup_broadcast:
   case opcode::subgroup_broadcast_first:
   case opcode::subgroup_ballot: return always_uniform;
   case opcode::subgroup_reduce:
      return operation.payload.reduction.cluster_size ? always_divergent : always_uniform;
   case opcode::image_load:
      if (operation.operand(0)->type->shape.dimension == image_dimension::subpass)
         return always_divergent;
      return std::nullopt;
   case opcode::load:
   case opcode::ballot_bit_extract:
   case opcode::ballot_bit_count:
   case opcode::ballot_find_lsb:
   case opcode::ballot_find_msb: return std::nullopt;
   default:
      return operation.has(property::statement) ? std::optional(always_divergent) : std::nullopt;
   }
}

} // namespace

class uniformity::graph {
public:
   explicit graph(const ir_shader &shader)
   {
      values.add_slots(uint32_t(shader.variables.size()));
      walk(shader.entry->body);
      propagate();
   }

   bool is_uniform(const ir_expression &value) const
   {
      if (value.op == opcode::variable) {
         const auto read = reads.find(&value);
         return read == reads.end() || !is_divergent[read->second];
      }
      if (const std::optional<node_id> fixed = fixed_node(value))
         return fixed == always_uniform;
      for (const ir_expression *operand : value.operands()) {
         if (!is_uniform(*operand))
            return false;
      }
      return true;
   }

   /// What `part` is: 0 for the end, 1 for the continuing part, or 2 more than a variable's id.
   bool is_uniform(const ir_statement &statement, uint32_t part) const
   {
      const auto found = parts.find(std::pair(&statement, part));
      return found == parts.end() || !is_divergent[found->second];
   }

private:
   using flow = flow_values<node_id>;

   /// A place where invocations meet again.
   struct construct {
      const ir_statement *statement;
      bool is_continuing;
      /// Divergent if they can arrive by different ways, or at different times.
      node_id gate;
      flow::join join;
   };

   struct dependence {
      node_id user;
      uint32_t next;
   };

   node_id add_node()
   {
      first_dependence.push_back(0);
      return node_id(first_dependence.size() - 1);
   }

   void depend(node_id user, node_id source)
   {
      if (source == always_uniform)
         return;
      dependences.push_back({user, first_dependence[source]});
      first_dependence[source] = uint32_t(dependences.size() - 1);
   }

   void depend(node_id user, const ir_expression &value)
   {
      if (value.op == opcode::variable) {
         const ir_variable &variable = *value.variable();
         const bool varies = variable.mode == variable_mode::input && !is_uniform_input(variable);
         depend(user, reads[&value] = varies ? always_divergent : values.get(variable.id));
         return;
      }
      if (const std::optional<node_id> fixed = fixed_node(value))
         depend(std::exchange(user, add_node()), *fixed);
      for (const ir_expression *operand : value.operands())
         depend(user, *operand);
   }

   node_id node_of(const ir_expression &value)
   {
      const node_id node = add_node();
      depend(node, value);
      return node;
   }

   void open(const ir_statement &statement, node_id gate, bool is_continuing = false)
   {
      if (!statement.as<ir_if>())
         parts[{&statement, is_continuing}] = gate;
      constructs.push_back({&statement, is_continuing, gate, values.open()});
   }

   void merge(const flow::join &join, node_id gate)
   {
      values.merge(join, [&](std::span<const node_id> incoming) {
         const node_id merged = add_node();
         depend(merged, gate);
         for (const node_id source : incoming)
            depend(merged, source);
         return merged;
      });
   }

   void fall_through()
   {
      if (is_reachable)
         values.add_edge(constructs.back().join);
   }

   void close()
   {
      const construct &closed = constructs.back();
      // With one arm gone, all who come out of an `if` took the other.
      const bool has_one_way = closed.statement->as<ir_if>() && closed.join.edges.size() == 1;
      merge(closed.join, has_one_way ? always_uniform : closed.gate);
      is_reachable = !closed.join.edges.empty();
      constructs.pop_back();
   }

   void jump(const ir_statement *statement, bool is_continuing)
   {
      size_t target = constructs.size() - 1;
      while (constructs[target].statement != statement ||
             constructs[target].is_continuing != is_continuing)
         target--;
      for (size_t crossed = target + 1; crossed < constructs.size(); crossed++)
         depend(constructs[target].gate, constructs[crossed].gate);
      values.add_edge(constructs[target].join);
      is_reachable = false;
   }

   void walk_assignment(const ir_assign &assign)
   {
      const node_id node = node_of(*assign.value);
      // The target's own variable stands for the parts that are not written.
      if (assign.target->op != opcode::variable || assign.write_mask)
         depend(node, *assign.target);
      const ir_variable *variable = assign.target->root_variable();
      if (variable && variable->mode == variable_mode::temporary)
         values.define(variable->id, node);
      else if (variable)
         values.set(variable->id, node);
   }

   void walk_if(const ir_if &branch)
   {
      open(branch, node_of(*branch.condition));
      walk(branch.then_body);
      fall_through();
      values.rewind(constructs.back().join);
      is_reachable = true;
      walk(branch.else_body);
      fall_through();
      close();
   }

   void walk_switch(const ir_switch &choice)
   {
      const node_id gate = node_of(*choice.selector);
      open(choice, gate);
      // As if no case matched. Beside a default, this edge loses precision at worst.
      fall_through();
      for (const ir_case &label : choice.cases) {
         flow::edge previous;
         if (is_reachable)
            previous = values.changes_since(constructs.back().join);
         values.rewind(constructs.back().join);
         flow::join start = values.open();
         start.edges = {{}, std::move(previous)};
         merge(start, gate);
         is_reachable = true;
         walk(label.body);
      }
      fall_through();
      close();
   }

   void walk_loop(ir_loop &loop)
   {
      const node_id gate = add_node();
      open(loop, gate);
      std::vector<flow::change> carried;
      const node_id first_carried = node_id(first_dependence.size());
      const auto carry = [&](const ir_statement &statement) {
         const auto *assign = statement.as<ir_assign>();
         const ir_variable *variable = assign ? assign->target->root_variable() : nullptr;
         if (!variable || variable->is_immutable() || values.get(variable->id) >= first_carried)
            return;
         carried.push_back({variable->id, add_node()});
         parts[{&loop, variable->id + 2}] = carried.back().value;
         depend(carried.back().value, values.get(variable->id));
         values.set(variable->id, carried.back().value);
      };
      for_each_list(loop, [&](const ir_list &list) { walk_statements(list, carry); });

      open(loop, add_node(), true);
      walk(loop.body);
      fall_through();
      close();
      walk(loop.continuing);
      if (is_reachable && loop.exit_condition) {
         depend(gate, *loop.exit_condition);
         fall_through();
      }
      for (const auto &[slot, head] : carried)
         depend(head, values.get(slot));
      close();
   }

   void walk(const ir_list &list)
   {
      for (ir_statement &statement : list) {
         if (!is_reachable)
            return;
         if (const auto *assign = statement.as<ir_assign>()) {
            walk_assignment(*assign);
         } else if (const auto *effect = statement.as<ir_effect>()) {
            const node_id node = node_of(*effect->operation);
            if (effect->result)
               values.define(effect->result->id, node);
         } else if (const auto *block = statement.as<ir_block>()) {
            open(*block, add_node());
            walk(block->body);
            fall_through();
            close();
         } else if (const auto *branch = statement.as<ir_if>()) {
            walk_if(*branch);
         } else if (const auto *choice = statement.as<ir_switch>()) {
            walk_switch(*choice);
         } else if (auto *loop = statement.as<ir_loop>()) {
            walk_loop(*loop);
         } else if (const auto *exit = statement.as<ir_break>()) {
            jump(exit->target, false);
         } else if (const auto *next = statement.as<ir_continue>()) {
            jump(next->target, true);
         }
      }
   }

   void propagate()
   {
      is_divergent.resize(first_dependence.size());
      is_divergent[always_divergent] = true;
      for (std::vector<node_id> pending = {always_divergent}; !pending.empty();) {
         const node_id source = pending.back();
         pending.pop_back();
         for (uint32_t at = first_dependence[source]; at; at = dependences[at].next) {
            const node_id user = dependences[at].user;
            if (!is_divergent[user])
               pending.push_back(user);
            is_divergent[user] = true;
         }
      }
   }

   flow values;
   std::vector<construct> constructs;
   bool is_reachable = true;

   /// For each node, a linked list in `dependences` that ends at index 0.
   std::vector<uint32_t> first_dependence = {0, 0};
   std::vector<dependence> dependences = {{}};
   hash_map<const ir_expression *, node_id> reads;
   std::map<std::pair<const ir_statement *, uint32_t>, node_id> parts;
   std::vector<bool> is_divergent;
};

uniformity::uniformity(const ir_shader &shader) : dependences(std::make_unique<graph>(shader)) {}

uniformity::~uniformity() = default;

bool uniformity::is_uniform(const ir_expression &value) const
{
   return dependences->is_uniform(value);
}

bool uniformity::is_uniform_in(const ir_loop &loop, const ir_variable &variable) const
{
   return dependences->is_uniform(loop, variable.id + 2);
}

bool uniformity::arrive_together(const ir_statement &statement, bool is_continuing) const
{
   return dependences->is_uniform(statement, is_continuing);
}

} // namespace tepui
