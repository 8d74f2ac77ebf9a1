// Grafting.
//
//    float %0 = multiply(f, 2.0)
//    out = multiply(%0, 4.0)             =>   out = multiply(f, 8.0)
//
// Copy propagation wants every value named, and the algebraic rules want trees. Letting a rule look
// through any temporary would compute `f` twice when %0 has another reader, so only a temporary
// with one reader is put back into its tree.
//
// A value moves only over assignments: past a branch or an effect it would change what a loop
// repeats, or how long its operands hold registers.

#include "compiler/passes/graft_temporaries.h"

#include "compiler/passes/rewrite.h"
#include "compiler/passes/simplify.h"

#include <algorithm>

namespace tepui {
namespace {

class temporary_grafter {
public:
   explicit temporary_grafter(ir_shader &shader)
      : builder(shader), temporaries(shader.variables.size())
   {
   }

   bool run()
   {
      for (ir_function *function : builder.shader.functions) {
         walk_expressions(function->body, [&](const ir_expression *node) {
            if (node->op == opcode::variable)
               temporaries[node->variable()->id].mentions++;
         });
         visit(function->body, nullptr);
      }
      return progress;
   }

private:
   struct tree_summary {
      uint16_t depth = 1;
      bool reads_mutable = false;
      bool is_changed = false;
   };

   struct temporary_state {
      /// Null unless it may be grafted.
      ir_assign *definition = nullptr;
      uint32_t mentions = 0;
      uint32_t defined_at = 0;
      tree_summary value;
   };

   tree_summary graft(ir_expression *&node, unsigned depth)
   {
      const temporary_state &state = temporaries[node->variable()->id];
      const bool can_move = state.definition && state.defined_at > last_barrier &&
                            (!state.value.reads_mutable || state.defined_at > last_store) &&
                            depth + state.value.depth <= rewriting_depth;
      if (!can_move)
         return {.reads_mutable = !node->variable()->is_immutable()};

      node = state.definition->value;
      last_grafted = state.definition->location;
      builder.cursor.list->remove(state.definition);
      progress = true;
      return {state.value.depth, state.value.reads_mutable, true};
   }

   tree_summary rewrite(ir_expression *&node, unsigned depth)
   {
      if (node->op == opcode::variable)
         return graft(node, depth);

      tree_summary result;
      const auto rewrite_operand = [&](ir_expression *&operand) {
         const tree_summary found = rewrite(operand, depth + 1);
         result.depth = std::max<uint16_t>(result.depth, found.depth + 1);
         result.reads_mutable |= found.reads_mutable;
         result.is_changed |= found.is_changed;
      };
      for (unsigned i = 0; i < node->operand_count; i++) {
         if (names_place(*node, i)) {
            for_each_path_value(*node->operand(i), rewrite_operand);
            keep_path_in_bounds(builder, *node->operand(i));
         } else {
            rewrite_operand(node->operands()[i]);
         }
      }
      if (result.is_changed) {
         keep_in_bounds(builder, *node);
         node = simplify(builder, node);
      }
      return result;
   }

   void visit_assign(ir_assign &assign)
   {
      const opcode top = assign.value->op;
      const tree_summary value = rewrite(assign.value, 0);
      // A statement that only passed a value on now does the work, and takes the work's line.
      if (value.is_changed && last_grafted.is_known() &&
          (top == opcode::variable || top == opcode::swizzle || top == opcode::construct))
         assign.location = last_grafted;
      const ir_variable *temporary = defined_temporary(assign);
      if (!temporary) {
         for_each_path_value(*assign.target, [&](ir_expression *&index) { rewrite(index, 1); });
         keep_path_in_bounds(builder, *assign.target);
         last_store = now;
         return;
      }
      // A lowered buffer read must stand alone, and no rule would gain from it.
      temporary_state &state = temporaries[temporary->id];
      if (state.mentions == 2 && assign.value->op != opcode::buffer_at)
         state = {&assign, state.mentions, now, value};
   }

   void visit(ir_list &list, ir_loop *exit_condition_of)
   {
      for (ir_statement &statement : list) {
         now++;
         builder.move_before(list, statement);
         if (auto *assign = statement.as<ir_assign>()) {
            visit_assign(*assign);
            continue;
         }

         auto *loop = statement.as<ir_loop>();
         // No other argument may come to mention a local that a call writes.
         if (as_call(statement))
            last_store = now;
         if (!loop)
            for_each_tree(statement, [&](ir_expression *&tree) { rewrite(tree, 0); });
         last_barrier = now;
         for_each_list(statement, [&](ir_list &inner) {
            visit(inner, loop && &inner == &loop->continuing ? loop : nullptr);
         });
      }

      if (exit_condition_of && exit_condition_of->exit_condition) {
         builder.move_to_end(list);
         rewrite(exit_condition_of->exit_condition, 0);
      }
      last_barrier = now;
   }

   ir_builder builder;
   std::vector<temporary_state> temporaries;
   /// Counts statements.
   uint32_t now = 0;
   uint32_t last_store = 0;
   uint32_t last_barrier = 0;
   source_location last_grafted;
   bool progress = false;
};

} // namespace

bool graft_temporaries(ir_shader &shader)
{
   return temporary_grafter(shader).run();
}

} // namespace tepui
