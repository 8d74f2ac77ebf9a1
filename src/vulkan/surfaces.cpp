#include "vulkan/window_system.h"

// From Xlib-xcb.h, which would bring in all of Xlib's macros.
extern "C" xcb_connection_t *XGetXCBConnection(Display *display);

namespace tepui::vulkan {
namespace {

constexpr VkSurfaceFormatKHR surface_formats[] = {
   {VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
   {VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
};

/// None of them waits for a vertical blank.
constexpr VkPresentModeKHR present_modes[] = {
   VK_PRESENT_MODE_IMMEDIATE_KHR,
   VK_PRESENT_MODE_MAILBOX_KHR,
   VK_PRESENT_MODE_FIFO_KHR,
   VK_PRESENT_MODE_FIFO_RELAXED_KHR,
};

/// The current extent of a surface that takes its swapchain's.
constexpr VkExtent2D any_extent{UINT32_MAX, UINT32_MAX};

VkImageUsageFlags presentable_usage(const physical_device &device)
{
   const bool can_store = device.adapter->supported(VK_FORMAT_B8G8R8A8_UNORM).image &
                          VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT;
   return VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
          VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
          VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT | (can_store ? VK_IMAGE_USAGE_STORAGE_BIT : 0);
}

} // namespace

VkResult create_headless_surface(VkInstance instance, const VkHeadlessSurfaceCreateInfoEXT *,
                                 const VkAllocationCallbacks *callbacks, VkSurfaceKHR *surface)
{
   return instance->create(callbacks, surface);
}

VkResult create_xcb_surface(VkInstance instance, const VkXcbSurfaceCreateInfoKHR *info,
                            const VkAllocationCallbacks *callbacks, VkSurfaceKHR *surface)
{
   return instance->create(callbacks, surface, info->connection, info->window);
}

VkResult create_xlib_surface(VkInstance instance, const VkXlibSurfaceCreateInfoKHR *info,
                             const VkAllocationCallbacks *callbacks, VkSurfaceKHR *surface)
{
   return instance->create(callbacks, surface, XGetXCBConnection(info->dpy), info->window);
}

void destroy_surface(VkInstance instance, VkSurfaceKHR surface,
                     const VkAllocationCallbacks *callbacks)
{
   instance->destroy(callbacks, surface);
}

VkBool32 get_physical_device_xcb_presentation_support(VkPhysicalDevice device, uint32_t,
                                                      xcb_connection_t *connection,
                                                      xcb_visualid_t visual)
{
   return device->extensions.has(extension::KHR_swapchain) &&
          gallium::can_show_on_visual(connection, visual);
}

VkBool32 get_physical_device_xlib_presentation_support(VkPhysicalDevice device, uint32_t family,
                                                       Display *display, VisualID visual)
{
   return get_physical_device_xcb_presentation_support(device, family, XGetXCBConnection(display),
                                                       visual);
}

VkResult get_physical_device_surface_support(VkPhysicalDevice device, uint32_t,
                                             VkSurfaceKHR surface, VkBool32 *is_supported)
{
   *is_supported =
      device->extensions.has(extension::KHR_swapchain) &&
      (!surface->connection || gallium::can_show_on_window(surface->connection, surface->window));
   return VK_SUCCESS;
}

VkResult get_physical_device_surface_capabilities(VkPhysicalDevice device, VkSurfaceKHR surface,
                                                  VkSurfaceCapabilitiesKHR *capabilities)
{
   const uint32_t side = device->limits().maxImageDimension2D;
   *capabilities = {
      .minImageCount = 2,
      .currentExtent = any_extent,
      .minImageExtent = {1, 1},
      .maxImageExtent = {side, side},
      .maxImageArrayLayers = 1,
      .supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
      .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
      .supportedCompositeAlpha =
         VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR | VK_COMPOSITE_ALPHA_INHERIT_BIT_KHR,
      .supportedUsageFlags = presentable_usage(*device),
   };
   if (!surface->connection)
      return VK_SUCCESS;

   const auto extent = gallium::drawable_extent(surface->connection, surface->window);
   if (!extent)
      return VK_ERROR_SURFACE_LOST_KHR;
   capabilities->currentExtent = *extent;
   capabilities->minImageExtent = *extent;
   capabilities->maxImageExtent = *extent;
   return VK_SUCCESS;
}

VkResult get_physical_device_surface_capabilities2(VkPhysicalDevice device,
                                                   const VkPhysicalDeviceSurfaceInfo2KHR *info,
                                                   VkSurfaceCapabilities2KHR *capabilities)
{
   return get_physical_device_surface_capabilities(device, info->surface,
                                                   &capabilities->surfaceCapabilities);
}

VkResult get_physical_device_surface_formats(VkPhysicalDevice, VkSurfaceKHR, uint32_t *count,
                                             VkSurfaceFormatKHR *formats)
{
   return copy_array(surface_formats, count, formats);
}

VkResult get_physical_device_surface_formats2(VkPhysicalDevice,
                                              const VkPhysicalDeviceSurfaceInfo2KHR *,
                                              uint32_t *count, VkSurfaceFormat2KHR *formats)
{
   return fill_array(std::size(surface_formats), count, formats,
                     [](auto &element, uint32_t i) { element.surfaceFormat = surface_formats[i]; });
}

VkResult get_physical_device_surface_present_modes(VkPhysicalDevice, VkSurfaceKHR, uint32_t *count,
                                                   VkPresentModeKHR *modes)
{
   return copy_array(present_modes, count, modes);
}

VkResult get_physical_device_present_rectangles(VkPhysicalDevice device, VkSurfaceKHR surface,
                                                uint32_t *count, VkRect2D *rectangles)
{
   VkSurfaceCapabilitiesKHR capabilities;
   const bool exists =
      get_physical_device_surface_capabilities(device, surface, &capabilities) == VK_SUCCESS;
   return fill_array(exists, count, rectangles, [&](VkRect2D &rectangle, uint32_t) {
      rectangle = {{}, capabilities.maxImageExtent};
   });
}

VkResult get_device_group_present_capabilities(VkDevice,
                                               VkDeviceGroupPresentCapabilitiesKHR *capabilities)
{
   *capabilities = {
      capabilities->sType, capabilities->pNext, {1}, VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR};
   return VK_SUCCESS;
}

VkResult get_device_group_surface_present_modes(VkDevice, VkSurfaceKHR,
                                                VkDeviceGroupPresentModeFlagsKHR *modes)
{
   *modes = VK_DEVICE_GROUP_PRESENT_MODE_LOCAL_BIT_KHR;
   return VK_SUCCESS;
}

} // namespace tepui::vulkan
