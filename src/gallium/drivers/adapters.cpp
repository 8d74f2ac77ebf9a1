#include "gallium/device/adapter.h"
#include "gallium/drivers/amd/amd_device.h"
#include "gallium/drivers/cpu/cpu_device.h"
#include "gallium/drivers/intel/intel_device.h"

#include <cstdlib>

namespace tepui::gallium {

std::vector<std::unique_ptr<adapter>> find_adapters()
{
   // The GPU drivers have not run on hardware, so nobody gets one without asking.
   const char *const asked = std::getenv("TEPUI_DEVICE");
   if (asked && std::string_view(asked) == "amd")
      return rdna::find_adapters();
   if (asked && std::string_view(asked) == "intel")
      return xe::find_adapters();
   std::vector<std::unique_ptr<adapter>> found;
   found.push_back(cpu::create_adapter());
   return found;
}

} // namespace tepui::gallium
