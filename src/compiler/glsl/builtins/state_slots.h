#pragma once

#include "compiler/ir/variable.h"

namespace tepui::glsl {

/// The tokens of an ir_state_slot are a gl_state, an array index (a light, texture unit or plane),
/// a row (one vec4 of that state, or a matrix's column) and a variant.
///
/// The rows of each structure are in state_slots.cpp.
TEPUI_NAMED_ENUM(gl_state, none,
                 // The variant is a matrix_variant.
                 model_view_matrix, projection_matrix, model_view_projection_matrix, texture_matrix,
                 // The variant is the coordinate: S, T, R or Q.
                 eye_plane, object_plane,
                 // The variant is 1 for the back face.
                 material, light_model_product, light_product,
                 // There is no variant.
                 depth_range, point, light_source, light_model, fog, normal_scale, clip_plane,
                 texture_environment_color, sample_count,
                 // What a driver's passes add. GLSL has no names for these.
                 framebuffer_size, alpha_reference, tessellation_levels,
                 // The index is one of the stage's locations or of the program's samplers, and the
                 // variant is the stage.
                 subroutine_choice, depth_mode)

enum matrix_variant : uint8_t { matrix_inverse = 1, matrix_transpose = 2 };

/// The state that a structure such as gl_DepthRangeParameters describes, or `none`.
gl_state find_state_structure(std::string_view name);

/// A new type, or null if the state is no structure.
const ir_type *make_state_structure(gl_state state, bool is_es, ir_types &types);

/// One slot for each scalar, vector or column of a uniform of that type, in order.
std::span<const ir_state_slot> make_state_slots(gl_state state, uint8_t variant,
                                                const ir_type *type, arena &memory);

} // namespace tepui::glsl
