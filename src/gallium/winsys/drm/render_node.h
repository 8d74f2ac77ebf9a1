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

/// What is known of the chip behind a node, whoever made it.
struct chip_info {
   /// The driver knows the chip, and the kernel has all that it needs.
   bool is_supported = false;
   /// Of the counter that timestamps are taken from.
   uint32_t clock_kilohertz = 0;
   uint64_t memory_bytes = 0;
};

/// Those of one PCI vendor.
std::vector<render_node> find_render_nodes(uint16_t vendor_id);

/// Throws device_error unless a libdrm call gave 0. It takes a negative errno, or -1 with `errno`.
void check(int result, const char *call);

} // namespace tepui::gallium::drm
