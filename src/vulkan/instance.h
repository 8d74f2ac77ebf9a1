#pragma once

#include "gallium/device/adapter.h"
#include "vulkan/object.h"

#include <deque>
#include <mutex>

namespace tepui::vulkan {

struct physical_device : object {
   physical_device(VkInstance owner, std::unique_ptr<gallium::adapter> driver);

   const gallium::capabilities &capabilities() const { return adapter->supported(); }
   const VkPhysicalDeviceLimits &limits() const { return properties.properties.limits; }

   VkInstance instance;
   std::unique_ptr<gallium::adapter> adapter;
   feature_set features{};
   property_set properties{};
   extension_set extensions;
};

struct debug_messenger : object {
   explicit debug_messenger(const VkDebugUtilsMessengerCreateInfoEXT &info) : info(info) {}

   VkDebugUtilsMessengerCreateInfoEXT info;
};

} // namespace tepui::vulkan

TEPUI_HANDLE(VkPhysicalDevice, physical_device);
TEPUI_HANDLE(VkDebugUtilsMessengerEXT, debug_messenger);

namespace tepui::vulkan {

struct instance : parent_object {
   instance(const host_allocator &allocator, const VkInstanceCreateInfo &info);

   /// Looks for them on the first call.
   std::deque<VkPhysicalDevice_T> &physical_devices();
   /// To the messengers that take errors, or to standard error if there are none.
   void report_error(const char *message) noexcept;

   extension_set extensions;
   std::mutex messenger_lock;
   std::vector<const debug_messenger *> messengers;

private:
   std::mutex search_lock;
   std::deque<VkPhysicalDevice_T> found_devices;
};

} // namespace tepui::vulkan

TEPUI_HANDLE(VkInstance, instance);
