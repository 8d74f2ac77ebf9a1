#pragma once

#include "gallium/device/adapter.h"

namespace tepui::gallium::xe {

/// One for each Tiger Lake GPU that can be opened.
std::vector<std::unique_ptr<adapter>> find_adapters();

} // namespace tepui::gallium::xe
