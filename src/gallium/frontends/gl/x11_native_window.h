#pragma once

#include "gallium/frontends/gl/driver.h"
#include "gallium/winsys/x11/window.h"

namespace tepui::gl {

/// An X window or pixmap, for EGL and GLX alike.
class x11_native_window final : public native_window {
public:
   x11_native_window(xcb_connection_t *connection, xcb_drawable_t drawable)
      : connection(connection), drawable(drawable), window(connection, drawable)
   {
   }

   std::optional<VkExtent2D> extent() override
   {
      return gallium::drawable_extent(connection, drawable);
   }

   std::optional<VkExtent2D> show(const std::byte *pixels, ptrdiff_t pitch,
                                  VkExtent2D size) override
   {
      return window.show({pixels + (size.height - 1) * pitch, -pitch, size});
   }

private:
   xcb_connection_t *connection;
   xcb_drawable_t drawable;
   gallium::x11_window window;
};

} // namespace tepui::gl
