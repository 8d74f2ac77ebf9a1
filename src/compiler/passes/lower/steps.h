#pragma once

// The steps of `lower`, in the order that it runs them. Each works on the entry point alone.

#include "compiler/passes/lowering.h"
#include "compiler/passes/rewrite.h"

namespace tepui::lowering_steps {

/// Inputs, outputs and globals become locals, filled at the start and written out at the end.
void lower_interface(ir_shader &shader, const lowering_options &options, diagnostics &log);

/// Far more than any device has; it bounds the work before the target applies its own limit.
constexpr uint32_t location_limit = 1024;

/// Between stages, narrow numbers are widened and wide ones are cut in two.
base_type varying_base(base_type base);

/// Whether it is an input or output with an element for each vertex, or one of a patch.
/// lower_interface leaves these alone.
bool is_arrayed_or_patch(shader_stage stage, const ir_variable &variable);

/// Turns the initialisers of a tessellation control shader's outputs into assignments.
void initialize_shared_outputs(ir_shader &shader);

/// Leaves no value that is a matrix, an array or a structure.
void lower_aggregates(ir_shader &shader, diagnostics &log);

/// Paths into the variables that are arrayed or of a patch become loads and stores of words.
void lower_arrayed_interface(ir_shader &shader, diagnostics &log);

/// Paths into buffers, references and shared variables become byte offsets.
void lower_memory(ir_shader &shader, const lowering_options &options, diagnostics &log);

void lower_operations(ir_shader &shader, const lowering_options &options);

/// Reads a built-in of a shader whose interface is lowered, declaring it if need be.
ir_expression *read_builtin(ir_builder &builder, builtin_variable builtin, const ir_type *type);

/// Calls `rewrite(ir_statement &)` on each statement, with the cursor where its trees are
/// evaluated. What it inserts there is not visited. If it returns true, the statement is removed.
template <typename Rewrite>
void rewrite_statements(ir_builder &builder, ir_list &list, Rewrite &&rewrite)
{
   const auto visit_lists = [&](ir_statement &statement) {
      for_each_list(statement,
                    [&](ir_list &inner) { rewrite_statements(builder, inner, rewrite); });
   };
   for (ir_statement &statement : list) {
      const bool trees_come_last = statement.kind == statement_kind::loop;
      if (trees_come_last)
         visit_lists(statement);
      move_to_trees(builder, list, statement);
      if (rewrite(statement))
         list.remove(&statement);
      else if (!trees_come_last)
         visit_lists(statement);
   }
}

} // namespace tepui::lowering_steps
