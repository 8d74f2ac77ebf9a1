#include "compiler/passes/lower/steps.h"
#include "util/diagnostics.h"

namespace tepui {
namespace {

/// Outputs are written at the end of the function, so every way out has to get there: the body goes
/// into a block, and a return breaks out of it.
void lower_returns(ir_builder &builder, ir_list &body)
{
   ir_block *block = nullptr;
   lowering_steps::rewrite_statements(builder, body, [&](ir_statement &statement) {
      if (statement.kind != statement_kind::return_from)
         return false;
      if (&statement != body.last()) {
         block = block ? block : builder.shader.memory().create<ir_block>();
         builder.emit_break(block);
      }
      return true;
   });
   if (block) {
      block->location = body.first()->location;
      block->body.splice_before(nullptr, body);
      body.push_back(block);
   }
}

/// Lowering makes trees deeper.
void make_room(ir_builder &builder, ir_list &body)
{
   lowering_steps::rewrite_statements(builder, body, [&](ir_statement &statement) {
      for_each_tree(statement, [&](ir_expression *tree) { cut_deep_tree(builder, *tree); });
      return false;
   });
}

} // namespace

ir_expression *lowering_steps::read_builtin(ir_builder &builder, builtin_variable builtin,
                                            const ir_type *type)
{
   // Lowering declares its inputs last.
   const std::vector<ir_variable *> &variables = builder.shader.variables;
   for (size_t id = variables.size(); id-- > 0;) {
      ir_variable *known = variables[id];
      if (known->qualifiers.builtin == builtin && known->mode == variable_mode::input &&
          known->type == type)
         return builder.variable(known);
   }
   ir_variable *input =
      builder.shader.create_variable(variable_mode::input, type, name_of(builtin));
   input->qualifiers.builtin = builtin;
   input->declared_at = builder.location;
   return builder.variable(input);
}

void lower(ir_shader &shader, const lowering_options &options, diagnostics &log)
{
   if (!(options.stages & stage_bit(shader.stage))) {
      log.error(shader.location, "the {} stage is not supported yet for this target",
                info(shader.stage).name);
      return;
   }
   shader.entry->id = 0;
   shader.functions = {shader.entry};

   ir_builder builder(shader);
   lower_returns(builder, shader.entry->body);
   make_room(builder, shader.entry->body);
   lowering_steps::lower_interface(shader, options, log);
   lowering_steps::initialize_shared_outputs(shader);
   lowering_steps::lower_aggregates(shader, log);
   lowering_steps::lower_arrayed_interface(shader, log);
   lowering_steps::lower_memory(shader, options, log);
   lowering_steps::lower_operations(shader, options);
   shader.is_lowered = true;
}

} // namespace tepui
