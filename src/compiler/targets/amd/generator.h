#pragma once

#include "compiler/targets/amd/hardware.h"
#include "compiler/targets/target.h"

namespace tepui::amd {

/// Once, before generate().
void register_with_llvm();

lowering_options lowering(const pipeline_state &state);

generated_code generate(const ir_shader &shader, const processor &chip, const code_request &request,
                        diagnostics &log);

} // namespace tepui::amd
