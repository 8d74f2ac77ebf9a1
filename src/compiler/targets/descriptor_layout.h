#pragma once

#include "compiler/targets/pipeline_state.h"

namespace tepui {

constexpr uint32_t descriptor_sets = 32;

/// The bytes of a target's descriptors, each a multiple of 16. A combined descriptor is the image
/// and then the sampler.
struct descriptor_sizes {
   uint32_t buffer;
   uint32_t texel_buffer;
   uint32_t image;
   uint32_t sampler;
};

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

/// Bindings lie in their set in order of number, each at the next multiple of 16 bytes.
class descriptor_layout {
public:
   descriptor_layout(std::span<const descriptor_binding> given, const descriptor_sizes &sizes);

   /// Null if there is none.
   const placed_binding *find(uint32_t set, uint32_t binding) const;
   /// In order of set and number.
   std::span<const placed_binding> bindings() const { return placed; }
   uint64_t set_bytes(uint32_t set) const;

private:
   std::vector<placed_binding> placed;
};

} // namespace tepui
