#pragma once

#include "compiler/ir/builder.h"
#include "compiler/ir/visit.h"
#include "util/limits.h"

namespace tepui {

// Small tools that several passes share.

/// How deep a pass may nest statements. Lowering and the SPIR-V writer add a few more levels.
constexpr uint32_t nesting_depth = limits::ir_statement_depth - 16;

struct code_size {
   /// Statements and expression nodes.
   uint32_t nodes = 0;
   /// Of lists within lists; 1 for straight-line code.
   uint32_t depth = 0;
};

code_size measure(const ir_list &list);

/// Roughly the scalar instructions that a GPU needs for a tree. Moving components is free.
uint32_t instruction_cost(const ir_expression &tree);

/// Some of a variable's flattened components.
struct variable_part {
   /// Null if the expression is no path on a variable.
   ir_variable *variable = nullptr;
   const ir_type *type = nullptr;
   uint32_t offset = 0;
   /// Otherwise the path goes on, by an index that is not known, to somewhere within this part.
   bool is_exact = false;

   /// The part that a member or index node picks from this one.
   variable_part step(const ir_expression &node) const;
};

variable_part locate(const ir_expression &path);

/// is_place_operand, with a short cut for arithmetic.
inline bool names_place(const ir_expression &parent, unsigned index)
{
   return !parent.has(property::per_component) && is_place_operand(parent, index);
}

/// A bit for each component of a scalar or vector; one bit for a value of any other type.
inline unsigned all_components(const ir_type &type)
{
   return type.is_vector() ? (1U << type.rows) - 1 : 1;
}

/// Deeper trees are cut by temporaries before they are rewritten, which leaves every rewrite ample
/// room below limits::ir_expression_depth.
constexpr unsigned rewriting_depth = 64;

/// Moves the values more than `rewriting_depth` above the leaves into temporaries at the cursor.
/// Returns the depth that is left.
unsigned cut_deep_tree(ir_builder &builder, ir_expression &tree);

/// Code that never runs may have an index that turns out to be a constant out of bounds, which
/// SPIR-V and code generators do not accept. These clamp it, in one node or along a path, and
/// return whether they did.
bool keep_in_bounds(ir_builder &builder, ir_expression &node);
bool keep_path_in_bounds(ir_builder &builder, ir_expression &path);

/// Makes every break of `from` within the list a break of `to`.
void retarget_breaks(const ir_list &list, const ir_statement &from, ir_statement &to);

/// Puts a list, which may be one of the statement's own, in the place of the statement. Returns
/// the first statement that now stands there or after it, or null.
ir_statement *replace_statement(ir_list &list, ir_statement &statement, ir_list &replacement);

/// Puts the cursor where the statement's own trees are evaluated.
inline void move_to_trees(ir_builder &builder, ir_list &list, ir_statement &statement)
{
   builder.move_before(list, statement);
   if (auto *loop = statement.as<ir_loop>())
      builder.move_to_end(loop->continuing);
}

/// The operation of a call statement, else null.
inline ir_expression *as_call(const ir_statement &statement)
{
   const auto *effect = statement.as<ir_effect>();
   return effect && effect->operation->op == opcode::call ? effect->operation : nullptr;
}

/// Calls `visit(ir_variable &)` on the locals that a call's `out` and `inout` parameters write.
template <typename Visit>
void for_each_written_argument(const ir_expression &call, Visit &&visit)
{
   for (unsigned i = 0; i < call.operand_count; i++) {
      if (call.callee()->parameters[i]->mode != variable_mode::parameter_in)
         visit(*call.operand(i)->root_variable());
   }
}

/// The temporary that an assignment defines, else null.
inline ir_variable *defined_temporary(const ir_assign &assign)
{
   const bool is_definition = assign.target->op == opcode::variable &&
                              assign.target->variable()->mode == variable_mode::temporary;
   return is_definition ? assign.target->variable() : nullptr;
}

} // namespace tepui
