#pragma once

#include "gallium/frontends/gl/programs/shader_editing.h"
#include "gallium/frontends/gl/programs/variants/variant.h"

/// The steps of make_variant.
namespace tepui::gl {

/// gl_VertexID, gl_InstanceID and gl_BaseVertex.
void convert_vertex_inputs(ir_shader &shader, const shader_switches &switches);

/// For the last stage before rasterisation: user clip planes, and clamped colours.
void finish_vertices(ir_shader &shader, const shader_switches &switches);

/// One that hands each vertex on as it is, and sets the default levels.
ir_shader make_control_stage(const ir_shader &evaluation, uint32_t patch_vertices);

/// The origins of coordinates, point sprites, and the choice and interpolation of colours.
void convert_fragment_inputs(ir_shader &shader, const ir_shader &producer,
                             const shader_switches &switches);

/// gl_FragColor and its kin, clamping and the alpha test.
void convert_fragment_outputs(ir_shader &shader, const shader_switches &switches);

/// KHR_blend_equation_advanced, by reading the framebuffer.
void blend_in_shader(ir_shader &shader, unsigned equation);

/// Gives a location to each varying that lacks one, the compatibility profile's among them. The
/// consumer may be null.
void place_varyings(ir_shader &producer, ir_shader *consumer);

} // namespace tepui::gl
