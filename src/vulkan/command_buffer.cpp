// Command pools, and the life of a command buffer.

#include "vulkan/command_buffer.h"

#include "util/hash_map.h"

#include <algorithm>

namespace tepui::vulkan {

struct command_pool : object {
   explicit command_pool(const host_allocator &allocator) : allocator(allocator) {}

   ~command_pool()
   {
      for (const VkCommandBuffer commands : buffers)
         allocator.destroy(commands);
   }

   host_allocator allocator;
   hash_set<VkCommandBuffer> buffers;
};

} // namespace tepui::vulkan

TEPUI_HANDLE(VkCommandPool, command_pool);

namespace tepui::vulkan {
namespace {

gallium::inherited_scope scope_to_continue(const VkCommandBufferInheritanceInfo &info)
{
   const attachment_formats formats =
      info.renderPass
         ? info.renderPass->formats_of(info.subpass)
         : formats_of_rendering(find_in_chain<VkCommandBufferInheritanceRenderingInfo>(info.pNext));
   gallium::inherited_scope scope{{}, formats.depth, formats.stencil, formats.view_mask};
   std::ranges::copy(formats.colors, scope.color_formats.begin());
   return scope;
}

} // namespace

command_buffer::command_buffer(VkDevice owner, VkCommandBufferLevel level)
   : device(owner), level(level), encoder(owner->driver->create_encoder())
{
}

void command_buffer::reset()
{
   encoder->reset();
   status = VK_SUCCESS;
   bound = {};
}

VkResult create_command_pool(VkDevice device, const VkCommandPoolCreateInfo *,
                             const VkAllocationCallbacks *callbacks, VkCommandPool *pool)
{
   return device->create(callbacks, pool, device->allocator.unless(callbacks));
}

void destroy_command_pool(VkDevice device, VkCommandPool pool,
                          const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, pool);
}

VkResult reset_command_pool(VkDevice, VkCommandPool pool, VkCommandPoolResetFlags)
{
   for (const VkCommandBuffer commands : pool->buffers)
      commands->reset();
   return VK_SUCCESS;
}

// A pool keeps no memory apart from its command buffers'.
void trim_command_pool(VkDevice, VkCommandPool, VkCommandPoolTrimFlags) {}

VkResult allocate_command_buffers(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                  VkCommandBuffer *buffers)
{
   const std::span made(buffers, info->commandBufferCount);
   std::ranges::fill(made, nullptr);
   try {
      for (VkCommandBuffer &commands : made) {
         commands = info->commandPool->allocator.create<VkCommandBuffer_T>(
            VK_SYSTEM_ALLOCATION_SCOPE_OBJECT, device, info->level);
         info->commandPool->buffers.insert(commands);
      }
   } catch (...) {
      free_command_buffers(device, info->commandPool, made.size(), buffers);
      std::ranges::fill(made, nullptr);
      throw;
   }
   return VK_SUCCESS;
}

void free_command_buffers(VkDevice, VkCommandPool pool, uint32_t count,
                          const VkCommandBuffer *buffers)
{
   for (const VkCommandBuffer commands : std::span(buffers, count)) {
      pool->buffers.erase(commands);
      pool->allocator.destroy(commands);
   }
}

VkResult reset_command_buffer(VkCommandBuffer commands, VkCommandBufferResetFlags)
{
   commands->reset();
   return VK_SUCCESS;
}

VkResult begin_command_buffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
   commands->reset();
   if (commands->level == VK_COMMAND_BUFFER_LEVEL_PRIMARY)
      return VK_SUCCESS;

   std::optional<gallium::inherited_scope> scope;
   if (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT)
      scope = scope_to_continue(*info->pInheritanceInfo);
   commands->device->driver->make_secondary(*commands->encoder, scope ? &*scope : nullptr);
   return VK_SUCCESS;
}

VkResult end_command_buffer(VkCommandBuffer commands)
{
   if (commands->status == VK_SUCCESS)
      commands->encoder->finish();
   return commands->status;
}

void cmd_execute_commands(VkCommandBuffer commands, uint32_t count, const VkCommandBuffer *buffers)
{
   for (const VkCommandBuffer secondary : std::span(buffers, count))
      commands->encoder->execute(*secondary->encoder);
   commands->bound.changed = ~0U;
}

// A group has one device.
void cmd_set_device_mask(VkCommandBuffer, uint32_t) {}

} // namespace tepui::vulkan
