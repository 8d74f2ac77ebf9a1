#include "gallium/drivers/common/upload_arena.h"

#include <algorithm>
#include <utility>

namespace tepui::gallium {

upload_space upload_arena::allocate(uint64_t bytes, uint64_t alignment)
{
   constexpr uint64_t smallest_block = 64 << 10;
   constexpr uint64_t largest_block = 16 << 20;
   used = (used + alignment - 1) & ~(alignment - 1);
   if (blocks.empty() || used + bytes > blocks.back()->size) {
      const uint64_t grown = blocks.empty() ? smallest_block : 2 * blocks.back()->size;
      blocks.push_back(new_block(std::max(bytes, std::min(grown, largest_block))));
      used = 0;
   }
   const uint64_t offset = std::exchange(used, used + bytes);
   return {blocks.back()->data + offset, blocks.back()->address + offset};
}

device_address upload_arena::copy(std::span<const std::byte> bytes)
{
   const upload_space space = allocate(bytes.size());
   std::ranges::copy(bytes, space.data);
   return space.address;
}

void upload_arena::reset()
{
   if (blocks.size() > 1)
      blocks.erase(blocks.begin(), blocks.end() - 1);
   used = 0;
}

} // namespace tepui::gallium
