#include "vulkan/synchronization.h"
#include "vulkan/window_system.h"

namespace tepui::vulkan {

swapchain::presentable::presentable(gallium::device &driver, const VkImageCreateInfo &info)
   : image(driver, info), memory(driver.allocate(image.stored.layout.size))
{
   image.stored.address = memory->address;
}

swapchain::swapchain(gallium::device &driver, const VkSwapchainCreateInfoKHR &info)
{
   const VkImageCreateInfo description{
      .imageType = VK_IMAGE_TYPE_2D,
      .format = info.imageFormat,
      .extent = {info.imageExtent.width, info.imageExtent.height, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
   };
   for (uint32_t i = 0; i < info.minImageCount; i++) {
      images.emplace_back(driver, description);
      free_images.push_back(i);
   }
   if (info.surface->connection)
      window.emplace(info.surface->connection, info.surface->window);
}

VkResult swapchain::present(uint32_t index)
{
   free_images.push_back(index);
   if (!window)
      return VK_SUCCESS;

   const gallium::image &stored = images[index].image.stored;
   const gallium::level_layout &level = stored.layout.at(VK_IMAGE_ASPECT_COLOR_BIT, 0);
   const VkExtent2D own{stored.extent.width, stored.extent.height};
   const std::optional<VkExtent2D> shown =
      window->show({images[index].memory->data + level.offset, level.row_pitch, own});
   if (!shown)
      status = VK_ERROR_SURFACE_LOST_KHR;
   else if (shown->width != own.width || shown->height != own.height)
      status = VK_SUBOPTIMAL_KHR;
   else
      status = VK_SUCCESS;
   return status;
}

VkResult create_swapchain(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                          const VkAllocationCallbacks *callbacks, VkSwapchainKHR *swapchain)
{
   return device->create(callbacks, swapchain, *device->driver, *info);
}

void destroy_swapchain(VkDevice device, VkSwapchainKHR swapchain,
                       const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, swapchain);
}

VkResult get_swapchain_images(VkDevice, VkSwapchainKHR swapchain, uint32_t *count, VkImage *images)
{
   return fill_array(swapchain->images.size(), count, images,
                     [&](VkImage &image, uint32_t i) { image = &swapchain->images[i].image; });
}

VkResult acquire_next_image(VkDevice, VkSwapchainKHR swapchain, uint64_t timeout,
                            VkSemaphore semaphore, VkFence fence, uint32_t *index)
{
   if (swapchain->status < VK_SUCCESS)
      return swapchain->status;
   // Only presenting frees an image, and no thread may do that during this call.
   if (swapchain->free_images.empty())
      return timeout == 0 ? VK_NOT_READY : VK_TIMEOUT;

   *index = swapchain->free_images.front();
   swapchain->free_images.pop_front();
   if (semaphore)
      semaphore->line->signal(semaphore->to_signal().value);
   if (fence)
      fence->line->signal(fence->goal);
   return swapchain->status;
}

VkResult acquire_next_image2(VkDevice device, const VkAcquireNextImageInfoKHR *info,
                             uint32_t *index)
{
   return acquire_next_image(device, info->swapchain, info->timeout, info->semaphore, info->fence,
                             index);
}

VkResult queue_present(VkQueue queue, const VkPresentInfoKHR *info)
{
   std::vector<gallium::timeline_point> waits;
   for (const VkSemaphore semaphore : std::span(info->pWaitSemaphores, info->waitSemaphoreCount))
      waits.push_back(semaphore->to_wait());
   queue->device->wait(queue->submit(waits, {}, {}));

   VkResult overall = VK_SUCCESS;
   for (uint32_t i = 0; i < info->swapchainCount; i++) {
      const VkResult result = info->pSwapchains[i]->present(info->pImageIndices[i]);
      if (info->pResults)
         info->pResults[i] = result;
      if (result != VK_SUCCESS && overall >= VK_SUCCESS)
         overall = result;
   }
   return overall;
}

} // namespace tepui::vulkan
