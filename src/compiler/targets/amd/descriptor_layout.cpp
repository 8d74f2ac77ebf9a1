#include "compiler/targets/amd/descriptor_layout.h"

#include <algorithm>

namespace tepui::amd {
namespace {

uint32_t descriptor_bytes(uint32_t type)
{
   switch (type) {
   case descriptor_sampler: return sampler_descriptor_bytes;
   case descriptor_combined_image_sampler: return image_descriptor_bytes + sampler_descriptor_bytes;
   case descriptor_sampled_image:
   case descriptor_storage_image:
   case descriptor_input_attachment: return image_descriptor_bytes;
   case descriptor_inline_uniform_block: return 1;
   default: return buffer_descriptor_bytes;
   }
}

std::pair<uint32_t, uint32_t> place_of(const placed_binding &binding)
{
   return {binding.set, binding.binding};
}

} // namespace

descriptor_layout::descriptor_layout(std::span<const descriptor_binding> given)
{
   for (const descriptor_binding &binding : given)
      bindings.push_back({binding, 0, descriptor_bytes(binding.type)});
   std::ranges::stable_sort(bindings, {}, place_of);

   uint32_t set = 0;
   uint64_t set_bytes = 0;
   uint64_t dynamic_bytes = 0;
   for (placed_binding &binding : bindings) {
      if (std::exchange(set, binding.set) != binding.set)
         set_bytes = 0;
      uint64_t &end = binding.is_dynamic() ? dynamic_bytes : set_bytes;
      binding.offset = end;
      end += (uint64_t(binding.count) * binding.stride + 15) / 16 * 16;
   }
}

const placed_binding *descriptor_layout::find(uint32_t set, uint32_t binding) const
{
   const std::pair place{set, binding};
   const auto found = std::ranges::lower_bound(bindings, place, {}, place_of);
   return found != bindings.end() && place_of(*found) == place ? &*found : nullptr;
}

} // namespace tepui::amd
