#pragma once

#include "gallium/device/encoder.h"

#include <functional>

namespace tepui::gallium {

constexpr uint32_t low_word(uint64_t value)
{
   return uint32_t(value);
}

constexpr uint32_t high_word(uint64_t value)
{
   return uint32_t(value >> 32);
}

/// GPU memory that is handed out in order, and taken back all at once.
class upload_arena {
public:
   using allocator = std::function<std::unique_ptr<memory>(uint64_t bytes)>;

   explicit upload_arena(allocator new_block) : new_block(std::move(new_block)) {}

   /// As encoder::upload.
   upload_space allocate(uint64_t bytes) { return allocate(bytes, bytes >= 256 ? 256 : 32); }
   /// The alignment is a power of two, at most a page.
   upload_space allocate(uint64_t bytes, uint64_t alignment);
   device_address copy(std::span<const std::byte> bytes);
   /// It keeps its newest block.
   void reset();

private:
   const allocator new_block;
   std::vector<std::unique_ptr<memory>> blocks;
   uint64_t used = 0;
};

} // namespace tepui::gallium
