#pragma once

// Private to the files that implement ir_types, which keeps hash maps out of types.h.

#include "compiler/ir/types.h"
#include "util/hash_map.h"

#include <vector>

namespace tepui {

struct ir_types::tables {
   struct array_key {
      const ir_type *element;
      uint32_t length;
      const ir_variable *length_constant;

      bool operator==(const array_key &) const = default;
   };

   struct array_hash {
      size_t operator()(const array_key &key) const
      {
         return hash_combine(uint64_t{key.element->id} << 32 | key.length,
                             reinterpret_cast<uintptr_t>(key.length_constant));
      }
   };

   hash_map<array_key, const ir_type *, array_hash> arrays;
   /// Few enough to search.
   std::vector<const ir_type *> opaque;
   /// By type id, packing and matrix order.
   hash_map<uint64_t, const ir_layout *> layouts;
};

constexpr uint32_t saturate(uint64_t value)
{
   return value > UINT32_MAX ? UINT32_MAX : uint32_t(value);
}

} // namespace tepui
