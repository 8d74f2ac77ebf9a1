// Render passes, as their create infos of either version describe them.

#include "vulkan/render_pass.h"

#include "compiler/formats/formats.h"
#include "vulkan/device.h"

namespace tepui::vulkan {
namespace {

template <typename Description>
render_pass::attachment read_attachment(const Description &description)
{
   VkImageAspectFlags cleared = 0;
   if (description.loadOp == VK_ATTACHMENT_LOAD_OP_CLEAR)
      cleared |= VK_IMAGE_ASPECT_COLOR_BIT | VK_IMAGE_ASPECT_DEPTH_BIT;
   if (description.stencilLoadOp == VK_ATTACHMENT_LOAD_OP_CLEAR)
      cleared |= VK_IMAGE_ASPECT_STENCIL_BIT;
   const format_info *format = find_format(description.format);
   return {description.format, format ? cleared & format->aspects() : 0};
}

template <typename Reference>
std::vector<uint32_t> read_references(const Reference *references, uint32_t count)
{
   std::vector<uint32_t> indices;
   for (uint32_t i = 0; references && i < count; i++)
      indices.push_back(references[i].attachment);
   return indices;
}

template <typename Description>
subpass read_subpass(const Description &description)
{
   const auto *depth_stencil = description.pDepthStencilAttachment;
   return {
      .inputs = read_references(description.pInputAttachments, description.inputAttachmentCount),
      .colors = read_references(description.pColorAttachments, description.colorAttachmentCount),
      .resolves =
         read_references(description.pResolveAttachments, description.colorAttachmentCount),
      .depth_stencil = depth_stencil ? depth_stencil->attachment : VK_ATTACHMENT_UNUSED,
   };
}

template <typename Info>
void read_render_pass(render_pass &pass, const Info &info)
{
   for (const auto &description : std::span(info.pAttachments, info.attachmentCount))
      pass.attachments.push_back(read_attachment(description));
   for (const auto &description : std::span(info.pSubpasses, info.subpassCount))
      pass.subpasses.push_back(read_subpass(description));
}

} // namespace

render_pass::render_pass(const VkRenderPassCreateInfo &info)
{
   read_render_pass(*this, info);
   const auto *views = find_in_chain<VkRenderPassMultiviewCreateInfo>(info.pNext);
   for (uint32_t i = 0; views && i < views->subpassCount; i++)
      subpasses[i].view_mask = views->pViewMasks[i];
}

render_pass::render_pass(const VkRenderPassCreateInfo2 &info)
{
   read_render_pass(*this, info);
   for (uint32_t i = 0; i < info.subpassCount; i++) {
      subpasses[i].view_mask = info.pSubpasses[i].viewMask;
      const auto *resolve =
         find_in_chain<VkSubpassDescriptionDepthStencilResolve>(info.pSubpasses[i].pNext);
      if (!resolve || !resolve->pDepthStencilResolveAttachment)
         continue;
      subpasses[i].depth_stencil_resolve = resolve->pDepthStencilResolveAttachment->attachment;
      subpasses[i].depth_resolve_mode = resolve->depthResolveMode;
      subpasses[i].stencil_resolve_mode = resolve->stencilResolveMode;
   }
}

attachment_formats render_pass::formats_of(uint32_t index) const
{
   const auto format_with = [&](uint32_t attachment, VkImageAspectFlags aspect) {
      return attachment != VK_ATTACHMENT_UNUSED &&
                   (info_of(attachments[attachment].format).aspects() & aspect)
                ? attachments[attachment].format
                : VK_FORMAT_UNDEFINED;
   };
   const subpass &described = subpasses[index];
   attachment_formats formats{
      .depth = format_with(described.depth_stencil, VK_IMAGE_ASPECT_DEPTH_BIT),
      .stencil = format_with(described.depth_stencil, VK_IMAGE_ASPECT_STENCIL_BIT),
      .view_mask = described.view_mask,
   };
   for (const uint32_t color : described.colors)
      formats.colors.push_back(format_with(color, VK_IMAGE_ASPECT_COLOR_BIT));
   return formats;
}

VkResult create_render_pass(VkDevice device, const VkRenderPassCreateInfo *info,
                            const VkAllocationCallbacks *callbacks, VkRenderPass *pass)
{
   return device->create(callbacks, pass, *info);
}

VkResult create_render_pass2(VkDevice device, const VkRenderPassCreateInfo2 *info,
                             const VkAllocationCallbacks *callbacks, VkRenderPass *pass)
{
   return device->create(callbacks, pass, *info);
}

void destroy_render_pass(VkDevice device, VkRenderPass pass, const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, pass);
}

void get_render_area_granularity(VkDevice, VkRenderPass, VkExtent2D *granularity)
{
   *granularity = {1, 1};
}

} // namespace tepui::vulkan
