// The vkCmdSet* commands. The encoder hears of them at the next draw.

#include "vulkan/command_buffer.h"

#include <algorithm>

namespace tepui::vulkan {
namespace {

gallium::assembly_state &assembly_of(VkCommandBuffer commands)
{
   return commands->change(gallium::draw_state::assembly_part).draw.assembly;
}

gallium::raster_state &raster_of(VkCommandBuffer commands)
{
   return commands->change(gallium::draw_state::raster_part).draw.raster;
}

gallium::depth_stencil_state &depth_stencil_of(VkCommandBuffer commands)
{
   return commands->change(gallium::draw_state::depth_stencil_part).draw.depth_stencil;
}

gallium::blend_state &blend_of(VkCommandBuffer commands)
{
   return commands->change(gallium::draw_state::blend_part).draw.blend;
}

gallium::viewport_state &viewport_of(VkCommandBuffer commands)
{
   return commands->change(gallium::draw_state::viewport_part).draw.viewport;
}

template <typename Value>
void set_stencil(VkCommandBuffer commands, VkStencilFaceFlags faces,
                 Value VkStencilOpState::*member, Value value)
{
   if (faces & VK_STENCIL_FACE_FRONT_BIT)
      depth_stencil_of(commands).front.*member = value;
   if (faces & VK_STENCIL_FACE_BACK_BIT)
      depth_stencil_of(commands).back.*member = value;
}

} // namespace

void cmd_set_primitive_topology(VkCommandBuffer commands, VkPrimitiveTopology topology)
{
   assembly_of(commands).topology = topology;
}

void cmd_set_primitive_restart_enable(VkCommandBuffer commands, VkBool32 is_enabled)
{
   assembly_of(commands).restarts = is_enabled;
}

void cmd_set_patch_control_points(VkCommandBuffer commands, uint32_t count)
{
   assembly_of(commands).patch_vertices = count;
}

void cmd_set_viewport(VkCommandBuffer commands, uint32_t first, uint32_t count,
                      const VkViewport *viewports)
{
   std::copy_n(viewports, count, viewport_of(commands).viewports.begin() + first);
}

void cmd_set_viewport_with_count(VkCommandBuffer commands, uint32_t count,
                                 const VkViewport *viewports)
{
   viewport_of(commands).count = count;
   cmd_set_viewport(commands, 0, count, viewports);
}

void cmd_set_scissor(VkCommandBuffer commands, uint32_t first, uint32_t count,
                     const VkRect2D *scissors)
{
   std::copy_n(scissors, count, viewport_of(commands).scissors.begin() + first);
}

void cmd_set_scissor_with_count(VkCommandBuffer commands, uint32_t count, const VkRect2D *scissors)
{
   cmd_set_scissor(commands, 0, count, scissors);
}

void cmd_set_rasterizer_discard_enable(VkCommandBuffer commands, VkBool32 is_enabled)
{
   raster_of(commands).discards = is_enabled;
}

void cmd_set_cull_mode(VkCommandBuffer commands, VkCullModeFlags faces)
{
   raster_of(commands).cull = faces;
}

void cmd_set_front_face(VkCommandBuffer commands, VkFrontFace face)
{
   raster_of(commands).front_face = face;
}

void cmd_set_depth_bias_enable(VkCommandBuffer commands, VkBool32 is_enabled)
{
   raster_of(commands).biased_modes = is_enabled ? graphics_state::every_polygon_mode : 0;
}

void cmd_set_depth_bias(VkCommandBuffer commands, float constant, float clamp, float slope)
{
   raster_of(commands).bias = {.constant = constant, .slope = slope, .clamp = clamp};
}

void cmd_set_line_width(VkCommandBuffer commands, float width)
{
   raster_of(commands).line_width = width;
}

void cmd_set_line_stipple(VkCommandBuffer commands, uint32_t factor, uint16_t pattern)
{
   graphics_state &state = commands->change(gallium::draw_state::raster_part);
   state.stipple_factor = factor;
   state.draw.raster.stipple_pattern = pattern;
}

void cmd_set_depth_test_enable(VkCommandBuffer commands, VkBool32 is_enabled)
{
   depth_stencil_of(commands).tests_depth = is_enabled;
}

void cmd_set_depth_write_enable(VkCommandBuffer commands, VkBool32 is_enabled)
{
   depth_stencil_of(commands).writes_depth = is_enabled;
}

void cmd_set_depth_compare_op(VkCommandBuffer commands, VkCompareOp comparison)
{
   depth_stencil_of(commands).depth_comparison = comparison;
}

void cmd_set_depth_bounds_test_enable(VkCommandBuffer commands, VkBool32 is_enabled)
{
   depth_stencil_of(commands).tests_bounds = is_enabled;
}

void cmd_set_depth_bounds(VkCommandBuffer commands, float least, float most)
{
   depth_stencil_of(commands).min_bound = least;
   depth_stencil_of(commands).max_bound = most;
}

void cmd_set_stencil_test_enable(VkCommandBuffer commands, VkBool32 is_enabled)
{
   depth_stencil_of(commands).tests_stencil = is_enabled;
}

void cmd_set_stencil_op(VkCommandBuffer commands, VkStencilFaceFlags faces, VkStencilOp fail,
                        VkStencilOp pass, VkStencilOp depth_fail, VkCompareOp comparison)
{
   set_stencil(commands, faces, &VkStencilOpState::failOp, fail);
   set_stencil(commands, faces, &VkStencilOpState::passOp, pass);
   set_stencil(commands, faces, &VkStencilOpState::depthFailOp, depth_fail);
   set_stencil(commands, faces, &VkStencilOpState::compareOp, comparison);
}

void cmd_set_stencil_compare_mask(VkCommandBuffer commands, VkStencilFaceFlags faces, uint32_t mask)
{
   set_stencil(commands, faces, &VkStencilOpState::compareMask, mask);
}

void cmd_set_stencil_write_mask(VkCommandBuffer commands, VkStencilFaceFlags faces, uint32_t mask)
{
   set_stencil(commands, faces, &VkStencilOpState::writeMask, mask);
}

void cmd_set_stencil_reference(VkCommandBuffer commands, VkStencilFaceFlags faces,
                               uint32_t reference)
{
   set_stencil(commands, faces, &VkStencilOpState::reference, reference);
}

void cmd_set_blend_constants(VkCommandBuffer commands, const float constants[4])
{
   std::copy_n(constants, 4, blend_of(commands).constants.begin());
}

void cmd_set_logic_op(VkCommandBuffer commands, VkLogicOp operation)
{
   blend_of(commands).logic_operation = operation;
}

void cmd_set_color_write_enable(VkCommandBuffer commands, uint32_t count, const VkBool32 *enables)
{
   commands->change(gallium::draw_state::blend_part).written_colors =
      color_write_bits({enables, count});
}

} // namespace tepui::vulkan
