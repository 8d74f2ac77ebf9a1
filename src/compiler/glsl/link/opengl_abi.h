#pragma once

#include "compiler/glsl/builtins/resource_limits.h"
#include "compiler/ir/shader.h"

/// The parts of apply_opengl_abi that the OpenGL driver uses too.
namespace tepui::glsl {

// The conventional attributes follow the generic ones, in the order of ARB_vertex_program's table
// X.1.
constexpr uint32_t position_attribute = resource_limits::max_vertex_attribs;
constexpr uint32_t normal_attribute = position_attribute + 2;
constexpr uint32_t color_attribute = position_attribute + 3;
constexpr uint32_t secondary_color_attribute = position_attribute + 4;
constexpr uint32_t fog_attribute = position_attribute + 5;
constexpr uint32_t first_coordinate_attribute = position_attribute + 8;

/// For a vertex shader's input.
std::optional<uint32_t> conventional_attribute(const ir_variable &variable);

/// Makes plain uniforms the members of a new block, each at the offset in its `number`.
ir_variable *gather_uniforms(ir_shader &shader, std::span<ir_variable *> uniforms,
                             block_packing packing, uint32_t size);

/// Returns a new array of storage buffers, by the counters' bindings; null if there are none.
ir_variable *move_counters_to_buffers(ir_shader &shader);

} // namespace tepui::glsl
