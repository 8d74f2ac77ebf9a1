#pragma once

#include "compiler/glsl/semantics/context.h"

namespace tepui::glsl {

/// Whether SPIR-V can compute the tree when it is specialized (GLSL 4.60, 5.12).
bool is_specialization_tree(const ir_expression &tree);

/// Makes specialization constants, and knows their default values.
class specialization_constants {
public:
   explicit specialization_constants(context &state) : state(state) {}

   /// One that the application sets. The default is a constant.
   ir_variable *create(std::string_view name, int32_t id, ir_expression *default_value,
                       source_location at);
   /// One that is computed from others; the variable itself, if the tree is no more than that.
   ir_variable *derive(std::optional<std::string_view> name, ir_expression *tree,
                       source_location at);
   /// The constant that a specialization tree gives when nothing is specialized.
   ir_expression *default_value(const ir_expression &tree);
   /// False if the id has been claimed before.
   bool claim_id(int32_t id);

private:
   context &state;
   /// Of the derived ones, by the variable's id.
   std::vector<ir_expression *> defaults;
   /// Sorted.
   std::vector<int32_t> claimed_ids;
};

/// The value of a constant scalar integer, or nothing after an error that names `what`.
std::optional<int64_t> constant_integer(context &state, const value &operand,
                                        std::string_view what);

} // namespace tepui::glsl
