#include "vulkan/harness/gpu.h"

#include <fmt/format.h>

#include <cstddef>
#include <stdexcept>
#include <utility>

namespace tepui::test {

namespace {

struct feature_member {
   const char *name;
   size_t offset;
};

struct feature_structure {
   VkStructureType type;
   size_t size;
   std::string_view extension;
   std::vector<feature_member> members;
};

/// VkPhysicalDeviceFeatures2 is first.
std::vector<feature_structure> feature_structures()
{
   std::vector<feature_structure> table;
#define FEATURE(name, member) {name, offsetof(structure, member)},
#define STRUCTURE(type, tag, extension, ...)                                                       \
   {                                                                                               \
      using structure = type;                                                                      \
      table.push_back({tag, sizeof(type), extension, {__VA_ARGS__}});                              \
   }
#include "vulkan_features.inc"
#undef STRUCTURE
#undef FEATURE
   return table;
}

/// Vulkan forbids it beside the core feature.
constexpr std::string_view superseded_extension = "VK_EXT_buffer_device_address";

} // namespace

void check(VkResult result, const char *call)
{
   if (result < VK_SUCCESS)
      throw std::runtime_error(fmt::format("{} failed with VkResult {}", call, int(result)));
}

gpu::gpu(const gpu_options &options) : is_validated(options.validates)
{
   create_instance(options.validates);
   const auto found = enumerate<VkPhysicalDevice>(vkEnumeratePhysicalDevices, instance);
   if (found.empty())
      throw std::runtime_error("the Vulkan loader offers no device");
   physical_device = found[0];
   vkGetPhysicalDeviceProperties(physical_device, &properties);
   vkGetPhysicalDeviceMemoryProperties(physical_device, &memory_properties);
   VkQueueFamilyProperties family{};
   uint32_t families = 1;
   vkGetPhysicalDeviceQueueFamilyProperties(physical_device, &families, &family);
   can_draw = family.queueFlags & VK_QUEUE_GRAPHICS_BIT;
   create_device(options);
   vkGetDeviceQueue(device, 0, 0, &queue);
}

gpu::~gpu()
{
   vkDestroyDevice(device, nullptr);
   reinterpret_cast<PFN_vkDestroyDebugUtilsMessengerEXT>(vkGetInstanceProcAddr(
      instance, "vkDestroyDebugUtilsMessengerEXT"))(instance, messenger, nullptr);
   vkDestroyInstance(instance, nullptr);
}

void gpu::create_instance(bool validates)
{
   const auto offered =
      enumerate<VkExtensionProperties>(vkEnumerateInstanceExtensionProperties, nullptr);
   std::vector<const char *> extensions;
   for (const VkExtensionProperties &extension : offered) {
      extensions.push_back(extension.extensionName);
      enabled.insert(extension.extensionName);
   }
   const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                       .apiVersion = VK_API_VERSION_1_3};
   const char *const layer = "VK_LAYER_KHRONOS_validation";
   const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                   .pApplicationInfo = &application,
                                   .enabledLayerCount = validates,
                                   .ppEnabledLayerNames = &layer,
                                   .enabledExtensionCount = uint32_t(extensions.size()),
                                   .ppEnabledExtensionNames = extensions.data()};
   check(vkCreateInstance(&info, nullptr, &instance), "vkCreateInstance");

   const VkDebugUtilsMessengerCreateInfoEXT listening{
      .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                     VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
      .pfnUserCallback =
         [](VkDebugUtilsMessageSeverityFlagBitsEXT, VkDebugUtilsMessageTypeFlagsEXT,
            const VkDebugUtilsMessengerCallbackDataEXT *data, void *user) {
            gpu &self = *static_cast<gpu *>(user);
            const std::lock_guard lock(self.errors_mutex);
            self.errors.emplace_back(data->pMessage);
            return VK_FALSE;
         },
      .pUserData = this};
   const auto create_messenger = reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
      vkGetInstanceProcAddr(instance, "vkCreateDebugUtilsMessengerEXT"));
   check(create_messenger(instance, &listening, nullptr, &messenger));
}

void gpu::create_device(const gpu_options &options)
{
   const auto offered = enumerate<VkExtensionProperties>(vkEnumerateDeviceExtensionProperties,
                                                         physical_device, nullptr);
   std::vector<const char *> extensions;
   for (const VkExtensionProperties &extension : offered) {
      const std::string_view name = extension.extensionName;
      if (name != superseded_extension && !options.disabled.contains(name)) {
         extensions.push_back(extension.extensionName);
         enabled.emplace(name);
      }
   }

   std::vector<feature_structure> structures = feature_structures();
   std::erase_if(structures, [&](const feature_structure &structure) {
      return !structure.extension.empty() && !has(structure.extension);
   });
   std::vector<std::vector<std::byte>> chain(structures.size());
   VkBaseOutStructure *head = nullptr;
   for (size_t i = structures.size(); i-- > 0;) {
      chain[i].resize(structures[i].size);
      head = new (chain[i].data()) VkBaseOutStructure{structures[i].type, head};
   }
   vkGetPhysicalDeviceFeatures2(physical_device,
                                reinterpret_cast<VkPhysicalDeviceFeatures2 *>(head));
   for (size_t i = 0; i < structures.size(); i++) {
      for (const feature_member &member : structures[i].members) {
         VkBool32 &is_on = *reinterpret_cast<VkBool32 *>(chain[i].data() + member.offset);
         is_on = is_on && !options.disabled.contains(member.name);
         if (is_on)
            enabled.insert(member.name);
      }
   }

   const float priority = 1;
   const VkDeviceQueueCreateInfo one_queue{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                           .queueCount = 1,
                                           .pQueuePriorities = &priority};
   const VkDeviceCreateInfo info{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 .pNext = head,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &one_queue,
                                 .enabledExtensionCount = uint32_t(extensions.size()),
                                 .ppEnabledExtensionNames = extensions.data()};
   check(vkCreateDevice(physical_device, &info, nullptr, &device), "vkCreateDevice");
}

VkFormatProperties3 gpu::format_properties(VkFormat format) const
{
   VkFormatProperties3 wanted{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
   VkFormatProperties2 head{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, &wanted};
   vkGetPhysicalDeviceFormatProperties2(physical_device, format, &head);
   return wanted;
}

std::vector<std::string> gpu::take_errors()
{
   const std::lock_guard lock(errors_mutex);
   return std::exchange(errors, {});
}

} // namespace tepui::test
