#pragma once

#include "compiler/ir/shader.h"
#include "compiler/passes/lowering.h"

namespace tepui {

class diagnostics;

// The order of the passes. Each of these takes linked shaders, and may compact them.

/// All that SPIR-V needs without -O: precise tagging.
void prepare_for_spirv(ir_shader &shader);

/// -O and -Os. The result is at the level of the source, with its specialization constants.
void optimize_for_spirv(ir_shader &shader, diagnostics &log);

/// Inlines, lowers and, if asked, optimises specialized shaders. Several are the stages of one
/// pipeline in order, and are optimised across their interfaces.
void prepare_for_target(std::span<ir_shader *const> stages, const lowering_options &options,
                        bool optimizes, diagnostics &log);

} // namespace tepui
