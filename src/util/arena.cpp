#include "util/arena.h"

#include <algorithm>

namespace tepui {

arena::~arena()
{
   while (newest)
      ::operator delete(std::exchange(newest, newest->previous));
}

void arena::grow(size_t size)
{
   // Chunks double, so a small shader costs one allocation and a large one wastes little.
   constexpr size_t smallest_chunk = size_t{16} << 10;
   constexpr size_t largest_chunk = size_t{1} << 20;
   const size_t capacity = std::max(size, std::clamp(reserved, smallest_chunk, largest_chunk));

   newest = new (::operator new(sizeof(chunk) + capacity)) chunk{newest};
   next = reinterpret_cast<std::byte *>(newest + 1);
   end = next + capacity;
   reserved += capacity;
}

const char *arena::copy_string(std::string_view text)
{
   char *copy = static_cast<char *>(allocate(text.size() + 1));
   copy[text.copy(copy, text.size())] = '\0';
   return copy;
}

} // namespace tepui
