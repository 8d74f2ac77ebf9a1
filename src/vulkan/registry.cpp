#include "vulkan/registry.h"

#include "gallium/device/adapter.h"

#include <algorithm>
#include <cstring>

namespace tepui::vulkan {
namespace {

VkStructureType type_of(const void *structure)
{
   VkStructureType type;
   std::memcpy(&type, structure, sizeof(type));
   return type;
}

} // namespace

extension_set extension_set::select(std::span<const char *const> names) const
{
   extension_set selected;
   for (const std::string_view name : names) {
      const auto *found = std::ranges::find_if(
         extension_table, [&](const auto &known) { return known.extensionName == name; });
      const size_t index = found - extension_table;
      if (index == bits.size() || !bits[index])
         throw gallium::device_error(VK_ERROR_EXTENSION_NOT_PRESENT,
                                     std::string(name) + " is not supported");
      selected.bits[index] = true;
   }
   return selected;
}

VkResult extension_set::enumerate(uint32_t *count, VkExtensionProperties *properties) const
{
   size_t next = 0;
   return fill_array(bits.count(), count, properties, [&](auto &element, uint32_t) {
      while (!bits[next])
         next++;
      element = extension_table[next++];
   });
}

void copy_into_set(std::span<const member_place> places, const void *structure, void *set)
{
   const VkStructureType type = type_of(structure);
   for (const member_place &place : places) {
      if (place.structure == type)
         std::memcpy(static_cast<char *>(set) + place.in_set,
                     static_cast<const char *>(structure) + place.in_structure, place.bytes);
   }
}

void copy_from_set(std::span<const member_place> places, const void *set, void *structure)
{
   const VkStructureType type = type_of(structure);
   for (const member_place &place : places) {
      if (place.structure == type)
         std::memcpy(static_cast<char *>(structure) + place.in_structure,
                     static_cast<const char *>(set) + place.in_set, place.bytes);
   }
}

} // namespace tepui::vulkan
