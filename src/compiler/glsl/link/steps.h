#pragma once

#include "compiler/glsl/link/declarations.h"

/// The steps of link_stage and link_program.
namespace tepui::glsl {

/// Moves the other units into the first. Returns the global initialisers of all, in order.
std::vector<ir_function *> merge_units(std::span<unit> units, diagnostics &log);

/// Checks the files' redeclarations of gl_PerVertex, and makes their implicit ones the same.
void reconcile_builtin_blocks(std::span<unit> units, diagnostics &log);

/// OpenGL's rule for gl_PerVertex between two stages.
void match_builtin_blocks(const linked_stage &producer, const linked_stage &consumer,
                          bool is_separable, diagnostics &log);

/// Numbers the subroutines, and defines the dispatchers.
void link_subroutines(unit &whole, diagnostics &log);

/// Sizes the arrays that were declared without a size, but not those sized at run time.
void size_arrays(ir_shader &shader, diagnostics &log);

/// An array of the same element, with another length.
inline const ir_type *resized(const ir_type *array, uint32_t length, ir_shader &shader)
{
   return shader.types.array(array->element, length);
}

/// The same arrays, of another type.
const ir_type *with_innermost(const ir_type *type, const ir_type *innermost, ir_shader &shader);

/// Gives a block, or an array of blocks, members of other types.
void replace_members(ir_variable &variable, std::span<const ir_member> members, ir_shader &shader);

/// OpenGL's rules between two stages. Returns the pairs that match by name.
struct varying_pair {
   ir_variable *output;
   ir_variable *input;
};
std::vector<varying_pair> match_by_name(const linked_stage &producer, const linked_stage &consumer,
                                        diagnostics &log);

/// Checks and completes the locations of every input and output, and matches the stages.
void link_interfaces(std::span<linked_stage> stages, const link_options &options, diagnostics &log);

/// Matches the uniforms and blocks of the stages, and gives them bindings and locations.
void link_resources(std::span<linked_stage> stages, const link_options &options,
                    linked_program &program, diagnostics &log);

/// Makes a variable of each member of a structure that holds samplers or images. Returns whether
/// there was any.
bool split_opaque_structures(ir_shader &shader, diagnostics &log);

void check_opengl_limits(ir_shader &shader, diagnostics &log);

/// For the last stage before rasterisation.
std::vector<feedback_capture>
link_transform_feedback(ir_shader &shader, const link_options &options, diagnostics &log);

} // namespace tepui::glsl
