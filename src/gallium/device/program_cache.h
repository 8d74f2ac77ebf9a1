#pragma once

#include "gallium/device/device.h"

namespace tepui::gallium {

/// As device::compile, through the user's disk cache.
std::unique_ptr<program> compile_cached(device &driver, program_description description,
                                        diagnostics &log);

} // namespace tepui::gallium
