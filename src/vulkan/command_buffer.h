#pragma once

#include "vulkan/descriptors.h"
#include "vulkan/graphics_state.h"
#include "vulkan/render_pass.h"

namespace tepui::vulkan {

/// What is bound, where the encoder does not keep it in the form that Vulkan changes it in.
struct bound_state {
   struct pushed_set {
      std::shared_ptr<const set_layout> layout;
      std::vector<std::byte> bytes;
   };

   graphics_state graphics;
   /// The parts of `graphics` that the encoder has not seen.
   uint32_t changed = ~0U;
   std::array<gallium::vertex_buffer, gallium::max_vertex_buffers> vertex_buffers{};
   uint32_t vertex_buffer_count = 0;
   std::array<gallium::buffer_range, gallium::max_feedback_buffers> feedback_buffers{};
   /// By VkPipelineBindPoint.
   std::array<pushed_set, 2> pushed;
};

struct command_buffer : object {
   command_buffer(VkDevice owner, VkCommandBufferLevel level);

   void reset();

   /// Marks a part of the graphics state as changed, and gives the state to change.
   graphics_state &change(uint32_t part)
   {
      bound.changed |= part;
      return bound.graphics;
   }

   /// The encoder, with all state up to date.
   gallium::encoder &ready_to_draw();

   VkDevice device;
   const VkCommandBufferLevel level;
   const std::unique_ptr<gallium::encoder> encoder;
   /// A vkCmd* command cannot fail, so vkEndCommandBuffer does.
   VkResult status = VK_SUCCESS;
   bound_state bound;
   render_pass_instance pass;
};

} // namespace tepui::vulkan

TEPUI_HANDLE(VkCommandBuffer, command_buffer);
