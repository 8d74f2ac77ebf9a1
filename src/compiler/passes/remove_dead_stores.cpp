// Dead stores, by component.
//
//    v = a                             if c {
//    if c {                               v.xy = b
//       v.xy = b                 =>    } else {
//    } else {                             v.xy = d
//       v.xy = d                       }
//    }                                 v.zw = e
//    v.zw = e
//
// Liveness by data flow needs a set of all variables at every branch, which is quadratic. This
// walks backwards once instead, and keeps one note for each variable: which components are certain
// to be overwritten, and by which list. A read clears its components. A note lapses when the walk
// meets a jump out of that list, and gives way to the one that it covered when the walk leaves it.

#include "compiler/passes/remove_dead_stores.h"

#include "compiler/analysis/statement_table.h"
#include "compiler/passes/rewrite.h"

#include <algorithm>
#include <bit>

namespace tepui {
namespace {

/// A bit for each flattened component; a larger variable has all bits or none.
using component_set = uint64_t;
constexpr component_set everything = ~component_set{0};

bool has_component_bits(const ir_variable &variable)
{
   return variable.type->components - 1 < 64;
}

/// `mask` picks from a vector, unless it is 0.
component_set components_of(const variable_part &part, unsigned mask)
{
   if (!has_component_bits(*part.variable) || part.type->components == 0)
      return everything;
   const bool is_masked = mask != 0 && part.is_exact;
   return (is_masked ? mask : everything >> (64 - part.type->components)) << part.offset;
}

class dead_store_remover {
public:
   explicit dead_store_remover(ir_shader &shader)
      : builder(shader), variables(shader.variables.size())
   {
   }

   bool run()
   {
      for (ir_function *function : builder.shader.functions)
         visit(function->body, nullptr);
      return progress;
   }

private:
   struct note {
      component_set overwritten = 0;
      /// What was read since this note covered another.
      component_set read_within = 0;
      /// The list that does the overwriting, and when that was noted.
      uint32_t depth = 0;
      uint32_t noted_at = 0;
   };

   struct variable_state {
      component_set read_later = 0;
      note newest;
      /// Only while the arms of an `if` are compared.
      component_set in_else = 0;
   };

   struct covered_note {
      const ir_variable *variable;
      note outer;
   };

   struct open_list {
      const ir_statement *owner;
      /// Notes that are older have lapsed.
      uint32_t valid_from;
   };

   struct certain_store {
      const ir_variable *variable;
      component_set components;
   };

   static bool is_followed(const ir_variable *variable)
   {
      return variable && !variable->is_immutable() && !variable->is_memory();
   }

   static bool is_private(const ir_variable &variable)
   {
      return variable.mode <= variable_mode::parameter_in;
   }

   component_set certainly_overwritten(const ir_variable &variable) const
   {
      const note &newest = variables[variable.id].newest;
      const bool holds =
         newest.noted_at >= std::max(lists[newest.depth].valid_from, loop_entered_at) &&
         (is_private(variable) || newest.noted_at >= observed_at);
      return holds ? newest.overwritten : 0;
   }

   void note_overwritten(const ir_variable &variable, component_set components)
   {
      components |= certainly_overwritten(variable);
      note &newest = variables[variable.id].newest;
      const auto depth = uint32_t(lists.size() - 1);
      if (newest.depth != depth)
         covered.push_back({&variable, std::exchange(newest, {.depth = depth})});
      newest.overwritten = components;
      newest.noted_at = now;
   }

   void read(ir_expression &node)
   {
      const bool is_swizzle = node.op == opcode::swizzle;
      ir_expression &path = is_swizzle ? *node.operand(0) : node;
      const variable_part part = path.has(property::path_step) ? locate(path) : variable_part{};
      if (!part.variable) {
         for (ir_expression *operand : node.operands())
            read(*operand);
         return;
      }
      if (!part.is_exact)
         read_indices(path);
      if (!is_followed(part.variable))
         return;

      unsigned mask = 0;
      for (unsigned i = 0; is_swizzle && i < node.swizzle().count; i++)
         mask |= 1U << node.swizzle().components[i];
      const component_set components = components_of(part, mask);
      variable_state &state = variables[part.variable->id];
      state.read_later |= components;
      state.newest.read_within |= components;
      state.newest.overwritten &= ~components;
   }

   void read_indices(ir_expression &path)
   {
      for_each_path_value(path, [&](ir_expression *value) { read(*value); });
   }

   void read_trees(ir_statement &statement)
   {
      if (const auto *assign = statement.as<ir_assign>()) {
         read(*assign->value);
         read_indices(*assign->target);
         return;
      }
      for_each_tree(statement, [&](ir_expression *tree) { read(*tree); });

      // All of these may look at globals, outputs or `out` parameters.
      const auto *effect = statement.as<ir_effect>();
      const bool hands_over = effect && (effect->operation->op == opcode::call ||
                                         effect->operation->op == opcode::emit_vertex);
      if (hands_over || (statement.is_jump() && !jump_target(statement)))
         observed_at = ++now;
   }

   /// Only for a code generator: in SPIR-V, a part of a vector takes more words than the whole.
   void narrow(ir_assign &assign, unsigned written, unsigned live)
   {
      ir_swizzle kept{};
      for (unsigned mask = live; mask != 0; mask &= mask - 1) {
         const unsigned below = (1U << std::countr_zero(mask)) - 1;
         kept.components[kept.count++] = uint8_t(std::popcount(written & below));
      }
      assign.value = builder.swizzle(assign.value, kept);
      assign.write_mask = uint8_t(live);
      progress = true;
   }

   /// Returns whether the store is needed.
   bool visit_store(ir_assign &assign)
   {
      const variable_part target = locate(*assign.target);
      if (!is_followed(target.variable))
         return true;
      const ir_variable &variable = *target.variable;
      const component_set written = components_of(target, assign.write_mask);
      const component_set wanted =
         is_private(variable) ? variables[variable.id].read_later : everything;
      const component_set live = written & wanted & ~certainly_overwritten(variable);
      if (live == 0)
         return false;

      if (!target.is_exact || (!has_component_bits(variable) && target.type != variable.type))
         return true;
      if (live != written && builder.shader.is_lowered && target.type->is_vector() &&
          assign.value->operand_count == 0)
         narrow(assign, unsigned(written >> target.offset), unsigned(live >> target.offset));
      note_overwritten(variable, written);
      return true;
   }

   /// A break or continue passes over the rest of every list up to its target.
   void leave(const ir_statement &statement)
   {
      const ir_statement *target = jump_target(statement);
      if (!target)
         return;
      size_t depth = lists.size();
      while (lists[depth - 1].owner != target)
         depth--;
      now++;
      for (depth--; depth < lists.size(); depth++)
         lists[depth].valid_from = now;
   }

   /// What both arms overwrite, the statement as a whole does.
   void visit_if(ir_if &branch)
   {
      const size_t first = overwritten.size();
      visit(branch.else_body, &branch);
      const size_t middle = overwritten.size();
      visit(branch.then_body, &branch);

      const std::span<const certain_store> in_else(overwritten.data() + first, middle - first);
      for (const certain_store &store : in_else)
         variables[store.variable->id].in_else = store.components;
      for (const certain_store &store : std::span(overwritten).subspan(middle)) {
         if (const component_set both = store.components & variables[store.variable->id].in_else)
            note_overwritten(*store.variable, both);
      }
      for (const certain_store &store : in_else)
         variables[store.variable->id].in_else = 0;
      overwritten.resize(first);
   }

   /// On its next trip a loop may read anything that it reads at all, so no note from after it
   /// holds within it.
   void visit_loop(ir_loop &loop)
   {
      read_trees(loop);
      if (loop_entered_at == 0) {
         for_each_list(loop, [&](const ir_list &list) {
            walk_statements(list, [&](ir_statement &inner) { read_trees(inner); });
         });
      }
      const uint32_t outer = std::exchange(loop_entered_at, ++now);
      visit(loop.continuing, &loop);
      visit(loop.body, &loop);
      loop_entered_at = outer;
   }

   void visit_within(ir_statement &statement)
   {
      if (auto *branch = statement.as<ir_if>()) {
         visit_if(*branch);
         return;
      }

      const size_t first = overwritten.size();
      if (auto *loop = statement.as<ir_loop>()) {
         visit_loop(*loop);
      } else if (auto *choice = statement.as<ir_switch>()) {
         for (size_t i = choice->cases.size(); i-- > 0;)
            visit(choice->cases[i].body, choice);
      } else {
         for_each_list(statement, [&](ir_list &inner) { visit(inner, &statement); });
      }
      overwritten.resize(first);
   }

   /// Leaves in `overwritten` what the list is certain to overwrite before it reads it.
   void visit(ir_list &list, const ir_statement *owner)
   {
      const size_t first_covered = covered.size();
      lists.push_back({owner, ++now});
      for (ir_statement *statement = list.last(), *previous; statement; statement = previous) {
         previous = statement->previous;
         if (auto *assign = statement->as<ir_assign>(); assign && !visit_store(*assign)) {
            list.remove(statement);
            progress = true;
            continue;
         }
         if (!statement->as<ir_assign>()) {
            leave(*statement);
            visit_within(*statement);
         }
         read_trees(*statement);
      }

      for (; covered.size() > first_covered; covered.pop_back()) {
         const auto &[variable, outer] = covered.back();
         overwritten.push_back({variable, certainly_overwritten(*variable)});
         note &newest = variables[variable->id].newest;
         newest = {outer.overwritten & ~newest.read_within, outer.read_within | newest.read_within,
                   outer.depth, outer.noted_at};
      }
      lists.pop_back();
   }

   ir_builder builder;
   std::vector<variable_state> variables;
   std::vector<open_list> lists;
   std::vector<covered_note> covered;
   std::vector<certain_store> overwritten;
   uint32_t now = 0;
   /// When the walk last met something that can read what does not belong to the function.
   uint32_t observed_at = 0;
   /// Of the innermost loop; 0 outside all loops.
   uint32_t loop_entered_at = 0;
   bool progress = false;
};

} // namespace

bool remove_dead_stores(ir_shader &shader)
{
   return dead_store_remover(shader).run();
}

} // namespace tepui
