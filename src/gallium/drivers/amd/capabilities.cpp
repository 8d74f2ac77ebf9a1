#include "gallium/drivers/amd/capabilities.h"

#include "compiler/targets/amd/hardware.h"
#include "gallium/device/baseline.h"
#include "gallium/device/identity.h"

#include <fmt/format.h>

namespace tepui::gallium::rdna {

capabilities capabilities_of(const drm::render_node &node, const amdgpu::chip_info &chip)
{
   capabilities gpu = baseline_capabilities(max_allocation_bytes);
   identify(gpu, fmt::format("Tepui AMD {}", chip.processor));
   gpu.properties.vendorID = node.vendor_id;
   gpu.properties.deviceID = node.device_id;
   gpu.properties.deviceType = chip.is_integrated ? VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU
                                                  : VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
   gpu.memory_bytes = chip.memory_bytes;
   gpu.properties11.pointClippingBehavior = VK_POINT_CLIPPING_BEHAVIOR_USER_CLIP_PLANES_ONLY;
   gpu.properties11.subgroupSize = 64;
   gpu.properties13.minSubgroupSize = 32;
   gpu.properties13.maxSubgroupSize = 64;
   gpu.properties13.maxComputeWorkgroupSubgroups = amd::workgroup_invocations / 32;
   gpu.extended = {
      .conditional_rendering = true,
      .provoking_vertex = true,
      .depth_clip_control = true,
      .custom_border_color = true,
      .vertex_attribute_divisor = true,
      .index_type_uint8 = true,
      .primitive_topology_list_restart = true,
      .non_seamless_cube_map = true,
      .robustness2 = true,
      .shader_stencil_export = true,
      .shader_clock = true,
   };
   return gpu;
}

} // namespace tepui::gallium::rdna
