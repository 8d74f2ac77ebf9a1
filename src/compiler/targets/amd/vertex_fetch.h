#pragma once

#include "compiler/targets/amd/stage_target.h"

namespace tepui::amd {

/// The four components of an attribute at an index of its buffer, in the base type that the shader
/// declares. What the format lacks is 0, or 1 for the fourth.
components fetch_attribute(stage_target &target, const vertex_attribute &attribute,
                           const vertex_binding &binding, llvm_value index, base_type base);

} // namespace tepui::amd
