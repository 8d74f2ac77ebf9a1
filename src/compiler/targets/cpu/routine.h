#pragma once

#include "compiler/targets/cpu/host_compiler.h"
#include "compiler/targets/cpu/lanes.h"

namespace tepui::host {

/// Compiles and loads a function that is no shader. `write` starts with begin_function. Any thread
/// may call this, and the name is what profilers and dumps show.
std::unique_ptr<loaded_code> make_routine(const char *name,
                                          const std::function<void(lane_builder &)> &write,
                                          std::span<const runtime_function> runtime = {});

} // namespace tepui::host
