#pragma once

#include "compiler/glsl/front_end.h"

namespace tepui::glsl {

enum class resource_kind : uint8_t { image, sampler, texture, uniform_buffer, storage_buffer };

constexpr unsigned resource_kind_count = 5;

/// What glBindAttribLocation and glBindFragDataLocationIndexed give. A layout qualifier wins.
struct named_location {
   std::string_view name;
   uint32_t location = 0;
   uint8_t blend_index = 0;
};

struct link_options {
   bool assigns_bindings = false;
   bool assigns_locations = false;
   /// glslc's -f*-binding-base, by stage and resource_kind.
   uint32_t binding_bases[std::size(stage_table)][resource_kind_count] = {};

   // The rest is for OpenGL.

   /// The stages may be part of a pipeline, with others before and after them.
   bool is_separable = true;
   std::span<const named_location> attribute_locations;
   std::span<const named_location> fragment_output_locations;
   /// As for glTransformFeedbackVaryings. They are ignored if a shader has xfb qualifiers.
   std::span<const std::string_view> feedback_varyings;
   bool has_separate_feedback_buffers = false;
   /// Stop once uniforms have their locations. A driver lays them out and binds them itself.
   bool leaves_resources = false;
};

struct linked_stage {
   ir_shader shader;
   language dialect;
   /// As in a unit, for the whole stage.
   std::vector<subroutine_function> subroutine_functions;
   std::vector<subroutine_uniform> subroutine_uniforms;
   uint8_t redeclared_blocks = 0;
};

/// Consecutive components of an output that transform feedback writes.
struct feedback_capture {
   const ir_variable *variable;
   const ir_type *type;
   /// Among the variable's flattened components.
   uint32_t first_component;
   uint32_t buffer;
   uint32_t offset;
   uint32_t stream;
};

/// A uniform of OpenGL's default block, as the first stage that has it declares it.
struct default_uniform {
   const ir_variable *variable;
   /// Where it lies in the block, which is laid out as std140; the variable's `number` has it too.
   /// A uniform that is or contains an opaque type has no layout.
   uint32_t offset;
   const ir_layout *layout;
};

/// What a driver needs besides the shaders. It points into them, until a pass compacts them.
struct linked_program {
   std::vector<default_uniform> uniforms;
   uint32_t default_block_size = 0;
   /// Of the last stage before rasterisation, whose modes hold the strides.
   std::vector<feedback_capture> captures;
};

/// Joins the units of one stage into a whole, valid shader. One unit is linked in place.
linked_stage link_stage(std::vector<unit> units, diagnostics &log);

/// Checks the stages of one program against each other, in pipeline order, and assigns the
/// locations and bindings that are missing. Every compile to SPIR-V or code calls it, even for one
/// stage. A stage that was read from SPIR-V comes with a Vulkan dialect.
linked_program link_program(std::span<linked_stage> stages, const link_options &options,
                            diagnostics &log);

/// Before code generation, gives an OpenGL program's loose uniforms and counters buffers, and its
/// fixed-function attributes and varyings locations.
void apply_opengl_abi(std::span<linked_stage> stages, const linked_program &program,
                      diagnostics &log);

} // namespace tepui::glsl
