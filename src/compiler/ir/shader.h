#pragma once

#include "compiler/ir/stage.h"
#include "compiler/ir/statement.h"

#include <vector>

namespace tepui {

/// An argument for an `out` or `inout` parameter is a whole local that the call mentions nowhere
/// else, so nothing aliases. One that contains an opaque type is passed as a path.
struct ir_function {
   /// Dense: the index in ir_shader::functions.
   uint32_t id = 0;
   source_location declared_at;
   const char *name = nullptr;
   const ir_type *return_type = nullptr;
   std::span<ir_variable *> parameters;
   /// Running off the end returns an undefined value.
   ir_list body;
   /// False for a prototype, before linking.
   bool is_defined = false;
   /// `precise` on the return type.
   bool returns_precise = false;
   precision_level return_precision = precision_level::none;
};

TEPUI_NAMED_ENUM(primitive_kind, none, points, lines, lines_adjacency, line_strip, triangles,
                 triangles_adjacency, triangle_strip, quads, isolines)
TEPUI_NAMED_ENUM(tessellation_spacing, none, equal, fractional_even, fractional_odd)
TEPUI_NAMED_ENUM(vertex_order, none, cw, ccw)
TEPUI_NAMED_ENUM(depth_layout, none, any, greater, less, unchanged)
TEPUI_NAMED_ENUM(interlock_mode, none, pixel_ordered, pixel_unordered, sample_ordered,
                 sample_unordered)
TEPUI_NAMED_ENUM(derivative_group, none, quads, linear)

/// What is declared of a shader as a whole. Zero and `none` mean not declared.
struct ir_modes {
   uint32_t workgroup_size[3] = {};
   /// Specialization constants that override it; it then holds their defaults.
   ir_variable *workgroup_size_constants[3] = {};
   bool has_variable_workgroup_size = false;
   derivative_group derivatives = derivative_group::none;

   /// What a geometry shader takes, or the domain of tessellation.
   primitive_kind input_primitive = primitive_kind::none;
   primitive_kind output_primitive = primitive_kind::none;
   /// Of a patch, geometry shader or mesh; -1 when not declared, since 0 is a valid count.
   int32_t output_vertices = -1;
   int32_t output_primitives = -1;
   uint32_t invocations = 0;
   tessellation_spacing spacing = tessellation_spacing::none;
   vertex_order order = vertex_order::none;
   bool is_point_mode = false;

   bool has_transform_feedback = false;
   uint32_t xfb_strides[4] = {};

   bool is_origin_upper_left = false;
   bool is_pixel_center_integer = false;
   bool has_early_fragment_tests = false;
   bool has_post_depth_coverage = false;
   depth_layout depth = depth_layout::none;
   interlock_mode interlock = interlock_mode::none;
   /// KHR_blend_equation_advanced: a bit for each equation, in the order of its table.
   uint16_t blend_equations = 0;

   /// Ray flags may skip all triangles or all boxes.
   bool culls_ray_primitives = false;
   bool uses_vulkan_memory_model = false;
   /// The bytes that `shared_at` addresses, once lowered.
   uint32_t shared_bytes = 0;
   /// They start as zeros.
   bool zeroes_shared_memory = false;
};

/// One stage's program, and the owner of all its nodes.
class ir_shader {
   std::unique_ptr<arena> storage = std::make_unique<arena>();

public:
   explicit ir_shader(shader_stage stage) : stage(stage) {}

   arena &memory() const { return *storage; }

   /// The name is copied. A temporary gets none unless `keeps_names` is set.
   ir_variable *create_variable(variable_mode mode, const ir_type *type,
                                std::optional<std::string_view> name = {});
   ir_function *create_function(std::string_view name, const ir_type *return_type,
                                std::span<ir_variable *const> parameters = {});

   shader_stage stage;
   ir_modes modes;
   ir_types types{*storage};
   /// All of them, of every function too. Passes leave dead ones here, and compaction drops them. A
   /// function's locals are those that it mentions.
   std::vector<ir_variable *> variables;
   std::vector<ir_function *> functions;
   ir_function *entry = nullptr;
   /// The file as a whole, for messages that have no better place.
   source_location location;
   bool keeps_names = false;
   /// Whether it keeps to the lowered level of docs/ir.md.
   bool is_lowered = false;
};

} // namespace tepui
