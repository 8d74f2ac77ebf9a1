#pragma once

#include "compiler/glsl/linker.h"
#include "util/diagnostics.h"

namespace tepui::glsl {

constexpr int32_t unset = ir_qualifiers::unset;

/// The block that a variable is, or is an array of; or null.
inline const ir_type *block_of(const ir_variable &variable)
{
   const ir_type *type = variable.type->without_arrays();
   return type->is_block ? type : nullptr;
}

inline bool has_instance_name(const ir_variable &block)
{
   return block.name && block.name[0] != '\0';
}

/// The name by which declarations find each other: a block's own, not its instance's.
std::string_view linking_name(const ir_variable &variable);

/// A built-in, or a block of them.
bool is_builtin(const ir_variable &variable);

/// Such as "tessellation control".
std::string stage_name(shader_stage stage);

/// Whether the outermost array of an input or output counts vertices or primitives.
bool is_per_vertex_array(const ir_variable &variable, shader_stage stage);

/// Without that array.
const ir_type *interface_type(const ir_variable &variable, shader_stage stage);

/// The qualifiers of a block's member, with those that it inherits.
ir_qualifiers member_qualifiers(const ir_variable &block, const ir_member &member);

/// OpenGL 4.6, 7.6: each element of an array and member of a structure has a location.
uint64_t uniform_location_count(const ir_type *type);

/// What two declarations of one global disagree in, such as "binding"; empty if nothing. They are
/// in two files of a stage, or are a resource of two stages. An array may lack its size in one.
std::string global_difference(const ir_variable &first, const ir_variable &second,
                              const language &dialect);

/// Gives `target` the location, binding and offset that only `source` declares.
void inherit_layout(ir_variable &target, const ir_variable &source);

/// An error at the second declaration, and a note at the first.
void report_difference(const ir_variable &first, const ir_variable &second,
                       std::string_view difference, diagnostics &log);

/// For each variable, whether the entry point or a function that it reaches mentions it.
std::vector<bool> find_live_variables(const ir_shader &shader);

} // namespace tepui::glsl
