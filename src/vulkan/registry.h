#pragma once

#include <vulkan/vulkan_core.h>
#include <xcb/xcb.h>

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <span>

// All that vulkan_xlib.h needs of Xlib.h, whose macros take names such as `None` and `Status`.
using Display = struct _XDisplay;
using Window = unsigned long;
using VisualID = unsigned long;

#include <vulkan/vulkan_xcb.h>
#include <vulkan/vulkan_xlib.h>

namespace tepui::vulkan {

template <typename Structure>
inline constexpr std::nullptr_t structure_type = nullptr;

/// Vulkan reports one feature or property in several structures. feature_set and property_set hold
/// each once, and this says where else it is.
struct member_place {
   VkStructureType structure;
   uint16_t in_structure;
   uint16_t in_set;
   uint16_t bytes;
   const char *name;
};

// From vk.xml: structure_type, the extensions, both sets with their places, and the commands.
#include "vulkan_registry.inc"

class extension_set {
public:
   bool has(extension wanted) const { return bits[size_t(wanted)]; }
   void set(extension added, bool is_present = true) { bits[size_t(added)] = is_present; }

   /// Those of this set that are named. Throws if a name is not in it.
   extension_set select(std::span<const char *const> names) const;
   VkResult enumerate(uint32_t *count, VkExtensionProperties *properties) const;

private:
   std::bitset<std::size(extension_table)> bits;
};

/// Each takes one structure, of the type that its sType says.
void copy_into_set(std::span<const member_place> places, const void *structure, void *set);
void copy_from_set(std::span<const member_place> places, const void *set, void *structure);

/// Searches a pNext chain.
template <typename Structure>
const Structure *find_in_chain(const void *chain)
{
   auto *link = static_cast<const VkBaseInStructure *>(chain);
   while (link && link->sType != structure_type<Structure>)
      link = link->pNext;
   return reinterpret_cast<const Structure *>(link);
}

template <typename Structure>
Structure *find_in_chain(void *chain)
{
   return const_cast<Structure *>(find_in_chain<Structure>(static_cast<const void *>(chain)));
}

/// Answers a query for a count and then an array. `fill` takes an element and its index.
template <typename Element, typename Fill>
VkResult fill_array(size_t available, uint32_t *count, Element *elements, Fill fill)
{
   if (!elements || *count > available)
      *count = uint32_t(available);
   for (uint32_t i = 0; elements && i < *count; i++)
      fill(elements[i], i);
   return *count < available ? VK_INCOMPLETE : VK_SUCCESS;
}

template <typename Range, typename Element>
VkResult copy_array(const Range &available, uint32_t *count, Element *elements)
{
   return fill_array(std::size(available), count, elements,
                     [&](Element &element, uint32_t i) { element = available[i]; });
}

} // namespace tepui::vulkan
