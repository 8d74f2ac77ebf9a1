#include "gallium/winsys/x11/window.h"

#include "gallium/device/adapter.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace tepui::gallium {
namespace {

constexpr size_t pixel_bytes = 4;
/// A long request has one more word, for its length.
constexpr size_t request_header_bytes = sizeof(xcb_put_image_request_t) + 4;

struct reply_deleter {
   void operator()(void *reply) const { std::free(reply); }
};

template <typename Reply>
using owned_reply = std::unique_ptr<Reply, reply_deleter>;

/// An error is taken here, or it would reach the program's event loop, where Xlib exits.
template <typename Reply, typename Cookie>
owned_reply<Reply> await(Reply *(*receive)(xcb_connection_t *, Cookie, xcb_generic_error_t **),
                         xcb_connection_t *connection, Cookie cookie)
{
   xcb_generic_error_t *error = nullptr;
   owned_reply<Reply> reply(receive(connection, cookie, &error));
   std::free(error);
   return reply;
}

std::optional<VkExtent2D> await_extent(xcb_connection_t *connection,
                                       xcb_get_geometry_cookie_t cookie)
{
   const auto geometry = await(xcb_get_geometry_reply, connection, cookie);
   if (!geometry)
      return std::nullopt;
   return VkExtent2D{geometry->width, geometry->height};
}

void ignore_errors(xcb_connection_t *connection, xcb_void_cookie_t cookie)
{
   xcb_discard_reply(connection, cookie.sequence);
}

bool has_bgra_visual(const xcb_depth_t &depth, xcb_visualid_t wanted)
{
   const xcb_visualtype_t *visuals = xcb_depth_visuals(&depth);
   return (depth.depth == 24 || depth.depth == 32) &&
          std::any_of(visuals, visuals + depth.visuals_len, [&](const xcb_visualtype_t &visual) {
             return visual.visual_id == wanted && visual.red_mask == 0xff0000 &&
                    visual.green_mask == 0xff00 && visual.blue_mask == 0xff;
          });
}

} // namespace

bool can_show_on_visual(xcb_connection_t *connection, xcb_visualid_t visual)
{
   for (auto screen = xcb_setup_roots_iterator(xcb_get_setup(connection)); screen.rem;
        xcb_screen_next(&screen)) {
      for (auto depth = xcb_screen_allowed_depths_iterator(screen.data); depth.rem;
           xcb_depth_next(&depth)) {
         if (has_bgra_visual(*depth.data, visual))
            return true;
      }
   }
   return false;
}

bool can_show_on_window(xcb_connection_t *connection, xcb_window_t window)
{
   const auto attributes = await(xcb_get_window_attributes_reply, connection,
                                 xcb_get_window_attributes(connection, window));
   return attributes && can_show_on_visual(connection, attributes->visual);
}

std::optional<VkExtent2D> drawable_extent(xcb_connection_t *connection, xcb_drawable_t drawable)
{
   return await_extent(connection, xcb_get_geometry(connection, drawable));
}

x11_window::x11_window(xcb_connection_t *connection, xcb_drawable_t drawable)
   : connection(connection), drawable(drawable)
{
   const auto geometry =
      await(xcb_get_geometry_reply, connection, xcb_get_geometry(connection, drawable));
   if (!geometry)
      throw device_error(VK_ERROR_SURFACE_LOST_KHR, "the X window does not exist");
   depth = geometry->depth;
   context = xcb_generate_id(connection);
   const uint32_t sends_exposures = false;
   ignore_errors(connection, xcb_create_gc_checked(connection, context, drawable,
                                                   XCB_GC_GRAPHICS_EXPOSURES, &sends_exposures));
}

x11_window::~x11_window()
{
   ignore_errors(connection, xcb_free_gc_checked(connection, context));
}

const std::byte *x11_window::packed_rows(const picture &shown, uint32_t first, uint32_t count)
{
   const size_t row_bytes = shown.extent.width * pixel_bytes;
   const std::byte *row = shown.top_row + first * shown.row_pitch;
   if (shown.row_pitch == ptrdiff_t(row_bytes))
      return row;
   band.resize(count * row_bytes);
   for (uint32_t i = 0; i < count; i++)
      std::memcpy(&band[i * row_bytes], row + i * shown.row_pitch, row_bytes);
   return band.data();
}

std::optional<VkExtent2D> x11_window::show(const picture &shown)
{
   const auto [width, height] = shown.extent;
   const size_t row_bytes = width * pixel_bytes;
   // As few requests as may be, since the screen can tear between them.
   const size_t band_bytes =
      size_t(xcb_get_maximum_request_length(connection)) * 4 - request_header_bytes;
   const uint32_t band_rows =
      std::clamp<size_t>(band_bytes / std::max(row_bytes, pixel_bytes), 1, UINT16_MAX);
   // Asked first, so that the answer does not wait for the drawing.
   const xcb_get_geometry_cookie_t geometry = xcb_get_geometry(connection, drawable);
   for (uint32_t y = 0; y < height; y += band_rows) {
      const uint32_t rows = std::min(band_rows, height - y);
      const auto *pixels = reinterpret_cast<const uint8_t *>(packed_rows(shown, y, rows));
      ignore_errors(connection, xcb_put_image_checked(connection, XCB_IMAGE_FORMAT_Z_PIXMAP,
                                                      drawable, context, width, rows, 0, int16_t(y),
                                                      0, depth, rows * row_bytes, pixels));
   }
   xcb_flush(connection);
   return await_extent(connection, geometry);
}

} // namespace tepui::gallium
