#include "gallium/drivers/intel/state_heap.h"

#include <fmt/format.h>

#include <utility>

namespace tepui::gallium::xe {

namespace {

constexpr uint32_t heap_block_bytes = 256 << 10;

} // namespace

uint32_t state_heap::take()
{
   if (!free_slots.empty()) {
      const uint32_t offset = free_slots.back();
      free_slots.pop_back();
      return offset;
   }
   if (end == zone.size) {
      throw device_error(VK_ERROR_TOO_MANY_OBJECTS,
                         fmt::format("the device has room for only {} different {}",
                                     zone.size / slot_bytes - 1, contents));
   }
   if (end == blocks.size() * heap_block_bytes)
      blocks.push_back(context.allocate(heap_block_bytes, {zone.address + end, heap_block_bytes}));
   return std::exchange(end, end + slot_bytes);
}

std::byte *state_heap::at(uint32_t offset) const
{
   if (offset >= end || offset % slot_bytes)
      offset = 0;
   return blocks[offset / heap_block_bytes]->data + offset % heap_block_bytes;
}

} // namespace tepui::gallium::xe
