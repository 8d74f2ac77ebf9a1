#pragma once

#include "gallium/device/adapter.h"

namespace tepui::gallium::rdna {

/// One for each RDNA2 GPU that can be opened.
std::vector<std::unique_ptr<adapter>> find_adapters();

} // namespace tepui::gallium::rdna
