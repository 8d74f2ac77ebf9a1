// Inlining.
//
//    function float f(in float x) {          x = a
//       if less(x, 0.0) {                    block @0 {
//          return 0.0                           if less(x, 0.0) {
//       }                                          result = 0.0
//       return sqrt(x)               =>            break @0
//    }                                          }
//    ...                                        result = sqrt(x)
//    float %0 = call f(a)                    }
//                                            float %0 = result
//
// Finishing callees first would copy the bottom of a call chain once for each function above it,
// which is quadratic. So this works from the top: it copies a body as it was written and goes on
// into the copy. Every statement that it makes is a statement of the result.

#include "compiler/passes/inline_functions.h"

#include "compiler/analysis/call_graph.h"
#include "compiler/ir/remap.h"
#include "compiler/passes/rewrite.h"
#include "util/diagnostics.h"
#include "util/limits.h"

namespace tepui {
namespace {

using policy = inlining_options::policy;

/// In nodes: a body that is no larger than a call, and what the copies of a larger one may add.
constexpr uint32_t trivial_size = 24;
constexpr uint32_t profitable_growth = 100;
/// Passes look through a loop once for each loop around it, so depth is a cost too.
constexpr uint32_t profitable_depth = 32;

struct function_summary {
   code_size size;
   /// With the chosen callees inlined.
   uint64_t expanded_nodes = 0;
   bool returns_early = false;
   bool may_terminate = false;
   bool is_chosen = false;
   bool is_still_called = false;
};

/// The path of an opaque argument can make a tree too deep.
void limit_depth(ir_builder &builder, ir_list &list)
{
   for (ir_statement &statement : list) {
      for_each_list(statement, [&](ir_list &inner) { limit_depth(builder, inner); });
      move_to_trees(builder, list, statement);
      for_each_tree(statement, [&](ir_expression *&tree) { cut_deep_tree(builder, *tree); });
   }
}

class inliner {
public:
   inliner(ir_shader &shader, const inlining_options &options, diagnostics &log)
      : shader(shader), options(options), log(log), graph(shader),
        remapper(shader, ir_remapper::renew::function_variables), builder(shader),
        summaries(shader.functions.size())
   {
   }

   bool run()
   {
      const std::span<ir_function *const> order = graph.reachable();
      for (const ir_function *function : order.first(order.size() - 1))
         summarize(*function);

      // Callers first, so that a body is still as it was written whenever it is copied.
      summaries[shader.entry->id].is_still_called = true;
      for (size_t i = order.size(); i-- > 0;) {
         if (summaries[order[i]->id].is_still_called && !graph.calls_in(*order[i]).empty())
            visit(order[i]->body, 1, false);
      }

      std::erase_if(shader.functions, [&](const ir_function *function) {
         return !summaries[function->id].is_still_called;
      });
      for (uint32_t id = 0; id < shader.functions.size(); id++)
         shader.functions[id]->id = id;
      return progress;
   }

private:
   void summarize(const ir_function &function)
   {
      function_summary &summary = summaries[function.id];
      summary.size = measure(function.body);
      summary.expanded_nodes = summary.size.nodes;
      budget += summary.size.nodes;
      walk_statements(function.body, [&](ir_statement &statement) {
         if (statement.as<ir_return>())
            summary.returns_early |= &statement != function.body.last();
         else if (statement.as<ir_effect>())
            summary.may_terminate |= statement.is_jump();
      });
      for (const call_graph::call &call : graph.calls_in(function)) {
         const function_summary &callee = summaries[call.callee->id];
         summary.may_terminate |= callee.may_terminate;
         if (callee.is_chosen && options.callees == policy::profitable)
            summary.expanded_nodes += callee.expanded_nodes;
      }
      summary.is_chosen = function.is_defined && chooses(function, summary.expanded_nodes);
   }

   bool chooses(const ir_function &function, uint64_t nodes) const
   {
      if (options.callees == policy::profitable) {
         return nodes <= trivial_size ||
                nodes * (graph.call_count(function) - 1) <= profitable_growth;
      }
      return options.callees == policy::everything || options.chosen[function.id];
   }

   void visit(ir_list &list, uint32_t depth, bool is_in_continuing)
   {
      for (ir_statement *statement = list.first(); statement;) {
         if (const ir_expression *call = as_call(*statement)) {
            if (accepts(*call->callee(), statement->location, depth, is_in_continuing)) {
               ir_list body = expand(*statement->as<ir_effect>());
               statement = replace_statement(list, *statement, body);
               progress = true;
               continue;
            }
            summaries[call->callee()->id].is_still_called = true;
         }
         const ir_loop *loop = statement->as<ir_loop>();
         for_each_list(*statement, [&](ir_list &inner) {
            visit(inner, depth + 1, is_in_continuing || (loop && &inner == &loop->continuing));
         });
         statement = statement->next;
      }
   }

   bool accepts(const ir_function &callee, source_location at, uint32_t depth,
                bool is_in_continuing)
   {
      const function_summary &summary = summaries[callee.id];
      if (!summary.is_chosen)
         return false;

      const uint64_t cost = summary.size.nodes + 1;
      const bool is_too_large = cost > budget;
      const uint32_t added_depth = summary.size.depth - 1 + summary.returns_early;
      const bool is_too_deep = depth + added_depth >= nesting_depth;
      if (options.callees == policy::profitable) {
         if (is_too_large || (added_depth > 0 && depth + added_depth > profitable_depth))
            return false;
         // SPIR-V cannot end an invocation in a continuing part, but it can call what does.
         if (is_in_continuing && summary.may_terminate)
            return false;
      } else if (is_too_large) {
         log.fatal(at, "inlining '{}' grows the shader by more than the limit of {} operations",
                   callee.name, limits::inlined_nodes);
      } else if (is_too_deep) {
         log.fatal(at, "inlining '{}' nests statements deeper than the limit of {}", callee.name,
                   nesting_depth);
      }
      budget -= cost;
      return true;
   }

   ir_list expand(const ir_effect &effect)
   {
      const ir_function &callee = *effect.operation->callee();
      ir_list result;
      builder.move_to_end(result);
      builder.location = effect.location;
      const bool has_longer_paths = pass_arguments(*effect.operation);

      ir_expression *returned = nullptr;
      if (summaries[callee.id].returns_early) {
         ir_block *block = builder.emit_block();
         remapper.copy_statements(callee.body, {&block->body});
         ir_variable *holder = nullptr;
         if (effect.result) {
            holder = shader.create_variable(variable_mode::local, callee.return_type, "result");
            holder->qualifiers.precision = callee.return_precision;
            returned = builder.variable(holder);
         }
         replace_returns(block->body, *block, holder);
      } else {
         remapper.copy_statements(callee.body, {&result});
         if (!callee.body.is_empty() && callee.body.last()->as<ir_return>()) {
            returned = result.last()->as<ir_return>()->value;
            result.remove(result.last());
         }
      }

      builder.move_to_end(result);
      builder.location = effect.location;
      if (effect.result)
         builder.assign(effect.result, returned ? returned : builder.undefined(callee.return_type));
      if (has_longer_paths)
         limit_depth(builder, result);
      return result;
   }

   /// Returns whether a parameter now stands for more than a variable.
   bool pass_arguments(const ir_expression &call)
   {
      remapper.reset();
      bool has_longer_paths = false;
      for (unsigned i = 0; i < call.operand_count; i++) {
         const ir_variable *parameter = call.callee()->parameters[i];
         ir_expression *argument = call.operand(i);
         if (parameter->type->contains_opaque) {
            builder.reuse_path(argument);
            remapper.substitute(parameter, argument);
            has_longer_paths |= argument->op != opcode::variable;
         } else if (parameter->mode == variable_mode::parameter_in) {
            builder.assign(remapper.variable(parameter), argument);
         } else {
            // Nothing else can see this local during the call, so the callee may work in it.
            remapper.bind(parameter, argument->variable());
         }
      }
      return has_longer_paths;
   }

   void replace_returns(ir_list &list, ir_block &block, ir_variable *holder)
   {
      for (ir_statement &statement : list) {
         for_each_list(statement, [&](ir_list &inner) { replace_returns(inner, block, holder); });
         const auto *exit = statement.as<ir_return>();
         if (!exit)
            continue;
         builder.move_before(list, statement);
         if (holder && exit->value)
            builder.assign(holder, exit->value);
         if (&statement != block.body.last())
            builder.emit_break(&block);
         list.remove(&statement);
      }
   }

   ir_shader &shader;
   const inlining_options &options;
   diagnostics &log;
   const call_graph graph;
   ir_remapper remapper;
   ir_builder builder;
   std::vector<function_summary> summaries;
   /// The nodes that may still be copied.
   uint64_t budget = limits::inlined_nodes;
   bool progress = false;
};

} // namespace

bool inline_functions(ir_shader &shader, const inlining_options &options, diagnostics &log)
{
   return shader.functions.size() > 1 && inliner(shader, options, log).run();
}

} // namespace tepui
