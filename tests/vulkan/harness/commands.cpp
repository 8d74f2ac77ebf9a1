#include "vulkan/harness/workbench.h"

#include <algorithm>
#include <stdexcept>

namespace tepui::test {

workbench::workbench(gpu &host) : host(host), device(host.device)
{
   command_pool = create(vkCreateCommandPool, vkDestroyCommandPool,
                         {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                          .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT});
   const VkCommandBufferAllocateInfo one{.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                         .commandPool = command_pool,
                                         .commandBufferCount = 1};
   check(vkAllocateCommandBuffers(device, &one, &commands), "vkAllocateCommandBuffers");
   begin_commands();
}

workbench::~workbench()
{
   vkDeviceWaitIdle(device);
   for (; !destructors.empty(); destructors.pop_back())
      destructors.back()();
}

void workbench::require_graphics() const
{
   if (!host.can_draw)
      throw std::runtime_error("the queue cannot draw");
}

void workbench::begin_commands()
{
   const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
   check(vkBeginCommandBuffer(commands, &info), "vkBeginCommandBuffer");
}

void workbench::submit()
{
   barrier();
   check(vkEndCommandBuffer(commands), "vkEndCommandBuffer");
   const VkSubmitInfo info{.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
   check(vkQueueSubmit(host.queue, 1, &info, nullptr), "vkQueueSubmit");
   check(vkQueueWaitIdle(host.queue), "vkQueueWaitIdle");
   begin_commands();
}

void workbench::barrier()
{
   const VkMemoryBarrier everything{
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_MEMORY_WRITE_BIT,
      VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
   vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                        &everything, 0, nullptr, 0, nullptr);
}

void workbench::bind(const pipeline &bound)
{
   vkCmdBindPipeline(commands, bound.point, bound.handle);
   if (bound.set)
      vkCmdBindDescriptorSets(commands, bound.point, bound.layout, 0, 1, &bound.set, 0, nullptr);
}

void workbench::dispatch(const pipeline &bound, uint32_t x, uint32_t y, uint32_t z)
{
   bind(bound);
   vkCmdDispatch(commands, x, y, z);
   barrier();
}

void workbench::begin_rendering(const rendering_options &options)
{
   require_graphics();
   const auto attach = [&](const image &target, const VkClearValue &value) {
      return VkRenderingAttachmentInfo{.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                       .imageView = target.view,
                                       .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .resolveImageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                       .loadOp = options.clears ? VK_ATTACHMENT_LOAD_OP_CLEAR
                                                                : VK_ATTACHMENT_LOAD_OP_LOAD,
                                       .clearValue = value};
   };
   std::vector<VkRenderingAttachmentInfo> colors;
   for (const image *target : options.colors)
      colors.push_back(attach(*target, {.color = options.clear_color}));
   if (options.resolved) {
      colors[0].resolveMode = VK_RESOLVE_MODE_AVERAGE_BIT;
      colors[0].resolveImageView = options.resolved->view;
   }
   VkRenderingAttachmentInfo depth_stencil{};
   const VkImageAspectFlags aspects = options.depth_stencil ? options.depth_stencil->aspects : 0;
   if (aspects)
      depth_stencil = attach(*options.depth_stencil, {.depthStencil = options.clear_depth_stencil});

   const image *first = colors.empty() ? options.depth_stencil : options.colors[0];
   const VkRect2D area{
      {}, first ? VkExtent2D{first->extent.width, first->extent.height} : options.extent};
   VkRenderingInfo info{
      .sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
      .renderArea = area,
      .layerCount = first ? first->layers : 1,
      .viewMask = options.view_mask,
      .colorAttachmentCount = uint32_t(colors.size()),
      .pColorAttachments = colors.data(),
      .pDepthAttachment = aspects & VK_IMAGE_ASPECT_DEPTH_BIT ? &depth_stencil : nullptr,
      .pStencilAttachment = aspects & VK_IMAGE_ASPECT_STENCIL_BIT ? &depth_stencil : nullptr};
   if (options.adjust)
      options.adjust(info);
   const VkViewport viewport{0, 0, float(area.extent.width), float(area.extent.height), 0, 1};
   vkCmdSetViewportWithCount(commands, 1, &viewport);
   vkCmdSetScissorWithCount(commands, 1, &area);
   vkCmdBeginRendering(commands, &info);
}

void workbench::end_rendering()
{
   vkCmdEndRendering(commands);
   barrier();
}

void workbench::draw(const pipeline &bound, const image &target, uint32_t vertices,
                     uint32_t instances)
{
   begin_rendering({.colors = {&target}});
   bind(bound);
   vkCmdDraw(commands, vertices, instances, 0, 0);
   end_rendering();
}

VkBufferImageCopy workbench::region_of(const image &source, image_part part)
{
   const auto shrunk = [&](uint32_t size) { return std::max(size >> part.level, 1U); };
   const VkImageAspectFlags aspect = part.aspect ? part.aspect : source.aspects & -source.aspects;
   return {.imageSubresource = {aspect, part.level, 0, source.layers},
           .imageExtent = {shrunk(source.extent.width), shrunk(source.extent.height),
                           shrunk(source.extent.depth)}};
}

void workbench::copy(const buffer &source, const image &destination, image_part part)
{
   const VkBufferImageCopy region = region_of(destination, part);
   vkCmdCopyBufferToImage(commands, source.handle, destination.handle, VK_IMAGE_LAYOUT_GENERAL, 1,
                          &region);
   barrier();
}

void workbench::copy(const image &source, const buffer &destination, image_part part)
{
   const VkBufferImageCopy region = region_of(source, part);
   vkCmdCopyImageToBuffer(commands, source.handle, VK_IMAGE_LAYOUT_GENERAL, destination.handle, 1,
                          &region);
   barrier();
}

} // namespace tepui::test
