#pragma once

#include "compiler/ir/shader.h"

namespace tepui::ir_text {

/// One field of `Owner` as it is written in brackets: `flag`, `name 3` or `name choice`.
template <typename Owner>
struct attribute {
   std::string_view name;
   int64_t (*get)(const Owner &);
   void (*set)(Owner &, int64_t);
   /// The value that is not printed.
   int64_t usual = 0;
   bool is_flag = false;
   /// The names of the values, separated by ", "; null for a number.
   std::string_view (*choices)() = nullptr;
};

template <typename Owner>
using attribute_table = std::span<const attribute<Owner>>;

extern const attribute_table<ir_shader> shader_attributes;
extern const attribute_table<ir_function> function_attributes;
extern const attribute_table<ir_qualifiers> qualifier_attributes;
extern const attribute_table<ir_variable> variable_attributes;
/// What the GLSL front end records for the linker.
extern const attribute_table<ir_variable> linking_attributes;
extern const attribute_table<ir_layout> layout_attributes;

/// Empty if the payload is absent, or is a constant, variable, function, swizzle or text.
attribute_table<ir_payload> payload_attributes(opcode op);

/// The attributes that are no single number.
constexpr std::string_view workgroup_constant_attributes[] = {
   "workgroup_constant_x", "workgroup_constant_y", "workgroup_constant_z"};
constexpr std::string_view highest_indices_attribute = "highest_indices";
constexpr std::string_view state_slots_attribute = "state_slots";

struct expression_flag {
   std::string_view name;
   bool (*get)(const ir_expression &);
   void (*set)(ir_expression &);
};

extern const std::span<const expression_flag> expression_flags;

} // namespace tepui::ir_text
