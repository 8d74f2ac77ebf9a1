#pragma once

#include <vulkan/vulkan_core.h>
#include <xcb/xcb.h>

#include <cstddef>
#include <optional>
#include <vector>

namespace tepui::gallium {

/// Rows of B8G8R8A8 pixels in host memory.
struct picture {
   const std::byte *top_row;
   /// Negative if the bottom row comes first in memory, as in OpenGL.
   ptrdiff_t row_pitch;
   VkExtent2D extent;
};

/// Whether the visual's pixels are B8G8R8A8, with or without the alpha.
bool can_show_on_visual(xcb_connection_t *connection, xcb_visualid_t visual);
bool can_show_on_window(xcb_connection_t *connection, xcb_window_t window);

/// Of a window or pixmap; nothing if it is gone. It takes a round trip.
std::optional<VkExtent2D> drawable_extent(xcb_connection_t *connection, xcb_drawable_t drawable);

/// Shows pictures in an X window or pixmap. The connection must outlive it.
class x11_window {
public:
   /// Throws VK_ERROR_SURFACE_LOST_KHR if there is no such drawable.
   x11_window(xcb_connection_t *connection, xcb_drawable_t drawable);
   x11_window(const x11_window &) = delete;
   ~x11_window();

   /// Puts the picture at the top left. Returns the drawable's size, or nothing if it is gone.
   std::optional<VkExtent2D> show(const picture &shown);

private:
   const std::byte *packed_rows(const picture &shown, uint32_t first, uint32_t count);

   xcb_connection_t *connection;
   xcb_drawable_t drawable;
   xcb_gcontext_t context;
   uint8_t depth;
   std::vector<std::byte> band;
};

} // namespace tepui::gallium
