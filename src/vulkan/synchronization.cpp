// Fences, semaphores, events and barriers.

#include "vulkan/synchronization.h"

#include "vulkan/command_buffer.h"

namespace tepui::vulkan {
namespace {

/// Images have one layout and there is one queue, so only stages and accesses matter.
template <typename Barrier>
void merge_barriers(gallium::memory_barrier &merged, const Barrier *barriers, uint32_t count)
{
   for (const Barrier &barrier : std::span(barriers, count)) {
      merged.access_before |= barrier.srcAccessMask;
      merged.access_after |= barrier.dstAccessMask;
      if constexpr (requires { barrier.srcStageMask; }) {
         merged.stages_before |= barrier.srcStageMask;
         merged.stages_after |= barrier.dstStageMask;
      }
   }
}

} // namespace

VkResult create_fence(VkDevice device, const VkFenceCreateInfo *info,
                      const VkAllocationCallbacks *callbacks, VkFence *fence)
{
   return device->create(callbacks, fence, *device->driver,
                         (info->flags & VK_FENCE_CREATE_SIGNALED_BIT) != 0);
}

void destroy_fence(VkDevice device, VkFence fence, const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, fence);
}

VkResult reset_fences(VkDevice, uint32_t count, const VkFence *fences)
{
   for (const VkFence fence : std::span(fences, count))
      fence->goal = fence->line->value() + 1;
   return VK_SUCCESS;
}

VkResult get_fence_status(VkDevice device, VkFence fence)
{
   return device->wait(fence->point(), 0) == VK_SUCCESS ? VK_SUCCESS : VK_NOT_READY;
}

VkResult wait_for_fences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 needs_all,
                         uint64_t timeout)
{
   std::vector<gallium::timeline_point> points;
   for (const VkFence fence : std::span(fences, count))
      points.push_back(fence->point());
   return device->driver->wait(points, needs_all, timeout) ? VK_SUCCESS : VK_TIMEOUT;
}

VkResult create_semaphore(VkDevice device, const VkSemaphoreCreateInfo *info,
                          const VkAllocationCallbacks *callbacks, VkSemaphore *semaphore)
{
   return device->create(callbacks, semaphore, *device->driver,
                         find_in_chain<VkSemaphoreTypeCreateInfo>(info->pNext));
}

void destroy_semaphore(VkDevice device, VkSemaphore semaphore,
                       const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, semaphore);
}

VkResult get_semaphore_counter_value(VkDevice device, VkSemaphore semaphore, uint64_t *value)
{
   device->check_health();
   *value = semaphore->line->value();
   return VK_SUCCESS;
}

VkResult wait_semaphores(VkDevice device, const VkSemaphoreWaitInfo *info, uint64_t timeout)
{
   std::vector<gallium::timeline_point> points;
   for (uint32_t i = 0; i < info->semaphoreCount; i++)
      points.push_back(info->pSemaphores[i]->to_wait(info->pValues[i]));
   const bool needs_all = !(info->flags & VK_SEMAPHORE_WAIT_ANY_BIT);
   return device->driver->wait(points, needs_all, timeout) ? VK_SUCCESS : VK_TIMEOUT;
}

VkResult signal_semaphore(VkDevice, const VkSemaphoreSignalInfo *info)
{
   info->semaphore->line->signal(info->value);
   return VK_SUCCESS;
}

VkResult create_event(VkDevice device, const VkEventCreateInfo *,
                      const VkAllocationCallbacks *callbacks, VkEvent *event)
{
   return device->create(callbacks, event, *device->driver);
}

void destroy_event(VkDevice device, VkEvent event, const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, event);
}

VkResult get_event_status(VkDevice device, VkEvent event)
{
   device->check_health();
   return event->state().load() ? VK_EVENT_SET : VK_EVENT_RESET;
}

VkResult set_event(VkDevice, VkEvent event)
{
   event->state().store(1);
   return VK_SUCCESS;
}

VkResult reset_event(VkDevice, VkEvent event)
{
   event->state().store(0);
   return VK_SUCCESS;
}

void cmd_pipeline_barrier(VkCommandBuffer commands, VkPipelineStageFlags before,
                          VkPipelineStageFlags after, VkDependencyFlags, uint32_t memory_count,
                          const VkMemoryBarrier *memory, uint32_t buffer_count,
                          const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                          const VkImageMemoryBarrier *images)
{
   gallium::memory_barrier merged{before, 0, after, 0};
   merge_barriers(merged, memory, memory_count);
   merge_barriers(merged, buffers, buffer_count);
   merge_barriers(merged, images, image_count);
   commands->encoder->barrier(merged);
}

void cmd_pipeline_barrier2(VkCommandBuffer commands, const VkDependencyInfo *info)
{
   gallium::memory_barrier merged{0, 0, 0, 0};
   merge_barriers(merged, info->pMemoryBarriers, info->memoryBarrierCount);
   merge_barriers(merged, info->pBufferMemoryBarriers, info->bufferMemoryBarrierCount);
   merge_barriers(merged, info->pImageMemoryBarriers, info->imageMemoryBarrierCount);
   commands->encoder->barrier(merged);
}

void cmd_set_event(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags)
{
   commands->encoder->write_event(event->word->address, true);
}

void cmd_set_event2(VkCommandBuffer commands, VkEvent event, const VkDependencyInfo *)
{
   commands->encoder->write_event(event->word->address, true);
}

void cmd_reset_event(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags)
{
   commands->encoder->write_event(event->word->address, false);
}

void cmd_reset_event2(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags2)
{
   commands->encoder->write_event(event->word->address, false);
}

void cmd_wait_events(VkCommandBuffer commands, uint32_t count, const VkEvent *events,
                     VkPipelineStageFlags before, VkPipelineStageFlags after, uint32_t memory_count,
                     const VkMemoryBarrier *memory, uint32_t buffer_count,
                     const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                     const VkImageMemoryBarrier *images)
{
   for (const VkEvent event : std::span(events, count))
      commands->encoder->wait_for_event(event->word->address);
   cmd_pipeline_barrier(commands, before, after, 0, memory_count, memory, buffer_count, buffers,
                        image_count, images);
}

void cmd_wait_events2(VkCommandBuffer commands, uint32_t count, const VkEvent *events,
                      const VkDependencyInfo *infos)
{
   for (uint32_t i = 0; i < count; i++) {
      commands->encoder->wait_for_event(events[i]->word->address);
      cmd_pipeline_barrier2(commands, &infos[i]);
   }
}

} // namespace tepui::vulkan
