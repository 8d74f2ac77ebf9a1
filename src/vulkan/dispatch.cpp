// What the loader sees: the entry points, behind a guard that no exception passes.

#include "vulkan/command_buffer.h"

#include <algorithm>
#include <string_view>

namespace tepui::vulkan {
namespace {

VkInstance instance_of(VkInstance instance)
{
   return instance;
}

VkInstance instance_of(VkPhysicalDevice physical)
{
   return physical->instance;
}

VkInstance instance_of(VkDevice device)
{
   return device->physical->instance;
}

VkInstance instance_of(VkQueue queue)
{
   return instance_of(queue->device);
}

VkInstance instance_of(VkCommandBuffer commands)
{
   return instance_of(commands->device);
}

/// The first argument of a command that needs no instance.
VkInstance instance_of(const void *)
{
   return nullptr;
}

template <auto command>
struct guarded;

template <typename Result, typename First, typename... Rest, Result (*command)(First, Rest...)>
struct guarded<command> {
   static VKAPI_ATTR Result VKAPI_CALL call(First first, Rest... rest) noexcept
   {
      // Later commands would count on what the failed one has not done.
      if constexpr (std::is_same_v<First, VkCommandBuffer> && std::is_void_v<Result>) {
         if (first->status != VK_SUCCESS)
            return;
      }
      try {
         return command(first, rest...);
      } catch (...) {
         [[maybe_unused]] const VkResult failure = report_exception(instance_of(first));
         if constexpr (std::is_same_v<Result, VkResult>)
            return failure;
         else if constexpr (std::is_same_v<First, VkCommandBuffer>)
            first->status = failure;
         else
            return Result();
      }
   }
};

enum class command_level : uint8_t { global, instance, physical_device, device };

struct entry_point {
   std::string_view name;
   PFN_vkVoidFunction function;
   command_level level;
   /// The version that has it, or 0 if the extension does.
   uint32_t version;
   extension provider;
};

/// In order of name. A name has a row for each of its providers.
const entry_point entry_points[] = {
#define ENTRY_POINT(name, function, level, version, provider)                                      \
   {name, reinterpret_cast<PFN_vkVoidFunction>(guarded<function>::call), command_level::level,     \
    version, provider},
#include "vulkan_entry_points.inc"
#undef ENTRY_POINT
};

template <typename Filter>
PFN_vkVoidFunction find_entry_point(const char *name, Filter is_offered)
{
   if (!name)
      return nullptr;
   const auto rows =
      std::ranges::equal_range(entry_points, std::string_view(name), {}, &entry_point::name);
   const auto found = std::ranges::find_if(rows, is_offered);
   return found == rows.end() ? nullptr : found->function;
}

} // namespace

VkResult report_exception(VkInstance instance) noexcept
{
   try {
      throw;
   } catch (const std::bad_alloc &) {
      return VK_ERROR_OUT_OF_HOST_MEMORY;
   } catch (const std::exception &error) {
      const auto *known = dynamic_cast<const gallium::device_error *>(&error);
      const VkResult result = known ? known->result : VK_ERROR_UNKNOWN;
      // Programs probe for these, and the result says it all.
      const bool is_routine = result == VK_ERROR_OUT_OF_DEVICE_MEMORY ||
                              result == VK_ERROR_OUT_OF_HOST_MEMORY ||
                              result == VK_ERROR_EXTENSION_NOT_PRESENT;
      if (instance && !is_routine)
         instance->report_error(error.what());
      return result;
   } catch (...) {
      return VK_ERROR_UNKNOWN;
   }
}

PFN_vkVoidFunction get_instance_proc_addr(VkInstance instance, const char *name)
{
   // The loader hides the commands of instance extensions that are not enabled.
   return find_entry_point(name, [&](const entry_point &entry) {
      return instance || entry.level == command_level::global ||
             entry.name == "vkGetInstanceProcAddr";
   });
}

PFN_vkVoidFunction get_device_proc_addr(VkDevice device, const char *name)
{
   return find_entry_point(name, [&](const entry_point &entry) {
      if (entry.level != command_level::device)
         return false;
      if (entry.version != 0)
         return entry.version <= device->physical->properties.properties.apiVersion;
      return device->extensions.has(entry.provider) ||
             instance_of(device)->extensions.has(entry.provider);
   });
}

} // namespace tepui::vulkan

using namespace tepui::vulkan;

[[gnu::visibility("default")]] VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
   // From 3 a driver makes its own surfaces; 6 and 7 add only what Windows and direct loading need.
   constexpr uint32_t oldest = 3;
   constexpr uint32_t newest = 5;
   if (*version < oldest)
      return VK_ERROR_INCOMPATIBLE_DRIVER;
   *version = std::min(*version, newest);
   return VK_SUCCESS;
}

[[gnu::visibility("default")]] PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance,
                                                                            const char *name)
{
   return get_instance_proc_addr(instance, name);
}

[[gnu::visibility("default")]] PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance,
                                                                                  const char *name)
{
   return find_entry_point(
      name, [](const entry_point &entry) { return entry.level == command_level::physical_device; });
}
