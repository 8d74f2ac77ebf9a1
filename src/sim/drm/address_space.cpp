#include "sim/drm/address_space.h"

#include "sim/drm/fault.h"

#include <cerrno>

namespace tepui::sim {

void address_space::map(mapping added)
{
   added.address &= address_mask;
   const auto next = mappings.lower_bound(added.address + added.size);
   if (next != mappings.begin()) {
      const mapping &before = std::prev(next)->second;
      if (before.address + before.size > added.address)
         throw refusal{EINVAL};
   }
   mappings.emplace(added.address, added);
}

void address_space::unmap(uint64_t address)
{
   if (!mappings.erase(address & address_mask))
      throw refusal{ENOENT};
   recent = {};
}

void address_space::unmap_buffer(uint32_t handle)
{
   std::erase_if(mappings, [&](const auto &entry) { return entry.second.handle == handle; });
   recent = {};
}

const address_space::mapping &address_space::find(uint64_t address, uint64_t bytes,
                                                  permission use) const
{
   const char *action = use == may_read ? "read" : use == may_write ? "write" : "fetch";
   const auto next = mappings.upper_bound(address);
   const mapping *found = next == mappings.begin() ? nullptr : &std::prev(next)->second;
   if (!found || address + bytes > found->address + found->size)
      fail("a {} of {} bytes at {:#x} reaches an unmapped address", action, bytes, address);
   if (!(found->permissions & use))
      fail("a {} at {:#x} is not allowed by its mapping", action, address);
   return *found;
}

} // namespace tepui::sim
