#include "gallium/device/adapter.h"

namespace tepui::gallium {

std::vector<std::unique_ptr<adapter>> find_adapters()
{
   return {};
}

} // namespace tepui::gallium
