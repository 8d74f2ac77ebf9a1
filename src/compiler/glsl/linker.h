#pragma once

#include "compiler/glsl/front_end.h"

namespace tepui::glsl {

enum class resource_kind : uint8_t { image, sampler, texture, uniform_buffer, storage_buffer };

constexpr unsigned resource_kind_count = 5;

struct link_options {
   bool assigns_bindings = false;
   bool assigns_locations = false;
   /// glslc's -f*-binding-base, by stage and resource_kind.
   uint32_t binding_bases[std::size(stage_table)][resource_kind_count] = {};
};

struct linked_stage {
   ir_shader shader;
   language dialect;
};

/// Joins the units of one stage into a whole, valid shader. One unit is linked in place.
linked_stage link_stage(std::vector<unit> units, diagnostics &log);

/// Checks the stages of one program against each other, in pipeline order, and assigns the
/// locations and bindings that are missing. Every compile to SPIR-V or code calls it, even for one
/// stage. A stage that was read from SPIR-V comes with a Vulkan dialect.
void link_program(std::span<linked_stage> stages, const link_options &options, diagnostics &log);

} // namespace tepui::glsl
