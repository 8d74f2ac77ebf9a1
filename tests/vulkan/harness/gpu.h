#pragma once

#include <vulkan/vulkan_core.h>

#include <mutex>
#include <set>
#include <string>
#include <vector>

namespace tepui::test {

/// Throws std::runtime_error, naming the call, unless the result is a success.
void check(VkResult result, const char *call = "a Vulkan call");

template <typename Structure>
inline constexpr std::nullptr_t structure_type = nullptr;
#define STRUCTURE_TYPE(type, tag)                                                                  \
   template <>                                                                                     \
   inline constexpr VkStructureType structure_type<type> = tag;
#include "vulkan_structure_types.inc"
#undef STRUCTURE_TYPE

/// Fills in `sType`.
template <typename Structure>
Structure typed(Structure members = {})
{
   members.sType = structure_type<Structure>;
   return members;
}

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
   /// For tests of what Tepui promises beyond Vulkan.
   bool is_tepui() const { return std::string_view(properties.deviceName).starts_with("Tepui"); }
   /// Vulkan lets only a queue that can draw copy depth and stencil. Tepui's all can, if no layer
   /// objects.
   bool copies_depth() const { return can_draw || (is_tepui() && !is_validated); }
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
   bool can_draw = false;
   const bool is_validated;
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

/// Asks for a count, and then for the items.
template <typename Item, typename Function, typename... Arguments>
std::vector<Item> enumerate(Function function, Arguments... arguments)
{
   uint32_t count = 0;
   check(function(arguments..., &count, nullptr), "an enumeration");
   std::vector<Item> items(count);
   if constexpr (requires { items[0].sType; })
      items.assign(count, typed<Item>());
   check(function(arguments..., &count, items.data()), "an enumeration");
   return items;
}

/// An extension's function, given a `device` in scope.
#define VK_FUNCTION(name) reinterpret_cast<PFN_##name>(vkGetDeviceProcAddr(device, #name))

} // namespace tepui::test
