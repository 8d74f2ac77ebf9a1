#include "gallium/drivers/intel/capabilities.h"

#include "compiler/api/code_module.h"
#include "gallium/device/baseline.h"
#include "gallium/device/identity.h"
#include "gallium/drivers/intel/program.h"

namespace tepui::gallium::xe {

namespace {

/// The features of graphics that stay are those that Vulkan 1.3 requires of every device.
void keep_compute_features(capabilities &device)
{
   device.has_graphics = false;
   device.features = {
      .robustBufferAccess = true,
      .imageCubeArray = true,
      .samplerAnisotropy = true,
      .textureCompressionETC2 = true,
      .textureCompressionBC = true,
      .shaderImageGatherExtended = true,
      .shaderStorageImageReadWithoutFormat = true,
      .shaderStorageImageWriteWithoutFormat = true,
      .shaderUniformBufferArrayDynamicIndexing = true,
      .shaderSampledImageArrayDynamicIndexing = true,
      .shaderStorageBufferArrayDynamicIndexing = true,
      .shaderStorageImageArrayDynamicIndexing = true,
      .shaderInt64 = true,
      .shaderInt16 = true,
      .shaderResourceMinLod = true,
   };
   device.features11.storageInputOutput16 = false;
   device.features11.shaderDrawParameters = false;
   VkPhysicalDeviceVulkan12Features &features12 = device.features12;
   features12.drawIndirectCount = false;
   features12.shaderInputAttachmentArrayDynamicIndexing = false;
   features12.shaderInputAttachmentArrayNonUniformIndexing = false;
   features12.shaderOutputViewportIndex = false;
   features12.shaderOutputLayer = false;
   // Shared memory has no such messages, and buffers have them only by address.
   features12.shaderBufferInt64Atomics = false;
   features12.shaderSharedInt64Atomics = false;
   device.extended = {
      .custom_border_color = true,
      .non_seamless_cube_map = true,
      .robustness2 = true,
      .shader_atomic_float = true,
   };
}

void lower_limits(capabilities &device)
{
   VkPhysicalDeviceLimits &limits = device.properties.limits;
   limits.maxStorageBufferRange = max_buffer_surface_bytes;
   limits.maxSamplerAllocationCount = 1 << 16;
   limits.minUniformBufferOffsetAlignment = uniform_block_bytes;
   limits.minTexelOffset = -8;
   limits.maxTexelOffset = 7;
   limits.maxViewports = 1;
   limits.storageImageSampleCounts = VK_SAMPLE_COUNT_1_BIT;
   limits.maxComputeSharedMemorySize = intel::shared_bytes_per_workgroup;
   device.properties11.subgroupSupportedStages = VK_SHADER_STAGE_COMPUTE_BIT;
   device.properties11.subgroupSize = default_simd_width;
   device.properties13.minSubgroupSize = 8;
   device.properties13.maxSubgroupSize = 16;
   device.properties13.maxComputeWorkgroupSubgroups = intel::threads_per_workgroup;
}

} // namespace

capabilities capabilities_of(const drm::render_node &node, const i915::chip_info &chip)
{
   capabilities device = baseline_capabilities(max_allocation_bytes);
   identify(device, "Tepui Intel tgl");
   // Code that is made under a limit must not be found in a cache without it.
   device.properties.pipelineCacheUUID[0] ^= register_limit();
   device.properties.vendorID = node.vendor_id;
   device.properties.deviceID = node.device_id;
   device.properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
   device.memory_bytes = chip.memory_bytes;
   keep_compute_features(device);
   lower_limits(device);
   return device;
}

} // namespace tepui::gallium::xe
