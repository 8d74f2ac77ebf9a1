#pragma once

#include "gallium/device/draw_state.h"
#include "vulkan/registry.h"

#include <vector>

namespace tepui::vulkan {

/// All that a graphics pipeline or a vkCmdSet* command can set.
struct graphics_state {
   /// Beside those of draw_state.
   static constexpr uint32_t vertex_buffers_part = gallium::draw_state::every_part + 1;
   static constexpr uint8_t every_polygon_mode =
      1 << VK_POLYGON_MODE_FILL | 1 << VK_POLYGON_MODE_LINE | 1 << VK_POLYGON_MODE_POINT;

   enum class depth_clipping : uint8_t { unless_clamped, always, never };

   /// Brings up to date what `draw` takes from the other members.
   void derive(uint32_t parts);

   gallium::draw_state draw;
   std::array<uint32_t, gallium::max_vertex_buffers> strides{};
   depth_clipping clipping = depth_clipping::unless_clamped;
   bool stipples = false;
   uint16_t stipple_factor = 1;
   /// A bit for each colour attachment.
   uint8_t written_colors = 0xff;
   std::array<VkPipelineColorBlendAttachmentState, gallium::max_color_attachments> blends{};
};

/// For graphics_state::written_colors. Attachments that are not listed are written.
uint8_t color_write_bits(std::span<const VkBool32> enables);

/// The formats that a pipeline or a secondary command buffer renders to.
struct attachment_formats {
   std::vector<VkFormat> colors;
   VkFormat depth = VK_FORMAT_UNDEFINED;
   VkFormat stencil = VK_FORMAT_UNDEFINED;
   uint32_t view_mask = 0;
};

class dynamic_states {
public:
   explicit dynamic_states(const VkPipelineDynamicStateCreateInfo *info)
      : listed(info ? std::span(info->pDynamicStates, info->dynamicStateCount)
                    : std::span<const VkDynamicState>())
   {
   }

   bool has(VkDynamicState state) const;

private:
   std::span<const VkDynamicState> listed;
};

/// A copy without the state that Vulkan says is ignored, whose pointers may be wild.
VkGraphicsPipelineCreateInfo without_ignored_state(const VkGraphicsPipelineCreateInfo &info,
                                                   const attachment_formats &formats);

/// The part of a graphics_state that a pipeline sets.
class static_state {
public:
   /// Takes what without_ignored_state gives.
   explicit static_state(const VkGraphicsPipelineCreateInfo &info);

   /// Returns the parts that it changed.
   uint32_t apply(graphics_state &current) const;

private:
   struct byte_range {
      uint16_t offset;
      uint16_t bytes;
      uint32_t part;
   };

   graphics_state values;
   std::vector<byte_range> ranges;
};

} // namespace tepui::vulkan
