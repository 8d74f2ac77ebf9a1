#include "compiler/targets/descriptor_layout.h"

#include <algorithm>

namespace tepui {
namespace {

uint32_t descriptor_bytes(uint32_t type, const descriptor_sizes &sizes)
{
   switch (type) {
   case descriptor_sampler: return sizes.sampler;
   case descriptor_combined_image_sampler: return sizes.image + sizes.sampler;
   case descriptor_sampled_image:
   case descriptor_storage_image:
   case descriptor_input_attachment: return sizes.image;
   case descriptor_uniform_texel_buffer:
   case descriptor_storage_texel_buffer: return sizes.texel_buffer;
   case descriptor_inline_uniform_block: return 1;
   default: return sizes.buffer;
   }
}

std::pair<uint32_t, uint32_t> place_of(const placed_binding &binding)
{
   return {binding.set, binding.binding};
}

uint64_t padded_bytes(const placed_binding &binding)
{
   return (uint64_t(binding.count) * binding.stride + 15) / 16 * 16;
}

} // namespace

descriptor_layout::descriptor_layout(std::span<const descriptor_binding> given,
                                     const descriptor_sizes &sizes)
{
   for (const descriptor_binding &binding : given)
      placed.push_back({binding, 0, descriptor_bytes(binding.type, sizes)});
   std::ranges::stable_sort(placed, {}, place_of);

   uint32_t set = 0;
   uint64_t set_end = 0;
   uint64_t dynamic_end = 0;
   for (placed_binding &binding : placed) {
      if (std::exchange(set, binding.set) != binding.set)
         set_end = 0;
      uint64_t &end = binding.is_dynamic() ? dynamic_end : set_end;
      binding.offset = end;
      end += padded_bytes(binding);
   }
}

const placed_binding *descriptor_layout::find(uint32_t set, uint32_t binding) const
{
   const std::pair place{set, binding};
   const auto found = std::ranges::lower_bound(placed, place, {}, place_of);
   return found != placed.end() && place_of(*found) == place ? &*found : nullptr;
}

uint64_t descriptor_layout::set_bytes(uint32_t set) const
{
   uint64_t bytes = 0;
   for (const placed_binding &binding : placed)
      bytes += binding.set == set && !binding.is_dynamic() ? padded_bytes(binding) : 0;
   return bytes;
}

} // namespace tepui
