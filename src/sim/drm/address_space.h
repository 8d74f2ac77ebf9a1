#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>

namespace tepui::sim {

enum permission : uint8_t { may_read = 1, may_write = 2, may_execute = 4 };

/// The GPU's 48-bit virtual addresses. Higher bits are ignored, as drivers extend the sign.
class address_space {
public:
   struct mapping {
      uint64_t address = 0;
      uint64_t size = 0;
      std::byte *data = nullptr;
      uint32_t handle = 0;
      uint8_t permissions = 0;
   };

   static constexpr uint64_t address_mask = (uint64_t(1) << 48) - 1;

   /// Refuses a range that overlaps another.
   void map(mapping added);
   void unmap(uint64_t address);
   void unmap_buffer(uint32_t handle);

   /// Faults unless one mapping holds all the bytes, and allows the use.
   std::byte *at(uint64_t address, uint64_t bytes, permission use) const
   {
      address &= address_mask;
      mapping &guess = recent[address / 4096 % recent.size()];
      if (address - guess.address >= guess.size || bytes > guess.address + guess.size - address ||
          !(guess.permissions & use))
         guess = find(address, bytes, use);
      return guess.data + (address - guess.address);
   }

private:
   const mapping &find(uint64_t address, uint64_t bytes, permission use) const;

   std::map<uint64_t, mapping> mappings;
   mutable std::array<mapping, 16> recent;
};

} // namespace tepui::sim
