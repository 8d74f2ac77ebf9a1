#pragma once

#include <cstdint>

namespace tepui {

/// A place in any of a compile's files, in four bytes. A source_map decodes it.
struct source_location {
   uint32_t offset = 0;

   bool is_known() const { return offset != 0; }
   source_location advanced(uint32_t bytes) const { return {offset + bytes}; }
   bool operator==(const source_location &) const = default;
};

} // namespace tepui
