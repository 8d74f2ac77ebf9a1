// What a device offers: its adapter's capabilities, and what the front end adds.

#include "vulkan/descriptors.h"
#include "vulkan/instance.h"

#include <algorithm>

namespace tepui::vulkan {
namespace {

template <typename Structure>
void import_members(std::span<const member_place> places, Structure members, void *set)
{
   members.sType = structure_type<Structure>;
   copy_into_set(places, &members, set);
}

void export_members(std::span<const member_place> places, const void *set, void *chain)
{
   for (auto *link = static_cast<VkBaseOutStructure *>(chain); link; link = link->pNext)
      copy_from_set(places, set, link);
}

/// These ask nothing of a device.
void add_front_end_features(feature_set &has, const gallium::capabilities &device)
{
   has.hostQueryReset = true;
   has.timelineSemaphore = true;
   has.imagelessFramebuffer = true;
   has.separateDepthStencilLayouts = true;
   has.pipelineCreationCacheControl = true;
   has.pipelineExecutableInfo = true;
   has.privateData = true;
   has.synchronization2 = true;
   has.dynamicRendering = true;
   has.maintenance4 = device.properties.apiVersion >= VK_API_VERSION_1_1;
   has.texelBufferAlignment = device.properties13.storageTexelBufferOffsetAlignmentBytes != 0;

   has.extendedDynamicState = device.has_graphics;
   has.extendedDynamicState2 = device.has_graphics;
   has.extendedDynamicState2LogicOp = has.logicOp;
   has.extendedDynamicState2PatchControlPoints = has.tessellationShader;
   has.attachmentFeedbackLoopLayout = device.has_graphics;
   has.colorWriteEnable = device.has_graphics;
   has.multiDraw = device.has_graphics;
   has.image2DViewOf3D = device.has_graphics;
   has.sampler2DViewOf3D = device.has_graphics;
}

void add_extended_features(feature_set &has, const gallium::extended_features &device)
{
   has.transformFeedback = device.transform_feedback;
   has.geometryStreams = device.transform_feedback && has.geometryShader;
   has.conditionalRendering = device.conditional_rendering;
   has.inheritedConditionalRendering = device.conditional_rendering;
   has.provokingVertexLast = device.provoking_vertex;
   has.transformFeedbackPreservesProvokingVertex = device.provoking_vertex && has.transformFeedback;
   has.depthClipControl = device.depth_clip_control;
   has.depthClipEnable = device.depth_clip_control;
   has.rectangularLines = device.line_rasterization;
   has.bresenhamLines = device.line_rasterization;
   has.stippledRectangularLines = device.line_rasterization;
   has.stippledBresenhamLines = device.line_rasterization;
   has.customBorderColors = device.custom_border_color;
   has.customBorderColorWithoutFormat = device.custom_border_color;
   has.borderColorSwizzle = device.custom_border_color;
   has.borderColorSwizzleFromImage = device.custom_border_color;
   has.vertexAttributeInstanceRateDivisor = device.vertex_attribute_divisor;
   has.vertexAttributeInstanceRateZeroDivisor = device.vertex_attribute_divisor;
   has.indexTypeUint8 = device.index_type_uint8;
   has.primitiveTopologyListRestart = device.primitive_topology_list_restart;
   has.primitiveTopologyPatchListRestart =
      device.primitive_topology_list_restart && has.tessellationShader;
   has.primitivesGeneratedQuery = device.primitives_generated_query && has.transformFeedback;
   has.primitivesGeneratedQueryWithRasterizerDiscard = has.primitivesGeneratedQuery;
   has.primitivesGeneratedQueryWithNonZeroStreams =
      has.primitivesGeneratedQuery && has.geometryStreams;
   has.nonSeamlessCubeMap = device.non_seamless_cube_map;
   has.robustBufferAccess2 = device.robustness2;
   has.robustImageAccess2 = device.robustness2;
   has.nullDescriptor = device.robustness2;
   has.shaderBufferFloat32Atomics = device.shader_atomic_float;
   has.shaderBufferFloat32AtomicAdd = device.shader_atomic_float;
   has.shaderSharedFloat32Atomics = device.shader_atomic_float;
   has.shaderSharedFloat32AtomicAdd = device.shader_atomic_float;
   has.shaderImageFloat32Atomics = device.shader_atomic_float;
   has.shaderImageFloat32AtomicAdd = device.shader_atomic_float;
   has.shaderSubgroupClock = device.shader_clock;
   has.shaderDeviceClock = device.shader_clock;
}

feature_set features_of(const gallium::adapter &adapter)
{
   const gallium::capabilities &device = adapter.supported();
   feature_set has{};
   import_members(feature_places, VkPhysicalDeviceFeatures2{.features = device.features}, &has);
   import_members(feature_places, device.features11, &has);
   import_members(feature_places, device.features12, &has);
   import_members(feature_places, device.features13, &has);
   add_front_end_features(has, device);
   add_extended_features(has, device.extended);

   const auto is_filtered = [&](VkFormat format) {
      constexpr VkFormatFeatureFlags2 needed =
         VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT | VK_FORMAT_FEATURE_2_BLIT_SRC_BIT;
      return (adapter.supported(format).image & needed) == needed;
   };
   has.formatA4R4G4B4 = is_filtered(VK_FORMAT_A4R4G4B4_UNORM_PACK16);
   has.formatA4B4G4R4 = is_filtered(VK_FORMAT_A4B4G4R4_UNORM_PACK16);
   return has;
}

void add_feedback_properties(property_set &set, const feature_set &has)
{
   const VkPhysicalDeviceLimits &limits = set.properties.limits;
   set.maxTransformFeedbackStreams = has.geometryStreams ? gallium::max_vertex_streams : 1;
   set.maxTransformFeedbackBuffers = gallium::max_feedback_buffers;
   set.maxTransformFeedbackBufferSize = UINT32_MAX;
   set.maxTransformFeedbackStreamDataSize = std::max(512U, limits.maxVertexOutputComponents * 4);
   set.maxTransformFeedbackBufferDataSize = set.maxTransformFeedbackStreamDataSize;
   set.maxTransformFeedbackBufferDataStride = 2048;
   set.transformFeedbackQueries = true;
   set.transformFeedbackStreamsLinesTriangles = has.geometryStreams;
   set.transformFeedbackRasterizationStreamSelect = has.geometryStreams;
   set.transformFeedbackDraw = true;
   set.provokingVertexModePerPipeline = true;
   set.transformFeedbackPreservesTriangleFanProvokingVertex =
      has.transformFeedbackPreservesProvokingVertex;
}

property_set properties_of(const gallium::capabilities &device, const feature_set &has)
{
   property_set set{};
   set.properties = device.properties;
   import_members(property_places, device.properties11, &set);
   import_members(property_places, device.properties12, &set);
   import_members(property_places, device.properties13, &set);

   // No conformance suite has vouched for this driver.
   set.conformanceVersion = {};
   set.maxTimelineSemaphoreValueDifference = UINT64_MAX;
   if (set.maxBufferSize == 0)
      set.maxBufferSize = set.maxMemoryAllocationSize;
   set.maxPushDescriptors = max_push_descriptors;
   set.maxMultiDrawCount = UINT32_MAX;
   set.maxVertexAttribDivisor = UINT32_MAX;
   set.maxCustomBorderColorSamplers = device.properties.limits.maxSamplerAllocationCount;
   set.lineSubPixelPrecisionBits = device.properties.limits.subPixelPrecisionBits;
   // A descriptor's range is never rounded.
   set.robustStorageBufferAccessSizeAlignment = 1;
   set.robustUniformBufferAccessSizeAlignment = 1;
   add_feedback_properties(set, has);
   return set;
}

extension_set extensions_of(const gallium::capabilities &device, const feature_set &has)
{
   extension_set present;
#define INSTANCE_EXTENSION(name)
#define DEVICE_EXTENSION(name, condition) present.set(extension::name, (condition) != 0);
#include "vulkan/extensions.inc"
   return present;
}

VkQueueFamilyProperties queue_family_of(const gallium::capabilities &device)
{
   const VkQueueFlags graphics = device.has_graphics ? VK_QUEUE_GRAPHICS_BIT : 0;
   return {
      .queueFlags = graphics | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
      .queueCount = 1,
      .timestampValidBits = device.properties.limits.timestampComputeAndGraphics ? 64U : 0U,
      .minImageTransferGranularity = {1, 1, 1},
   };
}

} // namespace

physical_device::physical_device(VkInstance owner, std::unique_ptr<gallium::adapter> driver)
   : instance(owner), adapter(std::move(driver)), features(features_of(*adapter)),
     properties(properties_of(capabilities(), features)),
     extensions(extensions_of(capabilities(), features))
{
}

void get_physical_device_features(VkPhysicalDevice device, VkPhysicalDeviceFeatures *features)
{
   *features = device->capabilities().features;
}

void get_physical_device_features2(VkPhysicalDevice device, VkPhysicalDeviceFeatures2 *features)
{
   export_members(feature_places, &device->features, features);
}

void get_physical_device_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties)
{
   *properties = device->properties.properties;
}

void get_physical_device_properties2(VkPhysicalDevice device,
                                     VkPhysicalDeviceProperties2 *properties)
{
   export_members(property_places, &device->properties, properties);
}

void get_physical_device_queue_family_properties(VkPhysicalDevice device, uint32_t *count,
                                                 VkQueueFamilyProperties *families)
{
   fill_array(1, count, families,
              [&](auto &family, uint32_t) { family = queue_family_of(device->capabilities()); });
}

void get_physical_device_queue_family_properties2(VkPhysicalDevice device, uint32_t *count,
                                                  VkQueueFamilyProperties2 *families)
{
   fill_array(1, count, families, [&](auto &family, uint32_t) {
      family.queueFamilyProperties = queue_family_of(device->capabilities());
   });
}

void get_physical_device_memory_properties(VkPhysicalDevice device,
                                           VkPhysicalDeviceMemoryProperties *properties)
{
   constexpr VkMemoryPropertyFlags flags =
      VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
      VK_MEMORY_PROPERTY_HOST_COHERENT_BIT | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
   *properties = {
      .memoryTypeCount = 1,
      .memoryTypes = {{flags, 0}},
      .memoryHeapCount = 1,
      .memoryHeaps = {{device->capabilities().memory_bytes, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}},
   };
}

void get_physical_device_memory_properties2(VkPhysicalDevice device,
                                            VkPhysicalDeviceMemoryProperties2 *properties)
{
   get_physical_device_memory_properties(device, &properties->memoryProperties);
}

VkResult enumerate_device_extension_properties(VkPhysicalDevice device, const char *layer,
                                               uint32_t *count, VkExtensionProperties *properties)
{
   return layer ? VK_ERROR_LAYER_NOT_PRESENT : device->extensions.enumerate(count, properties);
}

VkResult enumerate_device_layer_properties(VkPhysicalDevice, uint32_t *count,
                                           VkLayerProperties *layers)
{
   return enumerate_instance_layer_properties(count, layers);
}

VkResult get_physical_device_tool_properties(VkPhysicalDevice, uint32_t *count,
                                             VkPhysicalDeviceToolProperties *)
{
   *count = 0;
   return VK_SUCCESS;
}

// No kind of handle can be imported or exported.

void get_physical_device_external_buffer_properties(VkPhysicalDevice,
                                                    const VkPhysicalDeviceExternalBufferInfo *info,
                                                    VkExternalBufferProperties *properties)
{
   properties->externalMemoryProperties = {.compatibleHandleTypes = info->handleType};
}

void get_physical_device_external_fence_properties(VkPhysicalDevice,
                                                   const VkPhysicalDeviceExternalFenceInfo *,
                                                   VkExternalFenceProperties *properties)
{
   *properties = {properties->sType, properties->pNext};
}

void get_physical_device_external_semaphore_properties(
   VkPhysicalDevice, const VkPhysicalDeviceExternalSemaphoreInfo *,
   VkExternalSemaphoreProperties *properties)
{
   *properties = {properties->sType, properties->pNext};
}

} // namespace tepui::vulkan
