#include "gallium/winsys/drm/render_node.h"

#include "gallium/device/adapter.h"

#include <fmt/format.h>
#include <xf86drm.h>

#include <cerrno>
#include <system_error>

namespace tepui::gallium::drm {

std::vector<render_node> find_render_nodes(uint16_t vendor_id)
{
   constexpr int most_devices = 64;
   drmDevicePtr devices[most_devices];
   const int count = drmGetDevices2(0, devices, most_devices);
   std::vector<render_node> nodes;
   for (int i = 0; i < count; i++) {
      const drmDevice &found = *devices[i];
      if (found.bustype == DRM_BUS_PCI && found.available_nodes & 1 << DRM_NODE_RENDER &&
          found.deviceinfo.pci->vendor_id == vendor_id)
         nodes.push_back(
            {found.nodes[DRM_NODE_RENDER], vendor_id, found.deviceinfo.pci->device_id});
   }
   if (count > 0)
      drmFreeDevices(devices, count);
   return nodes;
}

void check(int result, const char *call)
{
   if (result == 0)
      return;
   const int error = result == -1 ? errno : -result;
   throw device_error(error == ENOMEM || error == ENOSPC ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                                         : VK_ERROR_DEVICE_LOST,
                      fmt::format("{}: {}", call, std::generic_category().message(error)));
}

} // namespace tepui::gallium::drm
