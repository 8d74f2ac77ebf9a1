#pragma once

#include "compiler/targets/cpu/host_stage.h"

namespace tepui::host {

// Textures and images, for the stage's active lanes. Stores and atomics keep to its writing lanes.

components emit_texture(host_stage &stage, const texture_call &call);
llvm_value emit_texel_atomic(host_stage &stage, const texture_call &texel, const atomic_call &call);

/// What that code calls by name.
std::span<const runtime_function> image_runtime();

} // namespace tepui::host
