#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tepui::gallium::drm {

struct render_node {
   std::string path;
   uint16_t vendor_id;
   uint16_t device_id;
};

/// Those of one PCI vendor.
std::vector<render_node> find_render_nodes(uint16_t vendor_id);

/// Throws device_error unless a libdrm call gave 0. It takes a negative errno, or -1 with `errno`.
void check(int result, const char *call);

} // namespace tepui::gallium::drm
