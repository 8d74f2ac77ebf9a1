#pragma once

#include "gallium/device/encoder.h"
#include "vulkan/graphics_state.h"
#include "vulkan/object.h"

namespace tepui::vulkan {

/// Attachments are named by index, or are VK_ATTACHMENT_UNUSED.
struct subpass {
   uint32_t view_mask = 0;
   std::vector<uint32_t> inputs;
   std::vector<uint32_t> colors;
   /// Empty, or one for each colour.
   std::vector<uint32_t> resolves;
   uint32_t depth_stencil = VK_ATTACHMENT_UNUSED;
   uint32_t depth_stencil_resolve = VK_ATTACHMENT_UNUSED;
   VkResolveModeFlagBits depth_resolve_mode = VK_RESOLVE_MODE_NONE;
   VkResolveModeFlagBits stencil_resolve_mode = VK_RESOLVE_MODE_NONE;
};

/// Each subpass is a render scope of its own, with a barrier on both sides. That honours every
/// dependency and store operation, so neither is kept.
struct render_pass : object {
   struct attachment {
      VkFormat format;
      VkImageAspectFlags cleared_aspects;
   };

   explicit render_pass(const VkRenderPassCreateInfo &info);
   explicit render_pass(const VkRenderPassCreateInfo2 &info);

   attachment_formats formats_of(uint32_t subpass) const;

   std::vector<attachment> attachments;
   std::vector<subpass> subpasses;
};

/// From a VkPipelineRenderingCreateInfo or its like, which may be null.
template <typename Info>
attachment_formats formats_of_rendering(const Info *info)
{
   if (!info)
      return {};
   const VkFormat *colors = info->pColorAttachmentFormats;
   return {{colors, colors + (colors ? info->colorAttachmentCount : 0)},
           info->depthAttachmentFormat,
           info->stencilAttachmentFormat,
           info->viewMask};
}

/// A render pass, while a command buffer is in it.
class render_pass_instance {
public:
   void begin(gallium::encoder &encoder, const VkRenderPassBeginInfo &info);
   void next(gallium::encoder &encoder);
   void end(gallium::encoder &encoder);

private:
   struct target {
      const gallium::image_view *view;
      VkImageAspectFlags cleared_aspects;
      VkClearValue clear_value;
      /// Each view is cleared by the first subpass that uses it.
      uint32_t used_views = 0;
   };

   void begin_subpass(gallium::encoder &encoder);
   /// Returns whether the subpass's own scope is to do the clearing.
   bool prepare_clear(gallium::encoder &encoder, uint32_t index, bool is_drawn_to);
   gallium::attachment attach(uint32_t index, VkImageAspectFlagBits aspect, bool clears) const;
   void attach_resolve(gallium::attachment &source, uint32_t index, VkImageAspectFlagBits aspect,
                       VkResolveModeFlagBits mode) const;

   const render_pass *pass = nullptr;
   uint32_t current = 0;
   VkRect2D area{};
   uint32_t layers = 1;
   std::vector<target> targets;
};

} // namespace tepui::vulkan

TEPUI_HANDLE(VkRenderPass, render_pass);
