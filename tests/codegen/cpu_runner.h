#pragma once

#include "compiler/ir/interpreter.h"
#include "support/compilation.h"

namespace tepui::test {

struct cpu_run {
   std::array<uint32_t, 3> workgroups = {1, 1, 1};
   bool is_robust = false;
   bool optimizes = true;
};

/// Lowers a compute shader as the CPU device does.
void lower_for_cpu(compilation &work, ir_shader &shader, bool optimizes = true);

/// Runs a lowered shader with the host target, on this thread. Each buffer, and the scratch memory,
/// ends where a page that cannot be touched begins. If a buffer has an `address`, the push
/// constants start with it.
void run_on_cpu(compilation &work, const ir_shader &shader, const interpreter_resources &resources,
                const cpu_run &run);

} // namespace tepui::test
