#pragma once

#include "compiler/targets/cpu/host_compiler.h"

namespace tepui::host {

/// Within the code-generation module. Drivers ask compiler().
const host_compiler &module_compiler();

} // namespace tepui::host
