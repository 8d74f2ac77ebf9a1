// Common subexpressions, by value numbering down the tree of statements.
//
//    x = add(multiply(u.a, b), 1.0)            float %0 = multiply(u.a, b)
//    if c {                              =>    x = add(%0, 1.0)
//       y = multiply(b, u.a)                   if c {
//    }                                            y = %0
//                                              }
//
// Trees that are written alike are not always equal, since a variable or memory may have changed
// between them. So a read is numbered together with the time of the last write that it could see,
// and nothing ever has to be searched for and taken out of the table. A value gets its temporary
// only when it is met for the second time.

#include "compiler/passes/share_subexpressions.h"

#include "compiler/analysis/dependent_functions.h"
#include "compiler/passes/rewrite.h"
#include "compiler/passes/value_numbers.h"

#include <algorithm>

namespace tepui {
namespace {

bool is_in_shared_memory(const ir_expression &path)
{
   const ir_variable *variable = path.root_variable();
   return variable ? variable->mode == variable_mode::shared : path.root()->op == opcode::shared_at;
}

/// Whether running it again, under the same or a narrower condition, gives the same result while
/// memory stays as it is. A subgroup operation does not: it sees which invocations are active.
bool is_repeatable(const ir_expression &operation)
{
   switch (operation.op) {
   case opcode::load:
   case opcode::image_load:
      return !(access_of_load(operation) & (access_volatile | access_coherent));
   case opcode::load_input:
   case opcode::sample:
   case opcode::query_lod:
   case opcode::derivative_x:
   case opcode::derivative_y:
   case opcode::fwidth:
   case opcode::interpolate_at_centroid:
   case opcode::interpolate_at_sample:
   case opcode::interpolate_at_offset: return true;
   default: return false;
   }
}

/// Whether an operand is better left within its parent: it is a place, a step of a path that can be
/// read in one go, or the repeated scalar of a product, which SPIR-V has an instruction for.
bool is_fused(const ir_expression &parent, unsigned index)
{
   const ir_expression &operand = *parent.operand(index);
   if (parent.op == opcode::member || parent.op == opcode::index)
      return index == 0 && operand.has(property::path_step) && operand.is_path();
   if (parent.op == opcode::multiply) {
      return operand.op == opcode::swizzle && operand.type->is_vector() &&
             std::count(operand.swizzle().components,
                        operand.swizzle().components + operand.type->rows,
                        operand.swizzle().components[0]) == operand.type->rows;
   }
   return names_place(parent, index);
}

/// `demote` changes gl_HelperInvocation. In ray tracing, reporting a hit changes gl_RayTmaxEXT, and
/// tracing a ray may move the invocation to another subgroup.
bool changes_with_effects(const ir_variable &variable, shader_stage stage)
{
   return variable.qualifiers.builtin == builtin_variable::helper_invocation ||
          (stage >= shader_stage::ray_generation &&
           variable.qualifiers.builtin != builtin_variable::none);
}

/// Whether it is an integer or boolean that specialization makes constant. Where SPIR-V wants a
/// constant, as for a texel offset, it takes such a tree but no temporary.
bool is_specialized(const ir_expression &node)
{
   if (node.op == opcode::variable)
      return node.variable()->mode == variable_mode::specialization_constant;
   return !node.type->is_float() && !node.has(property::statement) &&
          std::ranges::all_of(node.operands(), [](auto *inner) { return is_specialized(*inner); });
}

class subexpression_sharer {
public:
   explicit subexpression_sharer(ir_shader &shader)
      : builder(shader), variables(shader.variables.size())
   {
      sites.reserve(256);
      operands.reserve(32);
   }

   bool run()
   {
      for (ir_function *function : builder.shader.functions)
         visit(function->body, nullptr);
      return progress;
   }

private:
   /// Where a value is first computed.
   struct site {
      ir_expression **slot;
      ir_cursor statement;
      /// The numbers from this one up to the value's own were made within its tree.
      uint32_t first_within;
      /// The temporary that has it, if any does yet.
      ir_variable *holder = nullptr;
   };

   struct variable_state {
      /// Of a temporary.
      uint32_t number = value_numbers::none;
      uint32_t written_at = 0;
      /// The earlier temporary that has taken the place of this one.
      ir_variable *replacement = nullptr;
   };

   /// Whether reading a temporary is cheaper than this node.
   bool is_worth_sharing(const ir_expression &node) const
   {
      if (node.type->contains_opaque || (node.type->is_aggregate() && node.is_path()))
         return false;
      switch (node.op) {
      case opcode::constant:
      case opcode::undefined: return false;
      case opcode::variable:
         return !node.variable()->belongs_to_function() && !is_specialized(node);
      case opcode::swizzle:
      case opcode::construct: return !builder.shader.is_lowered && !is_specialized(node);
      default: return builder.shader.is_lowered || !is_specialized(node);
      }
   }

   uint32_t last_write_seen_by(const ir_expression &node) const
   {
      if (node.op == opcode::load || node.op == opcode::image_load)
         return is_in_shared_memory(*node.operand(0)) ? shared_written_at : memory_written_at;
      if (node.op != opcode::variable || node.variable()->is_memory())
         return 0;
      if (node.variable()->is_immutable())
         return changes_with_effects(*node.variable(), builder.shader.stage) ? memory_written_at
                                                                             : 0;
      const uint32_t written_at = variables[node.variable()->id].written_at;
      return node.variable()->belongs_to_function() ? written_at : std::max(written_at, called_at);
   }

   ir_variable *holder_of(uint32_t number)
   {
      site &first = sites[number];
      const ir_expression &value = **first.slot;
      if (!first.holder && value.op == opcode::variable &&
          value.variable()->mode == variable_mode::temporary)
         first.holder = value.variable();
      if (first.holder)
         return first.holder;

      builder.cursor = first.statement;
      builder.location = first.statement.before ? first.statement.before->location : location;
      first.holder = builder.shader.create_variable(variable_mode::temporary, value.type);
      ir_assign *definition = builder.assign(first.holder, *first.slot);
      *first.slot = builder.variable(first.holder);
      for (uint32_t within = first.first_within; within < number; within++) {
         if (sites[within].statement.before == first.statement.before &&
             sites[within].slot != first.slot)
            sites[within].statement.before = definition;
      }
      return first.holder;
   }

   /// Replaces a tree that repeats a known value, or else the largest parts of it that gain by it.
   void share(ir_expression *&node, uint32_t number, bool is_node_fused)
   {
      if (!is_node_fused && is_worth_sharing(*node)) {
         node = builder.variable(holder_of(number));
         progress = true;
         return;
      }
      for (unsigned i = 0; i < node->operand_count; i++)
         share(node->operands()[i], numbers.operand_of(number, i), is_fused(*node, i));
   }

   bool is_repeat(ir_expression *const &node, uint32_t number) const
   {
      return sites[number].slot != &node;
   }

   /// A repeat is left for the caller to replace, since its parent may be one too.
   uint32_t number_tree(ir_expression *&node, bool is_node_fused)
   {
      if (node->op == opcode::variable &&
          variables[node->variable()->id].number != value_numbers::none) {
         const variable_state &state = variables[node->variable()->id];
         if (state.replacement)
            node->payload.variable = state.replacement;
         return state.number;
      }

      const uint32_t first_within = numbers.count();
      const size_t first_operand = operands.size();
      for (unsigned i = 0; i < node->operand_count; i++) {
         const uint32_t operand = number_tree(node->operands()[i], is_fused(*node, i));
         operands.push_back(operand);
      }

      // A fused node can never be moved into a temporary, so it is kept apart from those that can.
      const bool is_unique = node->has(property::statement) && !is_repeatable(*node);
      const uint32_t state = (is_unique ? ++now : last_write_seen_by(*node)) << 1 | is_node_fused;
      const uint32_t number =
         numbers.find_or_add(*node, std::span(operands).subspan(first_operand), state);
      if (number == sites.size()) {
         sites.push_back({&node, current, first_within});
         for (unsigned i = 0; i < node->operand_count; i++) {
            ir_expression *&operand = node->operands()[i];
            if (is_repeat(operand, operands[first_operand + i]))
               share(operand, operands[first_operand + i], is_fused(*node, i));
         }
      }
      operands.resize(first_operand);
      return number;
   }

   void visit_tree(ir_expression *&tree)
   {
      if (const uint32_t number = number_tree(tree, false); is_repeat(tree, number))
         share(tree, number, false);
   }

   void visit_definition(ir_statement &statement, ir_variable &temporary, ir_expression *&value)
   {
      const uint32_t number = number_tree(value, false);
      variable_state &state = variables[temporary.id];
      state.number = number;
      if (!is_repeat(value, number)) {
         sites[number].holder = &temporary;
      } else if (sites[number].holder || is_worth_sharing(*value)) {
         state.replacement = holder_of(number);
         current.list->remove(&statement);
         progress = true;
      } else {
         share(value, number, false);
      }
   }

   /// Until memory may change again, a load from the target gives the stored value.
   void visit_store(ir_assign &store)
   {
      const uint32_t first_within = numbers.count();
      visit_tree(store.value);
      note_writes(store);
      ir_expression *load = builder.node(opcode::load, store.target->type, {store.target});
      const uint32_t number = number_tree(load, false);
      sites[number] = {&store.value, current, first_within};
   }

   void visit_assign(ir_assign &assign)
   {
      if (ir_variable *temporary = defined_temporary(assign)) {
         visit_definition(assign, *temporary, assign.value);
      } else if (assign.write_mask == 0 && assign.target->is_in_memory()) {
         visit_store(assign);
      } else {
         visit_tree(assign.value);
         for_each_path_value(*assign.target, [&](ir_expression *&index) { visit_tree(index); });
         note_writes(assign);
      }
   }

   void note_writes(const ir_statement &statement)
   {
      if (const auto *assign = statement.as<ir_assign>()) {
         if (!assign->target->is_in_memory())
            variables[assign->target->root_variable()->id].written_at = ++now;
         else
            (is_in_shared_memory(*assign->target) ? shared_written_at : memory_written_at) = ++now;
         return;
      }
      const auto *effect = statement.as<ir_effect>();
      if (!effect || !effect->operation->has(property::side_effect))
         return;
      shared_written_at = memory_written_at = ++now;
      if (const ir_expression *call = as_call(statement)) {
         called_at = now;
         for_each_written_argument(
            *call, [&](const ir_variable &local) { variables[local.id].written_at = now; });
      }
   }

   void visit_loop(ir_loop &loop)
   {
      for_each_list(loop, [&](const ir_list &list) {
         walk_statements(list, [&](const ir_statement &inner) { note_writes(inner); });
      });
      visit(loop.body, nullptr);
      visit(loop.continuing, &loop);
   }

   void visit(ir_list &list, ir_loop *exit_condition_of)
   {
      const uint32_t first = numbers.count();
      for (ir_statement &statement : list) {
         current = {&list, &statement};
         if (auto *assign = statement.as<ir_assign>()) {
            visit_assign(*assign);
         } else if (auto *effect = statement.as<ir_effect>()) {
            if (effect->result)
               visit_definition(statement, *effect->result, effect->operation);
            else
               visit_unused(*effect);
            note_writes(*effect);
         } else if (auto *loop = statement.as<ir_loop>()) {
            visit_loop(*loop);
         } else {
            for_each_tree(statement, [&](ir_expression *&tree) { visit_tree(tree); });
            for_each_list(statement, [&](ir_list &inner) { visit(inner, nullptr); });
         }
      }

      if (exit_condition_of && exit_condition_of->exit_condition) {
         current = {&list, nullptr};
         location = exit_condition_of->location;
         visit_tree(exit_condition_of->exit_condition);
      }
      numbers.truncate(first);
      sites.resize(first);
   }

   /// An effect with no result has no value to offer, but its operands may.
   void visit_unused(ir_effect &effect)
   {
      ir_expression &operation = *effect.operation;
      for (unsigned i = 0; i < operation.operand_count; i++) {
         if (names_place(operation, i))
            for_each_path_value(*operation.operand(i),
                                [&](ir_expression *&index) { visit_tree(index); });
         else
            visit_tree(operation.operands()[i]);
      }
   }

   ir_builder builder;
   value_numbers numbers;
   /// By value number.
   std::vector<site> sites;
   std::vector<variable_state> variables;
   /// A stack of the numbers of operands.
   std::vector<uint32_t> operands;
   ir_cursor current;
   /// Of the loop whose exit condition is being visited.
   source_location location;
   uint32_t now = 0;
   uint32_t called_at = 0;
   uint32_t shared_written_at = 0;
   uint32_t memory_written_at = 0;
   bool progress = false;
};

} // namespace

bool share_subexpressions(ir_shader &shader)
{
   return subexpression_sharer(shader).run();
}

} // namespace tepui
