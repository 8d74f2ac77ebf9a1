#pragma once

#include "compiler/targets/pipeline_state.h"

namespace tepui::amd {

constexpr uint32_t buffer_descriptor_bytes = 16;
constexpr uint32_t sampler_descriptor_bytes = 16;
constexpr uint32_t image_descriptor_bytes = 32;
constexpr uint32_t descriptor_sets = 32;

/// Where a binding's descriptors are. The compiler and the driver must agree on this.
struct placed_binding : descriptor_binding {
   /// In its set or, for a dynamic buffer, in the pipeline's table of those.
   uint64_t offset;
   uint32_t stride;

   bool is_dynamic() const
   {
      return type == descriptor_dynamic_uniform_buffer || type == descriptor_dynamic_storage_buffer;
   }
};

/// Bindings lie in their set in order of number, with no gaps.
class descriptor_layout {
public:
   explicit descriptor_layout(std::span<const descriptor_binding> given);

   /// Null if there is none.
   const placed_binding *find(uint32_t set, uint32_t binding) const;

private:
   std::vector<placed_binding> bindings;
};

} // namespace tepui::amd
