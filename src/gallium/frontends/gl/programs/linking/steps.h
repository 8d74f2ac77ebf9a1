#pragma once

#include "compiler/glsl/link/declarations.h"
#include "gallium/frontends/gl/programs/linking/executable.h"

/// The steps of link_executable.
namespace tepui::gl {

/// A stage between the language's linker and its place in the executable.
struct stage_in_link {
   glsl::linked_stage &linked;
   ir_shader &shader;
   stage_index index;
   /// By variable: whether the code mentions it.
   std::vector<bool> is_live;
   /// By variable: stage_binding::first of a block, sampler or image.
   std::vector<uint32_t> first_slot;
};

/// A uniform of the default block, as it is before structures that hold samplers are split.
struct declared_uniform {
   ir_variable variable;
   bool has_declared_location;
};

/// Lays out the default block and the units, leaving each plain uniform's offset in its `number`,
/// and lists the uniforms and the atomic counter buffers.
void list_uniforms(std::span<stage_in_link> stages, std::span<const declared_uniform> declared,
                   executable &linked);

/// Lists the uniform and storage blocks, and their members.
void list_blocks(std::span<stage_in_link> stages, executable &linked, diagnostics &log);

/// Of the first stage's inputs, or the last stage's outputs.
void list_interface(const stage_in_link &stage, variable_mode mode, executable &linked);

void list_feedback(const ir_shader &shader, std::span<const glsl::feedback_capture> captures,
                   bool is_by_name, executable &linked);

/// Returns the stage's subroutine uniform locations.
std::vector<subroutine_location> list_subroutines(const stage_in_link &stage, executable &linked);

/// Turns what glTransformFeedbackVaryings named into xfb qualifiers.
void qualify_captures(ir_shader &shader, std::span<const glsl::feedback_capture> captures);

/// Gives the attributes the device's locations.
std::vector<placed_attribute> place_attributes(stage_in_link &stage, diagnostics &log);

/// Moves the compatibility profile's members of `gl_in` and `gl_out` to arrays of their own.
void split_legacy_members(ir_shader &shader);

/// Brings uniforms, counters, samplers, images and blocks to the stage's descriptor set.
std::vector<stage_binding> bind_resources(stage_in_link &stage, const executable &linked);

/// An entry for a value of a basic type, or for an array of those.
program_resource describe_value(std::string name, const ir_type *type);

/// Whether an interface has one entry for each part of this type, and not one for the whole.
inline bool is_enumerated(const ir_type *type)
{
   return type->is_structure() || (type->is_array() && type->element->is_aggregate());
}

/// The name of a member or element. It stays empty for SPIR-V.
std::string part_name(const std::string &whole, const ir_type *type, uint32_t index);

} // namespace tepui::gl
