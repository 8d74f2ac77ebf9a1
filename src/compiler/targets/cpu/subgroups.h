#pragma once

#include "compiler/targets/cpu/host_stage.h"

namespace tepui::host {

components emit_subgroup_operation(host_stage &stage, const ir_expression &operation,
                                   std::span<const components> operands);

/// Each lane gets the sum of those up to and with itself.
lanes running_sum(const lanes &value);

} // namespace tepui::host
