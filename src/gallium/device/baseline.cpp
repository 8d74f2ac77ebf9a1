#include "gallium/device/baseline.h"

namespace tepui::gallium {

namespace {

/// Descriptors are bytes in memory, so there is no real bound.
constexpr uint32_t many_descriptors = 1 << 20;
constexpr uint32_t max_extent = 1 << (max_image_levels - 1);
constexpr uint32_t varying_components = 128;
constexpr uint32_t max_workgroup_invocations = 1024;
constexpr VkSampleCountFlags sample_counts = VK_SAMPLE_COUNT_1_BIT | VK_SAMPLE_COUNT_4_BIT;

void set_resource_limits(VkPhysicalDeviceLimits &limits)
{
   limits.maxImageDimension1D = max_extent;
   limits.maxImageDimension2D = max_extent;
   limits.maxImageDimension3D = 2048;
   limits.maxImageDimensionCube = max_extent;
   limits.maxImageArrayLayers = 2048;
   limits.maxTexelBufferElements = 1 << 27;
   limits.maxUniformBufferRange = 1 << 16;
   limits.maxStorageBufferRange = INT32_MAX;
   limits.maxPushConstantsSize = max_push_constant_bytes;
   limits.maxMemoryAllocationCount = UINT32_MAX;
   limits.maxSamplerAllocationCount = many_descriptors;
   limits.bufferImageGranularity = 1;
   limits.maxBoundDescriptorSets = max_bound_sets;
   limits.maxPerStageDescriptorSamplers = many_descriptors;
   limits.maxPerStageDescriptorUniformBuffers = many_descriptors;
   limits.maxPerStageDescriptorStorageBuffers = many_descriptors;
   limits.maxPerStageDescriptorSampledImages = many_descriptors;
   limits.maxPerStageDescriptorStorageImages = many_descriptors;
   limits.maxPerStageDescriptorInputAttachments = many_descriptors;
   limits.maxPerStageResources = many_descriptors;
   limits.maxDescriptorSetSamplers = many_descriptors;
   limits.maxDescriptorSetUniformBuffers = many_descriptors;
   limits.maxDescriptorSetUniformBuffersDynamic = max_dynamic_buffers / 2;
   limits.maxDescriptorSetStorageBuffers = many_descriptors;
   limits.maxDescriptorSetStorageBuffersDynamic = max_dynamic_buffers / 2;
   limits.maxDescriptorSetSampledImages = many_descriptors;
   limits.maxDescriptorSetStorageImages = many_descriptors;
   limits.maxDescriptorSetInputAttachments = many_descriptors;
   limits.minMemoryMapAlignment = 256;
   limits.minTexelBufferOffsetAlignment = 16;
   limits.minUniformBufferOffsetAlignment = 16;
   limits.minStorageBufferOffsetAlignment = 16;
   limits.optimalBufferCopyOffsetAlignment = 64;
   limits.optimalBufferCopyRowPitchAlignment = 64;
   limits.nonCoherentAtomSize = 64;

   limits.subTexelPrecisionBits = 8;
   limits.mipmapPrecisionBits = 8;
   limits.maxSamplerLodBias = 16;
   limits.maxSamplerAnisotropy = 16;
   limits.minTexelOffset = -32;
   limits.maxTexelOffset = 31;
   limits.minTexelGatherOffset = -32;
   limits.maxTexelGatherOffset = 31;
   limits.sampledImageColorSampleCounts = sample_counts;
   limits.sampledImageIntegerSampleCounts = sample_counts;
   limits.sampledImageDepthSampleCounts = sample_counts;
   limits.sampledImageStencilSampleCounts = sample_counts;
   limits.storageImageSampleCounts = sample_counts;
}

void set_stage_limits(VkPhysicalDeviceLimits &limits)
{
   limits.maxVertexInputAttributes = 32;
   limits.maxVertexInputBindings = max_vertex_buffers;
   limits.maxVertexInputAttributeOffset = 2047;
   limits.maxVertexInputBindingStride = 2048;
   limits.maxVertexOutputComponents = varying_components;
   limits.maxDrawIndexedIndexValue = UINT32_MAX;
   limits.maxDrawIndirectCount = UINT32_MAX;
   limits.maxFragmentInputComponents = varying_components;
   limits.maxFragmentOutputAttachments = max_color_attachments;
   limits.maxFragmentDualSrcAttachments = 1;
   limits.maxFragmentCombinedOutputResources = many_descriptors;
   limits.maxComputeSharedMemorySize = 1 << 16;
   limits.maxComputeWorkGroupInvocations = max_workgroup_invocations;
   for (unsigned axis = 0; axis < 3; axis++) {
      limits.maxComputeWorkGroupCount[axis] = 65535;
      limits.maxComputeWorkGroupSize[axis] = max_workgroup_invocations;
   }
   limits.timestampComputeAndGraphics = true;
   limits.timestampPeriod = 1;
   limits.discreteQueuePriorities = 2;
}

void set_raster_limits(VkPhysicalDeviceLimits &limits)
{
   limits.subPixelPrecisionBits = 8;
   limits.maxViewports = max_viewports;
   limits.maxViewportDimensions[0] = limits.maxViewportDimensions[1] = max_extent;
   limits.viewportBoundsRange[0] = -2.0F * max_extent;
   limits.viewportBoundsRange[1] = 2.0F * max_extent - 1;
   limits.viewportSubPixelBits = 8;
   limits.minInterpolationOffset = -0.5F;
   limits.maxInterpolationOffset = 0.5F;
   limits.subPixelInterpolationOffsetBits = 8;
   limits.maxFramebufferWidth = max_extent;
   limits.maxFramebufferHeight = max_extent;
   limits.maxFramebufferLayers = 2048;
   limits.framebufferColorSampleCounts = sample_counts;
   limits.framebufferDepthSampleCounts = sample_counts;
   limits.framebufferStencilSampleCounts = sample_counts;
   limits.framebufferNoAttachmentsSampleCounts = sample_counts;
   limits.maxColorAttachments = max_color_attachments;
   limits.maxSampleMaskWords = 1;
   limits.maxClipDistances = 8;
   limits.maxCullDistances = 8;
   limits.maxCombinedClipAndCullDistances = 8;
   limits.pointSizeRange[0] = 1;
   limits.pointSizeRange[1] = 1024;
   limits.pointSizeGranularity = 1.0F / 128;
   limits.lineWidthRange[0] = 1;
   limits.lineWidthRange[1] = 256;
   limits.lineWidthGranularity = 1.0F / 128;
   limits.standardSampleLocations = true;
}

void set_properties(VkPhysicalDeviceVulkan11Properties &properties)
{
   properties.subgroupSupportedStages =
      VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT;
   properties.subgroupSupportedOperations =
      VK_SUBGROUP_FEATURE_BASIC_BIT | VK_SUBGROUP_FEATURE_VOTE_BIT |
      VK_SUBGROUP_FEATURE_ARITHMETIC_BIT | VK_SUBGROUP_FEATURE_BALLOT_BIT |
      VK_SUBGROUP_FEATURE_SHUFFLE_BIT | VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT |
      VK_SUBGROUP_FEATURE_CLUSTERED_BIT | VK_SUBGROUP_FEATURE_QUAD_BIT;
   properties.pointClippingBehavior = VK_POINT_CLIPPING_BEHAVIOR_ALL_CLIP_PLANES;
   properties.maxMultiviewViewCount = 16;
   properties.maxMultiviewInstanceIndex = INT32_MAX;
   properties.maxPerSetDescriptors = many_descriptors;
}

void set_properties(VkPhysicalDeviceVulkan12Properties &properties)
{
   properties.denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
   properties.roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
   properties.maxUpdateAfterBindDescriptorsInAllPools = UINT32_MAX;
   properties.robustBufferAccessUpdateAfterBind = true;
   properties.maxPerStageDescriptorUpdateAfterBindSamplers = many_descriptors;
   properties.maxPerStageDescriptorUpdateAfterBindUniformBuffers = many_descriptors;
   properties.maxPerStageDescriptorUpdateAfterBindStorageBuffers = many_descriptors;
   properties.maxPerStageDescriptorUpdateAfterBindSampledImages = many_descriptors;
   properties.maxPerStageDescriptorUpdateAfterBindStorageImages = many_descriptors;
   properties.maxPerStageDescriptorUpdateAfterBindInputAttachments = many_descriptors;
   properties.maxPerStageUpdateAfterBindResources = many_descriptors;
   properties.maxDescriptorSetUpdateAfterBindSamplers = many_descriptors;
   properties.maxDescriptorSetUpdateAfterBindUniformBuffers = many_descriptors;
   properties.maxDescriptorSetUpdateAfterBindUniformBuffersDynamic = max_dynamic_buffers / 2;
   properties.maxDescriptorSetUpdateAfterBindStorageBuffers = many_descriptors;
   properties.maxDescriptorSetUpdateAfterBindStorageBuffersDynamic = max_dynamic_buffers / 2;
   properties.maxDescriptorSetUpdateAfterBindSampledImages = many_descriptors;
   properties.maxDescriptorSetUpdateAfterBindStorageImages = many_descriptors;
   properties.maxDescriptorSetUpdateAfterBindInputAttachments = many_descriptors;
   properties.supportedStencilResolveModes =
      VK_RESOLVE_MODE_SAMPLE_ZERO_BIT | VK_RESOLVE_MODE_MIN_BIT | VK_RESOLVE_MODE_MAX_BIT;
   properties.supportedDepthResolveModes =
      properties.supportedStencilResolveModes | VK_RESOLVE_MODE_AVERAGE_BIT;
   properties.independentResolveNone = true;
   properties.independentResolve = true;
   properties.filterMinmaxSingleComponentFormats = true;
   properties.filterMinmaxImageComponentMapping = true;
   properties.maxTimelineSemaphoreValueDifference = UINT64_MAX;
   properties.framebufferIntegerColorSampleCounts = sample_counts;
}

void set_properties(VkPhysicalDeviceVulkan13Properties &properties)
{
   properties.requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT;
   properties.maxInlineUniformBlockSize = 4096;
   properties.maxPerStageDescriptorInlineUniformBlocks = 32;
   properties.maxPerStageDescriptorUpdateAfterBindInlineUniformBlocks = 32;
   properties.maxDescriptorSetInlineUniformBlocks = 32;
   properties.maxDescriptorSetUpdateAfterBindInlineUniformBlocks = 32;
   properties.maxInlineUniformTotalSize = 32 * 4096;
   properties.storageTexelBufferOffsetAlignmentBytes = 16;
   properties.storageTexelBufferOffsetSingleTexelAlignment = true;
   properties.uniformTexelBufferOffsetAlignmentBytes = 16;
   properties.uniformTexelBufferOffsetSingleTexelAlignment = true;
}

constexpr VkPhysicalDeviceFeatures features10{
   .robustBufferAccess = true,
   .fullDrawIndexUint32 = true,
   .imageCubeArray = true,
   .independentBlend = true,
   .sampleRateShading = true,
   .dualSrcBlend = true,
   .logicOp = true,
   .multiDrawIndirect = true,
   .drawIndirectFirstInstance = true,
   .depthClamp = true,
   .depthBiasClamp = true,
   .fillModeNonSolid = true,
   .depthBounds = true,
   .wideLines = true,
   .largePoints = true,
   .multiViewport = true,
   .samplerAnisotropy = true,
   .textureCompressionBC = true,
   .occlusionQueryPrecise = true,
   .vertexPipelineStoresAndAtomics = true,
   .fragmentStoresAndAtomics = true,
   .shaderImageGatherExtended = true,
   .shaderStorageImageExtendedFormats = true,
   .shaderStorageImageMultisample = true,
   .shaderStorageImageReadWithoutFormat = true,
   .shaderStorageImageWriteWithoutFormat = true,
   .shaderUniformBufferArrayDynamicIndexing = true,
   .shaderSampledImageArrayDynamicIndexing = true,
   .shaderStorageBufferArrayDynamicIndexing = true,
   .shaderStorageImageArrayDynamicIndexing = true,
   .shaderClipDistance = true,
   .shaderCullDistance = true,
   .shaderFloat64 = true,
   .shaderInt64 = true,
   .shaderInt16 = true,
   .shaderResourceMinLod = true,
   .inheritedQueries = true,
};

constexpr VkPhysicalDeviceVulkan11Features features11{
   .storageBuffer16BitAccess = true,
   .uniformAndStorageBuffer16BitAccess = true,
   .storagePushConstant16 = true,
   .storageInputOutput16 = true,
   .multiview = true,
   .shaderDrawParameters = true,
};

constexpr VkPhysicalDeviceVulkan12Features features12{
   .samplerMirrorClampToEdge = true,
   .drawIndirectCount = true,
   .storageBuffer8BitAccess = true,
   .uniformAndStorageBuffer8BitAccess = true,
   .storagePushConstant8 = true,
   .shaderBufferInt64Atomics = true,
   .shaderSharedInt64Atomics = true,
   .shaderFloat16 = true,
   .shaderInt8 = true,
   .descriptorIndexing = true,
   .shaderInputAttachmentArrayDynamicIndexing = true,
   .shaderUniformTexelBufferArrayDynamicIndexing = true,
   .shaderStorageTexelBufferArrayDynamicIndexing = true,
   .shaderUniformBufferArrayNonUniformIndexing = true,
   .shaderSampledImageArrayNonUniformIndexing = true,
   .shaderStorageBufferArrayNonUniformIndexing = true,
   .shaderStorageImageArrayNonUniformIndexing = true,
   .shaderInputAttachmentArrayNonUniformIndexing = true,
   .shaderUniformTexelBufferArrayNonUniformIndexing = true,
   .shaderStorageTexelBufferArrayNonUniformIndexing = true,
   .descriptorBindingUniformBufferUpdateAfterBind = true,
   .descriptorBindingSampledImageUpdateAfterBind = true,
   .descriptorBindingStorageImageUpdateAfterBind = true,
   .descriptorBindingStorageBufferUpdateAfterBind = true,
   .descriptorBindingUniformTexelBufferUpdateAfterBind = true,
   .descriptorBindingStorageTexelBufferUpdateAfterBind = true,
   .descriptorBindingUpdateUnusedWhilePending = true,
   .descriptorBindingPartiallyBound = true,
   .descriptorBindingVariableDescriptorCount = true,
   .runtimeDescriptorArray = true,
   .samplerFilterMinmax = true,
   .scalarBlockLayout = true,
   .imagelessFramebuffer = true,
   .uniformBufferStandardLayout = true,
   .shaderSubgroupExtendedTypes = true,
   .separateDepthStencilLayouts = true,
   .hostQueryReset = true,
   .timelineSemaphore = true,
   .bufferDeviceAddress = true,
   .vulkanMemoryModel = true,
   .vulkanMemoryModelDeviceScope = true,
   .vulkanMemoryModelAvailabilityVisibilityChains = true,
   .shaderOutputViewportIndex = true,
   .shaderOutputLayer = true,
   .subgroupBroadcastDynamicId = true,
};

constexpr VkPhysicalDeviceVulkan13Features features13{
   .robustImageAccess = true,
   .inlineUniformBlock = true,
   .descriptorBindingInlineUniformBlockUpdateAfterBind = true,
   .pipelineCreationCacheControl = true,
   .privateData = true,
   .shaderDemoteToHelperInvocation = true,
   .shaderTerminateInvocation = true,
   .subgroupSizeControl = true,
   .computeFullSubgroups = true,
   .synchronization2 = true,
   .shaderZeroInitializeWorkgroupMemory = true,
   .dynamicRendering = true,
   .shaderIntegerDotProduct = true,
   .maintenance4 = true,
};

} // namespace

capabilities baseline_capabilities(uint64_t max_allocation_bytes)
{
   capabilities common{.features = features10,
                       .features11 = features11,
                       .features12 = features12,
                       .features13 = features13,
                       .has_graphics = true};
   common.properties.apiVersion = VK_API_VERSION_1_3;
   set_resource_limits(common.properties.limits);
   set_stage_limits(common.properties.limits);
   set_raster_limits(common.properties.limits);
   set_properties(common.properties11);
   set_properties(common.properties12);
   set_properties(common.properties13);
   common.properties11.maxMemoryAllocationSize = max_allocation_bytes;
   common.properties13.maxBufferSize = max_allocation_bytes;
   return common;
}

} // namespace tepui::gallium
