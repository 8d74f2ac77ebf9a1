// The core commands of features that no device offers: sparse resources and YCbCr conversion.

#include "gallium/device/adapter.h"
#include "vulkan/registry.h"

namespace tepui::vulkan {

void get_physical_device_sparse_image_format_properties(VkPhysicalDevice, VkFormat, VkImageType,
                                                        VkSampleCountFlagBits, VkImageUsageFlags,
                                                        VkImageTiling, uint32_t *count,
                                                        VkSparseImageFormatProperties *)
{
   *count = 0;
}

void get_physical_device_sparse_image_format_properties2(
   VkPhysicalDevice, const VkPhysicalDeviceSparseImageFormatInfo2 *, uint32_t *count,
   VkSparseImageFormatProperties2 *)
{
   *count = 0;
}

void get_image_sparse_memory_requirements(VkDevice, VkImage, uint32_t *count,
                                          VkSparseImageMemoryRequirements *)
{
   *count = 0;
}

void get_image_sparse_memory_requirements2(VkDevice, const VkImageSparseMemoryRequirementsInfo2 *,
                                           uint32_t *count, VkSparseImageMemoryRequirements2 *)
{
   *count = 0;
}

void get_device_image_sparse_memory_requirements(VkDevice, const VkDeviceImageMemoryRequirements *,
                                                 uint32_t *count,
                                                 VkSparseImageMemoryRequirements2 *)
{
   *count = 0;
}

VkResult queue_bind_sparse(VkQueue, uint32_t, const VkBindSparseInfo *, VkFence)
{
   throw gallium::device_error(VK_ERROR_FEATURE_NOT_PRESENT, "sparseBinding is not supported");
}

VkResult create_sampler_ycbcr_conversion(VkDevice, const VkSamplerYcbcrConversionCreateInfo *,
                                         const VkAllocationCallbacks *, VkSamplerYcbcrConversion *)
{
   throw gallium::device_error(VK_ERROR_FEATURE_NOT_PRESENT,
                               "samplerYcbcrConversion is not supported");
}

void destroy_sampler_ycbcr_conversion(VkDevice, VkSamplerYcbcrConversion,
                                      const VkAllocationCallbacks *)
{
}

} // namespace tepui::vulkan
