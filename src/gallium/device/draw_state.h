#pragma once

#include "gallium/device/adapter.h"

#include <array>

namespace tepui::gallium {

struct assembly_state {
   VkPrimitiveTopology topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
   bool restarts = false;
   /// Compared with the index as it is stored, so 0xffff for 16-bit ones in Vulkan.
   uint32_t restart_index = ~0U;
   uint32_t patch_vertices = 3;
   VkTessellationDomainOrigin domain_origin = VK_TESSELLATION_DOMAIN_ORIGIN_UPPER_LEFT;
   /// It decides flat values, and the order in which transform feedback writes a primitive.
   bool last_vertex_provokes = false;
};

struct depth_bias {
   float constant = 0;
   float slope = 0;
   float clamp = 0;
};

struct raster_state {
   bool discards = false;
   uint32_t stream = 0;
   VkCullModeFlags cull = VK_CULL_MODE_NONE;
   VkFrontFace front_face = VK_FRONT_FACE_COUNTER_CLOCKWISE;
   /// Of front faces, then back faces.
   std::array<VkPolygonMode, 2> polygon_modes{};

   bool clips_depth = true;
   bool clamps_depth = false;
   /// Clip space has z from -w to w, as in OpenGL, and not from 0 to w.
   bool has_negative_depth_range = false;
   /// A bit for each of the shader's clip distances that applies.
   uint8_t clip_distances = 0xff;
   /// A bit for each VkPolygonMode in which polygons are biased.
   uint8_t biased_modes = 0;
   depth_bias bias;

   float line_width = 1;
   VkLineRasterizationModeEXT line_mode = VK_LINE_RASTERIZATION_MODE_DEFAULT_EXT;
   /// 0 for no stipple.
   uint16_t stipple_factor = 0;
   uint16_t stipple_pattern = 0xffff;
   /// If not 0, the shader's point size is ignored.
   float point_size = 0;
};

struct multisample_state {
   /// Of the attachments, if there are any.
   uint32_t samples = 1;
   /// Without it every sample is covered as the pixel's centre is, as with GL_MULTISAMPLE off.
   bool covers_by_sample = true;
   uint32_t sample_mask = ~0U;
   bool alpha_to_coverage = false;
   bool alpha_to_one = false;
};

struct depth_stencil_state {
   bool tests_depth = false;
   bool writes_depth = false;
   VkCompareOp depth_comparison = VK_COMPARE_OP_ALWAYS;
   bool tests_bounds = false;
   float min_bound = 0;
   float max_bound = 1;
   bool tests_stencil = false;
   VkStencilOpState front{};
   VkStencilOpState back{};
};

struct blend_state {
   bool has_logic_operation = false;
   VkLogicOp logic_operation = VK_LOGIC_OP_COPY;
   std::array<VkPipelineColorBlendAttachmentState, max_color_attachments> attachments{};
   std::array<float, 4> constants{};
};

struct viewport_state {
   uint32_t count = 1;
   std::array<VkViewport, max_viewports> viewports{};
   std::array<VkRect2D, max_viewports> scissors{};
};

/// All that a draw depends on and a program does not.
struct draw_state {
   enum part : uint32_t {
      assembly_part = 1 << 0,
      raster_part = 1 << 1,
      multisample_part = 1 << 2,
      depth_stencil_part = 1 << 3,
      blend_part = 1 << 4,
      viewport_part = 1 << 5,
      every_part = (1 << 6) - 1,
   };

   assembly_state assembly;
   raster_state raster;
   multisample_state multisample;
   depth_stencil_state depth_stencil;
   blend_state blend;
   viewport_state viewport;
};

} // namespace tepui::gallium
