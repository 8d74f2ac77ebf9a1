#pragma once

#include "compiler/targets/target.h"

namespace tepui::intel {

lowering_options lowering(const pipeline_state &state);

generated_code generate(const ir_shader &shader, const code_request &request, diagnostics &log);

} // namespace tepui::intel
