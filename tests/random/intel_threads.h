#pragma once

#include "random/buffers.h"

/// A random compute shader, recast as a shader of another stage, on the simulated Tiger Lake. Its
/// results leave through that stage's outputs.
namespace tepui::test {

void run_as_vertex_thread(const std::string &source, const interpreter_resources &resources);
/// Each invocation shares a quad with three helpers, whose stores must do nothing.
void run_as_fragment_threads(const std::string &source, const interpreter_resources &resources,
                             uint32_t width);

} // namespace tepui::test
