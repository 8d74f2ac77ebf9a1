#pragma once

#include "compiler/ir/builder.h"
#include "compiler/spirv/reader/flow_graph.h"

namespace tepui::spirv_reader {

/// Joins the code of the graph's blocks into one tree of statements, at the builder's cursor.
void build_structure(module_index &module, flow_graph &graph, ir_builder &builder);

/// SSA values are visible wherever they dominate, and temporaries only within their list. This
/// makes a local of each temporary that is used beyond it. None of the function's has an id below
/// `first_variable`.
void widen_scopes(ir_shader &shader, ir_function &function, uint32_t first_variable);

} // namespace tepui::spirv_reader
