#pragma once

#include "compiler/ir/interpreter.h"
#include "util/diagnostics.h"

namespace tepui::test {

/// Runs the emitter's code for a lowered compute shader on this processor, one invocation after
/// another, as the interpreter would. Nothing between invocations is supported, nor are images.
void run_on_host(const ir_shader &shader, const interpreter_resources &resources,
                 uint32_t workgroups, diagnostics &log);

} // namespace tepui::test
