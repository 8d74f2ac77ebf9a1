#pragma once

#include "gallium/winsys/x11/window.h"
#include "vulkan/resources.h"

namespace tepui::vulkan {

struct surface : object {
   surface() = default;
   surface(xcb_connection_t *connection, xcb_window_t window)
      : connection(connection), window(window)
   {
   }

   /// Null for a headless surface.
   xcb_connection_t *connection = nullptr;
   xcb_window_t window = 0;
};

/// Presenting waits for the picture and copies it out, so an image is free again at once.
struct swapchain : object {
   struct presentable {
      presentable(gallium::device &driver, const VkImageCreateInfo &info);

      VkImage_T image;
      std::unique_ptr<gallium::memory> memory;
   };

   swapchain(gallium::device &driver, const VkSwapchainCreateInfoKHR &info);

   VkResult present(uint32_t index);

   std::deque<presentable> images;
   /// The longest unused first.
   std::deque<uint32_t> free_images;
   std::optional<gallium::x11_window> window;
   /// What presenting last found out about the window.
   VkResult status = VK_SUCCESS;
};

} // namespace tepui::vulkan

TEPUI_HANDLE(VkSurfaceKHR, surface);
TEPUI_HANDLE(VkSwapchainKHR, swapchain);
