#include "compiler/spirv/writer/words.h"

#include "util/hash_map.h"

#include <algorithm>

namespace tepui::spirv_output {
namespace {

/// The id, the length of the key, then the key.
using entry = uint32_t *;

struct entry_hash {
   size_t operator()(const uint32_t *stored) const
   {
      uint64_t hash = 0;
      for (uint32_t word : std::span(stored + 2, stored[1]))
         hash = hash_combine(hash, word);
      return hash;
   }
};

struct entry_equal {
   bool operator()(const uint32_t *left, const uint32_t *right) const
   {
      return left[1] == right[1] && std::equal(left + 2, left + 2 + left[1], right + 2);
   }
};

} // namespace

struct word_table::entries {
   /// Enough for most shaders never to rehash.
   static constexpr size_t initial_buckets = 256;

   tsl::robin_set<entry, entry_hash, entry_equal, std::allocator<entry>, true> set{initial_buckets};
   /// What the last search built and did not keep.
   std::span<uint32_t> spare;
};

word_table::word_table(arena &memory) : memory(memory), table(std::make_unique<entries>()) {}

word_table::~word_table() = default;

spirv_id &word_table::find(words head, words tail)
{
   const size_t length = head.size() + tail.size();
   if (table->spare.size() < length + 2) {
      const size_t capacity = std::max<size_t>(length + 2, 256);
      table->spare = {static_cast<entry>(memory.allocate(capacity * sizeof(uint32_t))), capacity};
   }
   uint32_t *const candidate = table->spare.data();
   uint32_t *next = candidate;
   *next++ = 0;
   *next++ = uint32_t(length);
   for (uint32_t word : head)
      *next++ = word;
   for (uint32_t word : tail)
      *next++ = word;

   const auto [found, is_new] = table->set.insert(candidate);
   if (is_new)
      table->spare = table->spare.subspan(length + 2);
   return (*found)[0];
}

} // namespace tepui::spirv_output
