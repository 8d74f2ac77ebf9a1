#include "vulkan/device.h"

#include <algorithm>
#include <cstring>
#include <ctime>

namespace tepui::vulkan {

struct private_data_slot : object {
   explicit private_data_slot(uint64_t id) : id(id) {}

   /// Never used again, so that what a destroyed slot leaves in objects is never found.
   uint64_t id;
};

} // namespace tepui::vulkan

TEPUI_HANDLE(VkPrivateDataSlot, private_data_slot);

namespace tepui::vulkan {
namespace {

bool is_set(const feature_set &features, const member_place &place)
{
   VkBool32 value;
   std::memcpy(&value, reinterpret_cast<const char *>(&features) + place.in_set, sizeof(value));
   return value;
}

feature_set enabled_features(const feature_set &supported, const VkDeviceCreateInfo &info)
{
   feature_set enabled{};
   const auto enable = [&](const void *structure) {
      feature_set asked{};
      copy_into_set(feature_places, structure, &asked);
      for (const member_place &place : feature_places) {
         if (is_set(asked, place) && !is_set(supported, place))
            throw gallium::device_error(VK_ERROR_FEATURE_NOT_PRESENT,
                                        std::string(place.name) + " is not supported");
      }
      copy_into_set(feature_places, structure, &enabled);
   };

   if (info.pEnabledFeatures) {
      const VkPhysicalDeviceFeatures2 core{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, nullptr,
                                           *info.pEnabledFeatures};
      enable(&core);
   }
   for (auto *link = static_cast<const VkBaseInStructure *>(info.pNext); link; link = link->pNext)
      enable(link);
   return enabled;
}

std::vector<object::private_value> &private_data_of(uint64_t handle)
{
   return reinterpret_cast<object *>(handle)->private_data;
}

uint64_t read_clock(clockid_t clock)
{
   timespec now;
   clock_gettime(clock, &now);
   return now.tv_sec * uint64_t(1'000'000'000) + now.tv_nsec;
}

} // namespace

device::device(const host_allocator &allocator, VkPhysicalDevice physical,
               const VkDeviceCreateInfo &info)
   : parent_object(allocator), physical(physical),
     extensions(
        physical->extensions.select({info.ppEnabledExtensionNames, info.enabledExtensionCount})),
     features(enabled_features(physical->features, info)), driver(physical->adapter->open()),
     descriptor_bytes(driver->descriptor_bytes()), queue(static_cast<VkDevice>(this), *driver)
{
}

VkResult create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                       const VkAllocationCallbacks *callbacks, VkDevice *device)
{
   const host_allocator allocator = physical->instance->allocator.unless(callbacks);
   *device =
      allocator.create<VkDevice_T>(VK_SYSTEM_ALLOCATION_SCOPE_DEVICE, allocator, physical, *info);
   return VK_SUCCESS;
}

void destroy_device(VkDevice device, const VkAllocationCallbacks *callbacks)
{
   if (!device)
      return;
   // The last submission may still be signalling the queue's own timeline.
   try {
      device_wait_idle(device);
   } catch (const gallium::device_error &) {
   }
   device->destroy(callbacks, device);
}

void get_device_queue(VkDevice device, uint32_t, uint32_t, VkQueue *queue)
{
   *queue = &device->queue;
}

void get_device_queue2(VkDevice device, const VkDeviceQueueInfo2 *info, VkQueue *queue)
{
   *queue = info->flags == 0 ? &device->queue : nullptr;
}

VkResult device_wait_idle(VkDevice device)
{
   return queue_wait_idle(&device->queue);
}

void get_device_group_peer_memory_features(VkDevice, uint32_t, uint32_t, uint32_t,
                                           VkPeerMemoryFeatureFlags *features)
{
   *features = VK_PEER_MEMORY_FEATURE_COPY_SRC_BIT | VK_PEER_MEMORY_FEATURE_COPY_DST_BIT |
               VK_PEER_MEMORY_FEATURE_GENERIC_SRC_BIT | VK_PEER_MEMORY_FEATURE_GENERIC_DST_BIT;
}

VkResult create_private_data_slot(VkDevice device, const VkPrivateDataSlotCreateInfo *,
                                  const VkAllocationCallbacks *callbacks, VkPrivateDataSlot *slot)
{
   const std::lock_guard lock(device->private_data_lock);
   return device->create(callbacks, slot, device->private_data_slots++);
}

void destroy_private_data_slot(VkDevice device, VkPrivateDataSlot slot,
                               const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, slot);
}

VkResult set_private_data(VkDevice device, VkObjectType, uint64_t handle, VkPrivateDataSlot slot,
                          uint64_t value)
{
   const std::lock_guard lock(device->private_data_lock);
   auto &values = private_data_of(handle);
   const auto found = std::ranges::find(values, slot->id, &object::private_value::slot);
   if (found == values.end())
      values.push_back({slot->id, value});
   else
      found->value = value;
   return VK_SUCCESS;
}

void get_private_data(VkDevice device, VkObjectType, uint64_t handle, VkPrivateDataSlot slot,
                      uint64_t *value)
{
   const std::lock_guard lock(device->private_data_lock);
   const auto &values = private_data_of(handle);
   const auto found = std::ranges::find(values, slot->id, &object::private_value::slot);
   *value = found == values.end() ? 0 : found->value;
}

VkResult get_physical_device_calibrateable_time_domains(VkPhysicalDevice, uint32_t *count,
                                                        VkTimeDomainEXT *domains)
{
   static constexpr VkTimeDomainEXT all[] = {VK_TIME_DOMAIN_DEVICE_EXT,
                                             VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT};
   return copy_array(all, count, domains);
}

VkResult get_calibrated_timestamps(VkDevice device, uint32_t count,
                                   const VkCalibratedTimestampInfoEXT *infos, uint64_t *timestamps,
                                   uint64_t *deviation)
{
   const uint64_t start = read_clock(CLOCK_MONOTONIC);
   for (uint32_t i = 0; i < count; i++) {
      timestamps[i] = infos[i].timeDomain == VK_TIME_DOMAIN_DEVICE_EXT
                         ? device->driver->timestamp()
                         : read_clock(CLOCK_MONOTONIC);
   }
   *deviation = read_clock(CLOCK_MONOTONIC) - start + 1;
   return VK_SUCCESS;
}

} // namespace tepui::vulkan
