#pragma once

#include "gallium/device/adapter.h"

namespace tepui::gallium::cpu {

constexpr uint64_t max_allocation_bytes = uint64_t(1) << 32;

capabilities host_capabilities();

} // namespace tepui::gallium::cpu
