#pragma once

#include <vulkan/vulkan_core.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

/// The device interface: what the Vulkan and OpenGL front ends ask of a driver. It is shaped like
/// Vulkan and borrows its enumerations and plain structures, whose `sType` and `pNext` mean nothing
/// here. Where a comment is silent, Vulkan's rules hold, and callers keep to its valid usage.
namespace tepui::gallium {

class device;

/// Any call may throw this or std::bad_alloc, unless it only reads.
class device_error : public std::runtime_error {
public:
   device_error(VkResult result, const std::string &message)
      : std::runtime_error(message), result(result)
   {
   }

   VkResult result;
};

// No device has more than these.
constexpr uint32_t max_color_attachments = 8;
constexpr uint32_t max_viewports = 16;
constexpr uint32_t max_vertex_buffers = 32;
constexpr uint32_t max_feedback_buffers = 4;
constexpr uint32_t max_vertex_streams = 4;
constexpr uint32_t max_bound_sets = 8;
constexpr uint32_t max_dynamic_buffers = 32;
constexpr uint32_t max_push_constant_bytes = 256;
constexpr uint32_t max_image_levels = 15;

/// What a device does beyond Vulkan's core structures. Each is named for the Vulkan or OpenGL
/// extension that it stands for.
struct extended_features {
   bool transform_feedback = false;
   bool conditional_rendering = false;
   bool provoking_vertex = false;
   /// Both depth conventions, and depth clipping apart from clamping.
   bool depth_clip_control = false;
   /// Bresenham and rectangular lines, with or without a stipple.
   bool line_rasterization = false;
   bool custom_border_color = false;
   bool vertex_attribute_divisor = false;
   bool index_type_uint8 = false;
   bool primitive_topology_list_restart = false;
   bool primitives_generated_query = false;
   bool non_seamless_cube_map = false;
   /// With null descriptors.
   bool robustness2 = false;
   bool shader_stencil_export = false;
   bool post_depth_coverage = false;
   bool shader_atomic_float = false;
   bool shader_clock = false;
   /// Fragment outputs that are `is_fetched`, coherently.
   bool framebuffer_fetch = false;
};

/// Only what works is set. The front ends add what is theirs alone to provide.
struct capabilities {
   /// Its `apiVersion` is the highest whose required features and limits the device has.
   VkPhysicalDeviceProperties properties{};
   VkPhysicalDeviceVulkan11Properties properties11{};
   VkPhysicalDeviceVulkan12Properties properties12{};
   VkPhysicalDeviceVulkan13Properties properties13{};
   VkPhysicalDeviceFeatures features{};
   VkPhysicalDeviceVulkan11Features features11{};
   VkPhysicalDeviceVulkan12Features features12{};
   VkPhysicalDeviceVulkan13Features features13{};
   extended_features extended;
   bool has_graphics = false;
   /// There is one kind of memory: local to the device, mapped, and coherent.
   uint64_t memory_bytes = 0;
};

struct format_support {
   /// For both tilings, unless `is_tiled`.
   VkFormatFeatureFlags2 image = 0;
   VkFormatFeatureFlags2 buffer = 0;
   VkSampleCountFlags samples = VK_SAMPLE_COUNT_1_BIT;
   /// Its images cannot be linear, even with one sample.
   bool is_tiled = false;
   /// Its images can be 1D.
   bool has_lines = true;
};

/// A processor that could be used. Any thread may call it.
class adapter {
public:
   virtual ~adapter() = default;

   virtual const capabilities &supported() const = 0;
   virtual format_support supported(VkFormat format) const = 0;
   /// The adapter must outlive it.
   virtual std::unique_ptr<device> open() const = 0;
};

/// Those of every driver, the preferred one first. It does not load the code generator.
std::vector<std::unique_ptr<adapter>> find_adapters();

} // namespace tepui::gallium
