#include "gallium/drivers/cpu/capabilities.h"

#include "compiler/targets/cpu/abi.h"
#include "gallium/device/baseline.h"
#include "gallium/device/identity.h"

#include <fmt/format.h>
#include <unistd.h>

namespace tepui::gallium::cpu {

namespace {

void set_stage_limits(VkPhysicalDeviceLimits &limits)
{
   const uint32_t varying_components = limits.maxVertexOutputComponents;
   limits.maxTessellationGenerationLevel = 64;
   limits.maxTessellationPatchSize = 32;
   limits.maxTessellationControlPerVertexInputComponents = varying_components;
   limits.maxTessellationControlPerVertexOutputComponents = varying_components;
   limits.maxTessellationControlPerPatchOutputComponents = varying_components;
   limits.maxTessellationControlTotalOutputComponents = 4096;
   limits.maxTessellationEvaluationInputComponents = varying_components;
   limits.maxTessellationEvaluationOutputComponents = varying_components;
   limits.maxGeometryShaderInvocations = 32;
   limits.maxGeometryInputComponents = varying_components;
   limits.maxGeometryOutputComponents = varying_components;
   limits.maxGeometryOutputVertices = 1024;
   limits.maxGeometryTotalOutputComponents = 1024;
}

void set_subgroups(capabilities &host)
{
   host.properties11.subgroupSize = host::lane_count();
   host.properties11.subgroupSupportedStages |= VK_SHADER_STAGE_ALL_GRAPHICS;
   host.properties13.minSubgroupSize = host::lane_count();
   host.properties13.maxSubgroupSize = host::lane_count();
   host.properties13.maxComputeWorkgroupSubgroups =
      host.properties.limits.maxComputeWorkGroupInvocations / host::lane_count();
}

constexpr extended_features extended{
   .transform_feedback = true,
   .conditional_rendering = true,
   .provoking_vertex = true,
   .depth_clip_control = true,
   .line_rasterization = true,
   .custom_border_color = true,
   .vertex_attribute_divisor = true,
   .index_type_uint8 = true,
   .primitive_topology_list_restart = true,
   .primitives_generated_query = true,
   .non_seamless_cube_map = true,
   .robustness2 = true,
   .shader_stencil_export = true,
   .post_depth_coverage = true,
   .shader_atomic_float = true,
   .shader_clock = true,
   .framebuffer_fetch = true,
};

} // namespace

capabilities host_capabilities()
{
   capabilities host = baseline_capabilities(max_allocation_bytes);
   identify(host, fmt::format("Tepui CPU ({} lanes)", host::lane_count()));
   host.properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_CPU;
   host.memory_bytes = uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
   host.extended = extended;
   host.features.geometryShader = true;
   host.features.tessellationShader = true;
   host.features.shaderTessellationAndGeometryPointSize = true;
   host.features.alphaToOne = true;
   host.features.textureCompressionETC2 = true;
   host.features.textureCompressionASTC_LDR = true;
   host.features.variableMultisampleRate = true;
   host.features.pipelineStatisticsQuery = true;
   host.features11.multiviewGeometryShader = true;
   host.features11.multiviewTessellationShader = true;
   host.properties.limits.strictLines = true;
   set_stage_limits(host.properties.limits);
   set_subgroups(host);
   host.properties12.shaderRoundingModeRTEFloat32 = true;
   return host;
}

} // namespace tepui::gallium::cpu
