#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

// Formats and descriptor types have the values of VkFormat and VkDescriptorType.

struct descriptor_binding {
   uint32_t set;
   uint32_t binding;
   uint32_t type;
   uint32_t count;
};

struct vertex_attribute {
   uint32_t location;
   uint32_t binding;
   uint32_t format;
   uint32_t offset;
};

struct vertex_binding {
   uint32_t binding;
   uint32_t stride;
   bool is_per_instance;
};

/// What machine code depends on beyond its source and specialization values.
struct pipeline_state {
   std::optional<std::vector<descriptor_binding>> descriptors;
   std::optional<std::vector<vertex_attribute>> vertex_attributes;
   std::vector<vertex_binding> vertex_bindings;
   /// By location; 0 where there is no attachment.
   std::optional<std::vector<uint32_t>> color_formats;
   bool has_robust_buffer_access = false;
   /// 0 lets the target choose.
   uint32_t wave_size = 0;
};

/// Fills each part that is not given from what the specialized, unoptimised stages declare: their
/// own bindings, and 32-bit RGBA attributes and colour targets.
void complete_pipeline_state(pipeline_state &state, std::span<const ir_shader *const> stages);

} // namespace tepui
