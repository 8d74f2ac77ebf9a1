#pragma once

#include "gallium/device/adapter.h"

namespace tepui::gallium {

/// Fills in the names, the driver's version and the UUIDs. The name must differ between devices
/// that cannot run each other's programs.
void identify(capabilities &device, std::string_view name);

} // namespace tepui::gallium
