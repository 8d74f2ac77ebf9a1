// Memory, and the buffers in it.

#include "vulkan/resources.h"

#include <algorithm>

namespace tepui::vulkan {
namespace {

void report_buffer_requirements(const device &owner, VkDeviceSize size,
                                VkMemoryRequirements2 &requirements)
{
   // A shader may take the buffer's address for that of any type.
   constexpr VkDeviceSize largest_vector_bytes = 32;
   const VkPhysicalDeviceLimits &limits = owner.physical->limits();
   report_requirements(
      size,
      std::max({largest_vector_bytes, limits.minTexelBufferOffsetAlignment,
                limits.minUniformBufferOffsetAlignment, limits.minStorageBufferOffsetAlignment}),
      requirements);
}

} // namespace

void report_requirements(VkDeviceSize size, VkDeviceSize alignment,
                         VkMemoryRequirements2 &requirements)
{
   requirements.memoryRequirements = {(size + alignment - 1) / alignment * alignment, alignment, 1};
   if (auto *dedicated = find_in_chain<VkMemoryDedicatedRequirements>(requirements.pNext))
      *dedicated = {dedicated->sType, dedicated->pNext, false, false};
}

VkResult allocate_memory(VkDevice device, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *callbacks, VkDeviceMemory *memory)
{
   if (info->allocationSize > device->physical->capabilities().memory_bytes)
      return VK_ERROR_OUT_OF_DEVICE_MEMORY;
   return device->create(callbacks, memory, *device->driver, info->allocationSize);
}

void free_memory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, memory);
}

// All memory is always mapped, and coherent.

VkResult map_memory(VkDevice, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize,
                    VkMemoryMapFlags, void **data)
{
   *data = memory->block->data + offset;
   return VK_SUCCESS;
}

void unmap_memory(VkDevice, VkDeviceMemory) {}

VkResult flush_mapped_memory_ranges(VkDevice, uint32_t, const VkMappedMemoryRange *)
{
   return VK_SUCCESS;
}

VkResult invalidate_mapped_memory_ranges(VkDevice, uint32_t, const VkMappedMemoryRange *)
{
   return VK_SUCCESS;
}

void get_device_memory_commitment(VkDevice, VkDeviceMemory memory, VkDeviceSize *bytes)
{
   *bytes = memory->block->size;
}

// 0 says that an address cannot be captured for replay.

uint64_t get_device_memory_opaque_capture_address(VkDevice,
                                                  const VkDeviceMemoryOpaqueCaptureAddressInfo *)
{
   return 0;
}

uint64_t get_buffer_opaque_capture_address(VkDevice, const VkBufferDeviceAddressInfo *)
{
   return 0;
}

VkResult create_buffer(VkDevice device, const VkBufferCreateInfo *info,
                       const VkAllocationCallbacks *callbacks, VkBuffer *buffer)
{
   if (info->size > device->physical->properties.maxBufferSize)
      return VK_ERROR_OUT_OF_DEVICE_MEMORY;
   return device->create(callbacks, buffer, info->size);
}

void destroy_buffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, buffer);
}

void get_buffer_memory_requirements(VkDevice device, VkBuffer buffer,
                                    VkMemoryRequirements *requirements)
{
   VkMemoryRequirements2 answer{};
   report_buffer_requirements(*device, buffer->size, answer);
   *requirements = answer.memoryRequirements;
}

void get_buffer_memory_requirements2(VkDevice device, const VkBufferMemoryRequirementsInfo2 *info,
                                     VkMemoryRequirements2 *requirements)
{
   report_buffer_requirements(*device, info->buffer->size, *requirements);
}

void get_device_buffer_memory_requirements(VkDevice device,
                                           const VkDeviceBufferMemoryRequirements *info,
                                           VkMemoryRequirements2 *requirements)
{
   report_buffer_requirements(*device, info->pCreateInfo->size, *requirements);
}

VkResult bind_buffer_memory(VkDevice, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset)
{
   buffer->address = memory->block->address + offset;
   return VK_SUCCESS;
}

VkResult bind_buffer_memory2(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo *infos)
{
   for (const VkBindBufferMemoryInfo &info : std::span(infos, count))
      bind_buffer_memory(device, info.buffer, info.memory, info.memoryOffset);
   return VK_SUCCESS;
}

VkDeviceAddress get_buffer_device_address(VkDevice, const VkBufferDeviceAddressInfo *info)
{
   return info->buffer->address;
}

VkResult create_buffer_view(VkDevice device, const VkBufferViewCreateInfo *info,
                            const VkAllocationCallbacks *callbacks, VkBufferView *view)
{
   return device->create(
      callbacks, view,
      gallium::texel_buffer_view{range_in(info->buffer, info->offset, info->range), info->format});
}

void destroy_buffer_view(VkDevice device, VkBufferView view, const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, view);
}

} // namespace tepui::vulkan
