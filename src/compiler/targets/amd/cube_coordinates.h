#pragma once

#include "compiler/llvm/shader_target.h"

namespace tepui::amd {

/// Turns a direction, and perhaps a whole layer, into what the sampler takes: s and t from 1 to 2,
/// and the face plus eight times the layer. Gradients that are not empty become those of s and t.
components project_onto_cube(llvm_builder &build, const components &coordinate,
                             std::span<components> gradients);

} // namespace tepui::amd
