#pragma once

#include "util/arena.h"

#include <cassert>
#include <initializer_list>
#include <memory>

namespace tepui::spirv_output {

/// No id is 0, so 0 stands for none.
using spirv_id = uint32_t;

/// Operands, as a braced list (which C++ evaluates in order) or a span.
class words : public std::span<const uint32_t> {
public:
   words() = default;
   words(std::span<const uint32_t> operands) : span(operands) {}
   words(const std::initializer_list<uint32_t> &operands) : span(operands.begin(), operands.size())
   {
   }
};

/// Collects operands when only a bound on their number is known.
class word_list {
public:
   word_list(arena &memory, size_t capacity)
      : storage(static_cast<uint32_t *>(memory.allocate(capacity * sizeof(uint32_t))), capacity)
   {
   }

   void add(uint32_t word)
   {
      assert(count < storage.size());
      storage[count++] = word;
   }
   void add(words more)
   {
      for (uint32_t word : more)
         add(word);
   }

   size_t size() const { return count; }
   uint32_t &operator[](size_t index) const { return storage[index]; }
   operator words() const { return std::span<const uint32_t>(storage.first(count)); }

private:
   std::span<uint32_t> storage;
   size_t count = 0;
};

/// Finds the id that a sequence of words was given before.
class word_table {
public:
   explicit word_table(arena &memory);
   ~word_table();

   /// 0 for a new key. The reference stays valid as long as the arena.
   spirv_id &find(words head, words tail = {});

private:
   struct entries;

   arena &memory;
   std::unique_ptr<entries> table;
};

} // namespace tepui::spirv_output
