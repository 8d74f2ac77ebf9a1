#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

// Formats and descriptor types have the values of VkFormat and VkDescriptorType.

enum descriptor_type : uint32_t {
   descriptor_sampler,
   descriptor_combined_image_sampler,
   descriptor_sampled_image,
   descriptor_storage_image,
   descriptor_uniform_texel_buffer,
   descriptor_storage_texel_buffer,
   descriptor_uniform_buffer,
   descriptor_storage_buffer,
   descriptor_dynamic_uniform_buffer,
   descriptor_dynamic_storage_buffer,
   descriptor_input_attachment,
   /// Its count is in bytes.
   descriptor_inline_uniform_block = 1000138000,
   descriptor_acceleration_structure = 1000150000,
};

/// The type that a variable gets when no layout is given, if it takes a descriptor at all.
std::optional<descriptor_type> natural_descriptor_type(const ir_variable &variable);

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
   /// The instances that share one element; 0 for all of them.
   uint32_t divisor = 1;
};

/// What machine code depends on beyond its source and specialization values.
struct pipeline_state {
   std::optional<std::vector<descriptor_binding>> descriptors;
   std::optional<std::vector<vertex_attribute>> vertex_attributes;
   std::vector<vertex_binding> vertex_bindings;
   /// By location; 0 where there is no attachment.
   std::optional<std::vector<uint32_t>> color_formats;
   /// The built-in inputs of the fragment stage, some of which the vertex stage must pass on.
   std::optional<std::vector<builtin_variable>> fragment_builtins;
   bool has_robust_buffer_access = false;
   /// Each view is drawn to the layer of its index.
   bool has_multiview = false;
   /// The fragment shader runs for each sample, whatever it declares.
   bool has_sample_shading = false;
   /// It uses something that makes it run for each sample, even if only in code that is dead.
   bool declares_sample_rate = false;
   /// 32 or 64; 0 lets the target choose.
   uint32_t wave_size = 0;
};

// For util/byte_stream.h, and so for the keys of caches.

void fields(auto &stream, vertex_binding &binding)
{
   stream(binding.binding, binding.stride, binding.is_per_instance, binding.divisor);
}

void fields(auto &stream, pipeline_state &state)
{
   // A new member stops the build here.
   auto &[descriptors, attributes, bindings, colors, builtins, is_robust, has_multiview,
          has_sample_shading, declares_sample_rate, wave_size] = state;
   stream(descriptors, attributes, bindings, colors, builtins, is_robust, has_multiview,
          has_sample_shading, declares_sample_rate, wave_size);
}

/// Fills each part that is not given from what the specialized, unoptimised stages declare: their
/// own bindings, and 32-bit RGBA attributes and colour targets.
void complete_pipeline_state(pipeline_state &state, std::span<const ir_shader *const> stages);

} // namespace tepui
