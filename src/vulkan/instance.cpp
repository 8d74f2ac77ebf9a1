#include "vulkan/instance.h"

#include <cstdio>

namespace tepui::vulkan {
namespace {

extension_set instance_extensions()
{
   extension_set all;
#define INSTANCE_EXTENSION(name) all.set(extension::name);
#define DEVICE_EXTENSION(name, condition)
#include "vulkan/extensions.inc"
   return all;
}

/// Returns whether any messenger took it.
bool send_message(instance &owner, VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                  VkDebugUtilsMessageTypeFlagsEXT types,
                  const VkDebugUtilsMessengerCallbackDataEXT &message)
{
   const std::lock_guard lock(owner.messenger_lock);
   bool is_taken = false;
   for (const debug_messenger *messenger : owner.messengers) {
      const VkDebugUtilsMessengerCreateInfoEXT &info = messenger->info;
      if ((info.messageSeverity & severity) && (info.messageType & types)) {
         info.pfnUserCallback(severity, types, &message, info.pUserData);
         is_taken = true;
      }
   }
   return is_taken;
}

} // namespace

instance::instance(const host_allocator &allocator, const VkInstanceCreateInfo &info)
   : parent_object(allocator), extensions(instance_extensions().select(
                                  {info.ppEnabledExtensionNames, info.enabledExtensionCount}))
{
}

std::deque<VkPhysicalDevice_T> &instance::physical_devices()
{
   const std::lock_guard lock(search_lock);
   if (found_devices.empty()) {
      std::deque<VkPhysicalDevice_T> found;
      for (std::unique_ptr<gallium::adapter> &adapter : gallium::find_adapters())
         found.emplace_back(static_cast<VkInstance>(this), std::move(adapter));
      found_devices.swap(found);
   }
   return found_devices;
}

void instance::report_error(const char *message) noexcept
{
   const VkDebugUtilsMessengerCallbackDataEXT data{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
      .pMessageIdName = "Tepui",
      .pMessage = message,
   };
   if (!send_message(*this, VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
                     VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT, data))
      std::fprintf(stderr, "tepui: %s\n", message);
}

VkResult enumerate_instance_version(uint32_t *version)
{
   *version = VK_API_VERSION_1_3 | VK_HEADER_VERSION;
   return VK_SUCCESS;
}

VkResult enumerate_instance_extension_properties(const char *layer, uint32_t *count,
                                                 VkExtensionProperties *properties)
{
   return layer ? VK_ERROR_LAYER_NOT_PRESENT : instance_extensions().enumerate(count, properties);
}

VkResult enumerate_instance_layer_properties(uint32_t *count, VkLayerProperties *)
{
   *count = 0;
   return VK_SUCCESS;
}

VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *callbacks,
                         VkInstance *instance)
{
   const host_allocator allocator = host_allocator().unless(callbacks);
   *instance =
      allocator.create<VkInstance_T>(VK_SYSTEM_ALLOCATION_SCOPE_INSTANCE, allocator, *info);
   return VK_SUCCESS;
}

void destroy_instance(VkInstance instance, const VkAllocationCallbacks *callbacks)
{
   if (instance)
      instance->destroy(callbacks, instance);
}

VkResult enumerate_physical_devices(VkInstance instance, uint32_t *count, VkPhysicalDevice *devices)
{
   auto &found = instance->physical_devices();
   return fill_array(found.size(), count, devices,
                     [&](VkPhysicalDevice &device, uint32_t i) { device = &found[i]; });
}

VkResult enumerate_physical_device_groups(VkInstance instance, uint32_t *count,
                                          VkPhysicalDeviceGroupProperties *groups)
{
   auto &found = instance->physical_devices();
   return fill_array(found.size(), count, groups, [&](auto &group, uint32_t i) {
      group = {group.sType, group.pNext, 1, {&found[i]}, false};
   });
}

VkResult create_debug_utils_messenger(VkInstance instance,
                                      const VkDebugUtilsMessengerCreateInfoEXT *info,
                                      const VkAllocationCallbacks *callbacks,
                                      VkDebugUtilsMessengerEXT *messenger)
{
   const std::lock_guard lock(instance->messenger_lock);
   instance->messengers.reserve(instance->messengers.size() + 1);
   instance->create(callbacks, messenger, *info);
   instance->messengers.push_back(*messenger);
   return VK_SUCCESS;
}

void destroy_debug_utils_messenger(VkInstance instance, VkDebugUtilsMessengerEXT messenger,
                                   const VkAllocationCallbacks *callbacks)
{
   const std::lock_guard lock(instance->messenger_lock);
   std::erase(instance->messengers, messenger);
   instance->destroy(callbacks, messenger);
}

void submit_debug_utils_message(VkInstance instance,
                                VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                VkDebugUtilsMessageTypeFlagsEXT types,
                                const VkDebugUtilsMessengerCallbackDataEXT *message)
{
   send_message(*instance, severity, types, *message);
}

// Names, tags and labels are for layers: no message of the driver's is about one object.

VkResult set_debug_utils_object_name(VkDevice, const VkDebugUtilsObjectNameInfoEXT *)
{
   return VK_SUCCESS;
}

VkResult set_debug_utils_object_tag(VkDevice, const VkDebugUtilsObjectTagInfoEXT *)
{
   return VK_SUCCESS;
}

void queue_begin_debug_utils_label(VkQueue, const VkDebugUtilsLabelEXT *) {}
void queue_end_debug_utils_label(VkQueue) {}
void queue_insert_debug_utils_label(VkQueue, const VkDebugUtilsLabelEXT *) {}
void cmd_begin_debug_utils_label(VkCommandBuffer, const VkDebugUtilsLabelEXT *) {}
void cmd_end_debug_utils_label(VkCommandBuffer) {}
void cmd_insert_debug_utils_label(VkCommandBuffer, const VkDebugUtilsLabelEXT *) {}

} // namespace tepui::vulkan
