#pragma once

#include <vulkan/vulkan_core.h>

#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace tepui::test {

/// Throws std::runtime_error, naming the call, unless the result is a success.
void check(VkResult result, const char *call = "a Vulkan call");

struct gpu_options {
   bool validates = true;
   /// Features and extensions to leave off. All else that the device has is enabled.
   std::set<std::string, std::less<>> disabled;
};

/// The first Vulkan 1.3 device that the loader offers, with one queue.
class gpu {
public:
   explicit gpu(const gpu_options &options = {});
   gpu(const gpu &) = delete;
   ~gpu();

   /// Takes the name of a feature's member, or of an extension.
   bool has(std::string_view name) const { return enabled.contains(name); }
   VkFormatProperties3 format_properties(VkFormat format) const;
   /// Fills one structure that extends VkPhysicalDeviceProperties2.
   template <typename Properties>
   Properties properties_of(VkStructureType type) const
   {
      Properties wanted{type};
      VkPhysicalDeviceProperties2 head{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &wanted};
      vkGetPhysicalDeviceProperties2(physical_device, &head);
      return wanted;
   }
   /// The errors that the layers and the driver have reported since the last call.
   std::vector<std::string> take_errors();

   VkInstance instance = nullptr;
   VkPhysicalDevice physical_device = nullptr;
   VkDevice device = nullptr;
   VkQueue queue = nullptr;
   VkPhysicalDeviceProperties properties{};
   VkPhysicalDeviceMemoryProperties memory_properties{};
   std::set<std::string, std::less<>> enabled;

private:
   void create_instance(bool validates);
   void create_device(const gpu_options &options);

   VkDebugUtilsMessengerEXT messenger = nullptr;
   std::mutex errors_mutex;
   std::vector<std::string> errors;
};

/// An extension's function, given a `device` in scope.
#define VK_FUNCTION(name) reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(device, #name))

} // namespace tepui::test
