#pragma once

#include "compiler/passes/rewrite.h"
#include "compiler/passes/value_traces.h"

namespace tepui {

/// The half of copy propagation that rewrites a tree: it replaces each read by what the traces know
/// of it, and simplifies on the way up.
class read_forwarder {
public:
   read_forwarder(ir_builder &builder, value_traces &traces) : builder(builder), traces(traces) {}

   /// Both take a whole tree of the statement at the builder's cursor.
   void rewrite_value(ir_expression *&tree);
   void rewrite_place(ir_expression &path);

   bool progress = false;

private:
   void rewrite(ir_expression *&node, unsigned depth);
   void rewrite_indices(ir_expression &path, unsigned depth);
   variable_part rewrite_access(ir_expression *&node, unsigned depth);
   void replace(ir_expression *&node, ir_expression *replacement);

   // These return null where nothing better is known.
   ir_expression *forward(const variable_part &part);
   ir_expression *forward_vector(const variable_part &part, ir_swizzle swizzle);
   ir_expression *forward_aggregate(const variable_part &part);
   ir_expression *forward_table(const variable_part &part);

   ir_expression *gather(const variable_part &part, std::span<const known_value> components);
   ir_expression *path_to_source(const variable_part &part, const known_value &value);
   ir_expression *path_to(ir_variable &variable, uint32_t offset, const ir_type *type);
   ir_variable *table_of(const ir_type *type, const ir_scalar *values);

   ir_builder &builder;
   value_traces &traces;
   /// By a hash of their values.
   hash_map<uint64_t, ir_variable *> tables;
   bool is_too_deep = false;
};

} // namespace tepui
