// Render pass instances and dynamic rendering, as the device's render scopes.

#include "compiler/formats/formats.h"
#include "vulkan/command_buffer.h"
#include "vulkan/resources.h"

namespace tepui::vulkan {

struct framebuffer : object {
   explicit framebuffer(const VkFramebufferCreateInfo &info) : layers(info.layers)
   {
      if (!(info.flags & VK_FRAMEBUFFER_CREATE_IMAGELESS_BIT))
         views.assign(info.pAttachments, info.pAttachments + info.attachmentCount);
   }

   uint32_t layers;
   std::vector<VkImageView> views;
};

} // namespace tepui::vulkan

TEPUI_HANDLE(VkFramebuffer, framebuffer);

namespace tepui::vulkan {
namespace {

/// An attachment has all the aspects of its format, whatever its view says. The result has no
/// source if this is not one of them.
gallium::image_view aspect_view(gallium::image_view view, VkImageAspectFlagBits aspect)
{
   view.range.aspectMask = aspect;
   return info_of(view.format).aspects() & aspect ? view : gallium::image_view{};
}

gallium::attachment read_attachment(const VkRenderingAttachmentInfo *info,
                                    VkImageAspectFlagBits aspect, VkRenderingFlags flags)
{
   if (!info || !info->imageView)
      return {};
   gallium::attachment attached{
      .view = aspect_view(info->imageView->view, aspect),
      .is_cleared =
         info->loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR && !(flags & VK_RENDERING_RESUMING_BIT),
      .clear_value = info->clearValue,
   };
   if (info->resolveMode && info->resolveImageView && !(flags & VK_RENDERING_SUSPENDING_BIT)) {
      attached.resolved = aspect_view(info->resolveImageView->view, aspect);
      attached.resolve_mode = info->resolveMode;
   }
   return attached;
}

} // namespace

void render_pass_instance::begin(gallium::encoder &encoder, const VkRenderPassBeginInfo &info)
{
   pass = info.renderPass;
   current = 0;
   area = info.renderArea;
   layers = info.framebuffer->layers;

   const auto *given = find_in_chain<VkRenderPassAttachmentBeginInfo>(info.pNext);
   const VkImageView *views =
      given && given->attachmentCount ? given->pAttachments : info.framebuffer->views.data();
   targets.clear();
   for (size_t i = 0; i < pass->attachments.size(); i++) {
      const VkImageAspectFlags cleared = pass->attachments[i].cleared_aspects;
      targets.push_back(
         {&views[i]->view, cleared, cleared ? info.pClearValues[i] : VkClearValue{}});
   }
   encoder.barrier({});
   begin_subpass(encoder);
}

void render_pass_instance::next(gallium::encoder &encoder)
{
   end(encoder);
   current++;
   begin_subpass(encoder);
}

void render_pass_instance::end(gallium::encoder &encoder)
{
   encoder.end_rendering();
   encoder.barrier({});
}

gallium::attachment render_pass_instance::attach(uint32_t index, VkImageAspectFlagBits aspect,
                                                 bool clears) const
{
   if (index == VK_ATTACHMENT_UNUSED)
      return {};
   const target &attached = targets[index];
   return {aspect_view(*attached.view, aspect), clears && (attached.cleared_aspects & aspect),
           attached.clear_value};
}

void render_pass_instance::attach_resolve(gallium::attachment &source, uint32_t index,
                                          VkImageAspectFlagBits aspect,
                                          VkResolveModeFlagBits mode) const
{
   if (index == VK_ATTACHMENT_UNUSED || !source.view.source || mode == VK_RESOLVE_MODE_NONE)
      return;
   source.resolved = aspect_view(*targets[index].view, aspect);
   source.resolve_mode = mode;
}

bool render_pass_instance::prepare_clear(gallium::encoder &encoder, uint32_t index,
                                         bool is_drawn_to)
{
   if (index == VK_ATTACHMENT_UNUSED)
      return false;
   const uint32_t view_mask = pass->subpasses[current].view_mask;
   const uint32_t views = view_mask ? view_mask : 1;
   const uint32_t new_views = views & ~targets[index].used_views;
   targets[index].used_views |= views;
   if (new_views == 0 || targets[index].cleared_aspects == 0)
      return false;
   if (is_drawn_to && new_views == views)
      return true;

   gallium::render_scope scope{area, layers, view_mask ? new_views : 0};
   scope.colors[0] = attach(index, VK_IMAGE_ASPECT_COLOR_BIT, true);
   scope.depth = attach(index, VK_IMAGE_ASPECT_DEPTH_BIT, true);
   scope.stencil = attach(index, VK_IMAGE_ASPECT_STENCIL_BIT, true);
   encoder.begin_rendering(scope);
   end(encoder);
   return false;
}

void render_pass_instance::begin_subpass(gallium::encoder &encoder)
{
   const subpass &described = pass->subpasses[current];
   // Inputs come first, so that one that is also drawn to is cleared before a shader reads it.
   for (const uint32_t input : described.inputs)
      prepare_clear(encoder, input, false);

   gallium::render_scope scope{area, layers, described.view_mask};
   for (size_t i = 0; i < described.colors.size(); i++) {
      const uint32_t index = described.colors[i];
      gallium::attachment &color = scope.colors[i];
      color = attach(index, VK_IMAGE_ASPECT_COLOR_BIT, prepare_clear(encoder, index, true));
      if (described.resolves.empty() || !color.view.source)
         continue;
      // The resolve overwrites all that a clear would.
      prepare_clear(encoder, described.resolves[i], true);
      attach_resolve(color, described.resolves[i], VK_IMAGE_ASPECT_COLOR_BIT,
                     info_of(color.view.format).is_integer() ? VK_RESOLVE_MODE_SAMPLE_ZERO_BIT
                                                             : VK_RESOLVE_MODE_AVERAGE_BIT);
   }

   const bool clears = prepare_clear(encoder, described.depth_stencil, true);
   prepare_clear(encoder, described.depth_stencil_resolve, false);
   scope.depth = attach(described.depth_stencil, VK_IMAGE_ASPECT_DEPTH_BIT, clears);
   scope.stencil = attach(described.depth_stencil, VK_IMAGE_ASPECT_STENCIL_BIT, clears);
   attach_resolve(scope.depth, described.depth_stencil_resolve, VK_IMAGE_ASPECT_DEPTH_BIT,
                  described.depth_resolve_mode);
   attach_resolve(scope.stencil, described.depth_stencil_resolve, VK_IMAGE_ASPECT_STENCIL_BIT,
                  described.stencil_resolve_mode);
   encoder.begin_rendering(scope);
}

VkResult create_framebuffer(VkDevice device, const VkFramebufferCreateInfo *info,
                            const VkAllocationCallbacks *callbacks, VkFramebuffer *framebuffer)
{
   return device->create(callbacks, framebuffer, *info);
}

void destroy_framebuffer(VkDevice device, VkFramebuffer framebuffer,
                         const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, framebuffer);
}

void cmd_begin_render_pass(VkCommandBuffer commands, const VkRenderPassBeginInfo *info,
                           VkSubpassContents)
{
   commands->pass.begin(*commands->encoder, *info);
}

void cmd_begin_render_pass2(VkCommandBuffer commands, const VkRenderPassBeginInfo *info,
                            const VkSubpassBeginInfo *subpass)
{
   cmd_begin_render_pass(commands, info, subpass->contents);
}

void cmd_next_subpass(VkCommandBuffer commands, VkSubpassContents)
{
   commands->pass.next(*commands->encoder);
}

void cmd_next_subpass2(VkCommandBuffer commands, const VkSubpassBeginInfo *subpass,
                       const VkSubpassEndInfo *)
{
   cmd_next_subpass(commands, subpass->contents);
}

void cmd_end_render_pass(VkCommandBuffer commands)
{
   commands->pass.end(*commands->encoder);
}

void cmd_end_render_pass2(VkCommandBuffer commands, const VkSubpassEndInfo *)
{
   cmd_end_render_pass(commands);
}

void cmd_begin_rendering(VkCommandBuffer commands, const VkRenderingInfo *info)
{
   gallium::render_scope scope{info->renderArea, info->viewMask ? 1 : info->layerCount,
                               info->viewMask};
   for (uint32_t i = 0; i < info->colorAttachmentCount; i++)
      scope.colors[i] =
         read_attachment(&info->pColorAttachments[i], VK_IMAGE_ASPECT_COLOR_BIT, info->flags);
   scope.depth = read_attachment(info->pDepthAttachment, VK_IMAGE_ASPECT_DEPTH_BIT, info->flags);
   scope.stencil =
      read_attachment(info->pStencilAttachment, VK_IMAGE_ASPECT_STENCIL_BIT, info->flags);
   // The two halves are one pass to the application, which puts no barrier between them.
   if (info->flags & VK_RENDERING_RESUMING_BIT)
      commands->encoder->barrier({});
   commands->encoder->begin_rendering(scope);
}

void cmd_end_rendering(VkCommandBuffer commands)
{
   commands->encoder->end_rendering();
}

void cmd_clear_attachments(VkCommandBuffer commands, uint32_t count,
                           const VkClearAttachment *clears, uint32_t area_count,
                           const VkClearRect *areas)
{
   for (const VkClearAttachment &clear : std::span(clears, count)) {
      if ((clear.aspectMask & VK_IMAGE_ASPECT_COLOR_BIT) &&
          clear.colorAttachment == VK_ATTACHMENT_UNUSED)
         continue;
      for (const VkClearRect &area : std::span(areas, area_count))
         commands->encoder->clear_attachment(clear, area);
   }
}

} // namespace tepui::vulkan
