#include "compiler/targets/cpu/images/decoded_blocks.h"

#include "compiler/formats/blocks.h"
#include "util/hash_map.h"

#include <cstring>
#include <memory>

namespace tepui::host {
namespace {

/// A thread's latest blocks. They are known by their bytes and not by their place, so no write to
/// an image can make one stale.
class block_cache {
public:
   const std::byte *texels_of(const format_info &format, const std::byte *block,
                              size_t decoded_bytes)
   {
      tag wanted{.format = format.format};
      std::memcpy(&wanted.low, block, sizeof wanted.low);
      std::memcpy(&wanted.high, block + format.bytes - sizeof wanted.high, sizeof wanted.high);
      const size_t slot = hash_combine(wanted.low * 3, wanted.high) >> (64 - slot_bits);
      // Small blocks lie close together, and each size has its own room.
      const bool is_small = decoded_bytes <= small_bytes;
      std::byte *texels = is_small ? small[slot] : large[slot % large_slots];
      tag &held = is_small ? small_tags[slot] : large_tags[slot % large_slots];
      if (held != wanted) {
         held = wanted;
         decode_block(format, block, texels);
      }
      return texels;
   }

private:
   struct tag {
      uint64_t low = 0;
      uint64_t high = 0;
      VkFormat format = VK_FORMAT_UNDEFINED;

      bool operator==(const tag &) const = default;
   };

   static constexpr unsigned slot_bits = 10;
   static constexpr size_t large_slots = 256;
   static constexpr size_t small_bytes = 4 * 4 * 8;

   tag small_tags[1 << slot_bits];
   tag large_tags[large_slots];
   std::byte small[1 << slot_bits][small_bytes];
   std::byte large[large_slots][max_decoded_block_bytes];
   /// The last texel is read as two words, whatever its size.
   [[maybe_unused]] uint64_t padding;
};

} // namespace

void read_block_texels(uint32_t number, const std::byte *image, uint32_t *places,
                       uint32_t count) noexcept
{
   thread_local const auto cache = std::make_unique_for_overwrite<block_cache>();
   block_cache &blocks = *cache;
   const format_info &format = info_of(VkFormat(number));
   const size_t texel_bytes = info_of(format.decoded).bytes;
   const size_t decoded_bytes = texel_bytes * format.block_width * format.block_height;
   uint32_t block = ~0U;
   const std::byte *texels = nullptr;
   for (uint32_t i = 0; i < count; i++) {
      if (places[i] != block) {
         block = places[i];
         texels = blocks.texels_of(format, image + block, decoded_bytes);
      }
      uint32_t words[2];
      std::memcpy(words, texels + places[count + i] * texel_bytes, sizeof words);
      places[i] = words[0];
      places[count + i] = words[1];
   }
}

} // namespace tepui::host
