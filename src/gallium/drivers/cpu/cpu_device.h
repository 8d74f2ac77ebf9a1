#pragma once

#include "gallium/device/adapter.h"

namespace tepui::gallium::cpu {

std::unique_ptr<adapter> create_adapter();

} // namespace tepui::gallium::cpu
