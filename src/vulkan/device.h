#pragma once

#include "gallium/device/device.h"
#include "vulkan/instance.h"
#include "vulkan/program_cache.h"

#include <atomic>

namespace tepui::vulkan {

struct queue : object {
   queue(VkDevice owner, gallium::device &driver);

   /// Submits the work, and returns a point that is reached when it is done.
   gallium::timeline_point submit(std::span<const gallium::timeline_point> waits,
                                  std::span<const gallium::encoder *const> encoders,
                                  std::vector<gallium::timeline_point> signals);
   /// Reached when all that has been submitted is done. Any thread may ask.
   gallium::timeline_point last_submission() const { return {progress.get(), submissions}; }

   VkDevice device;

private:
   std::unique_ptr<gallium::timeline> progress;
   std::atomic<uint64_t> submissions = 0;
};

} // namespace tepui::vulkan

TEPUI_HANDLE(VkQueue, queue);

namespace tepui::vulkan {

struct device : parent_object {
   device(const host_allocator &allocator, VkPhysicalDevice physical,
          const VkDeviceCreateInfo &info);

   /// Returns VK_SUCCESS or VK_TIMEOUT.
   VkResult wait(gallium::timeline_point point, uint64_t nanoseconds = UINT64_MAX) const
   {
      return driver->wait({&point, 1}, true, nanoseconds) ? VK_SUCCESS : VK_TIMEOUT;
   }

   /// Throws if the device is lost.
   void check_health() const { wait(queue.last_submission(), 0); }

   VkPhysicalDevice physical;
   const extension_set extensions;
   const feature_set features;
   const std::unique_ptr<gallium::device> driver;
   const descriptor_sizes descriptor_bytes;
   VkQueue_T queue;
   live_programs programs;

   std::mutex private_data_lock;
   uint64_t private_data_slots = 0;
};

/// Turns the exception that is being handled into a result, and a message if that helps.
VkResult report_exception(VkInstance instance) noexcept;

} // namespace tepui::vulkan

TEPUI_HANDLE(VkDevice, device);
