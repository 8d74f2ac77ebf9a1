#pragma once

#include "gallium/device/adapter.h"
#include "gallium/winsys/drm/render_node.h"

namespace tepui::gallium {

/// An `Adapter` for each render node of a vendor that can be opened and `is_supported()`.
template <typename Adapter>
std::vector<std::unique_ptr<adapter>> open_render_nodes(uint16_t vendor_id)
{
   std::vector<std::unique_ptr<adapter>> found;
   for (const drm::render_node &node : drm::find_render_nodes(vendor_id)) {
      try {
         auto opened = std::make_unique<Adapter>(node);
         if (opened->is_supported())
            found.push_back(std::move(opened));
      } catch (const device_error &) {
         // The node is not ours to use, or belongs to another kernel driver.
      }
   }
   return found;
}

} // namespace tepui::gallium
