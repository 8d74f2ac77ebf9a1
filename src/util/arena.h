#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <new>
#include <span>
#include <string_view>
#include <type_traits>
#include <utility>

namespace tepui {

enum class walk_direction : int8_t { backward = -1, forward = 1 };

/// Nodes lie in an arena in about the order of the program. This fetches the memory that a walk
/// will reach some statements after `node`, which a large shader's passes would otherwise wait for.
inline void prefetch_past(const void *node, walk_direction direction)
{
   if (!node)
      return;
   // A prefetch may name any address. Three cache lines hold a typical statement and its trees.
   for (const ptrdiff_t distance : {2048, 2048 + 64, 2048 + 128})
      __builtin_prefetch(static_cast<const std::byte *>(node) + distance * ptrdiff_t(direction));
}

/// A bump allocator. Everything in it is freed at once, and no destructor runs.
class arena {
public:
   arena() = default;
   arena(const arena &) = delete;
   arena &operator=(const arena &) = delete;
   ~arena();

   /// Uninitialised memory, aligned for any pointer or 64-bit number.
   void *allocate(size_t size)
   {
      size = (size + alignment - 1) & ~(alignment - 1);
      if (size > size_t(end - next))
         grow(size);
      return std::exchange(next, next + size);
   }

   template <typename T, typename... Arguments>
   T *create(Arguments &&...arguments)
   {
      static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignment);
      return new (allocate(sizeof(T))) T(std::forward<Arguments>(arguments)...);
   }

   /// An array of value-initialised elements.
   template <typename T>
   std::span<T> create_array(size_t count)
   {
      static_assert(std::is_trivially_destructible_v<T> && alignof(T) <= alignment);
      T *elements = static_cast<T *>(allocate(sizeof(T[1]) * count));
      for (size_t i = 0; i < count; i++)
         new (elements + i) T();
      return {elements, count};
   }

   template <typename Range>
   auto copy_array(const Range &source)
   {
      auto elements = create_array<std::remove_cvref_t<decltype(source[0])>>(source.size());
      for (size_t i = 0; i < elements.size(); i++)
         elements[i] = source[i];
      return elements;
   }

   /// A copy that ends in a null character.
   const char *copy_string(std::string_view text);

   /// What the arena has taken from the system, for limits on growth.
   size_t reserved_bytes() const { return reserved; }

private:
   struct chunk {
      chunk *previous;
   };

   static constexpr size_t alignment = 8;

   void grow(size_t size);

   std::byte *next = nullptr;
   std::byte *end = nullptr;
   chunk *newest = nullptr;
   size_t reserved = 0;
};

} // namespace tepui
