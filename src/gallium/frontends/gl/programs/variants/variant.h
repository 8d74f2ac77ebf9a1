#pragma once

#include "gallium/frontends/gl/programs/linking/executable.h"

namespace tepui::gl {

/// Numbered as VkCompareOp is.
enum class alpha_comparison : uint8_t {
   never,
   less,
   equal,
   less_equal,
   greater,
   not_equal,
   greater_equal,
   always,
};

/// The state that OpenGL has and the device lacks, which becomes code. A switch stays as it is here
/// where the shaders would not be changed by it, so that it makes no variant.
struct shader_switches {
   /// A bit for each user clip plane.
   uint8_t clip_planes = 0;
   /// A bit for each element of gl_TexCoord that is the point's coordinate.
   uint8_t sprite_coordinates = 0;
   /// A bit for each that has an attachment.
   uint8_t draw_buffers = 0;
   /// If there is an evaluation stage and no control stage.
   uint8_t patch_vertices = 0;
   alpha_comparison alpha_test = alpha_comparison::always;
   /// One more than the equation's bit in ir_modes::blend_equations, or 0.
   uint8_t advanced_equation = 0;
   bool clamps_vertex_colors = false;
   bool clamps_fragment_colors = false;
   bool is_two_sided = false;
   bool is_flat = false;
   /// The top of a point, which is its last row, has t = 0.
   bool flips_point_coordinate = false;
   bool has_base_vertex = false;
   /// Quadrilaterals and polygons reach the device as triangles, so its primitive IDs are shifted
   /// right by this much.
   uint8_t primitive_shift = 0;

   bool operator==(const shader_switches &) const = default;
};

/// Some components of the state block, which follow those of the entry before.
struct state_entry {
   ir_state_slot slot;
   uint8_t components;
};

/// Stages in the terms of gallium::program_description.
struct variant_shaders {
   std::vector<ir_shader> stages;
   /// All the stages share one state block.
   std::vector<state_entry> state;
   uint32_t state_bytes = 0;
};

/// Null where there is no stage.
using stage_array = std::array<const executable_stage *, stage_count>;

constexpr uint32_t descriptor_set_of(stage_index stage)
{
   return stage == compute_stage ? 0 : stage;
}

variant_shaders make_variant(const stage_array &stages, const shader_switches &switches);

} // namespace tepui::gl
