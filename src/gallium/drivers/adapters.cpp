#include "gallium/device/adapter.h"
#include "gallium/drivers/cpu/cpu_device.h"

namespace tepui::gallium {

std::vector<std::unique_ptr<adapter>> find_adapters()
{
   std::vector<std::unique_ptr<adapter>> found;
   found.push_back(cpu::create_adapter());
   return found;
}

} // namespace tepui::gallium
