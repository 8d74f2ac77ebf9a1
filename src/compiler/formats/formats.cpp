#include "compiler/formats/formats.h"

#include "compiler/ir/qualifiers.h"
#include "compiler/ir/types.h"

#include <algorithm>
#include <cassert>

namespace tepui {
namespace {

constexpr format_info format_table[] = {
#include "format_table.inc"
};

static_assert(std::ranges::is_sorted(format_table, {}, &format_info::format));

} // namespace

VkImageAspectFlags format_info::aspects() const
{
   if (is_color())
      return VK_IMAGE_ASPECT_COLOR_BIT;
   return (has_depth() ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
          (has_stencil() ? VK_IMAGE_ASPECT_STENCIL_BIT : 0);
}

const format_info &format_info::plane(VkImageAspectFlags aspect) const
{
   if (!has_depth() || !has_stencil())
      return *this;
   return info_of(aspect == VK_IMAGE_ASPECT_STENCIL_BIT ? stencil_plane : depth_plane);
}

std::span<const format_info> all_formats()
{
   return format_table;
}

const format_info *find_format(uint32_t format)
{
   // Vulkan 1.0 numbers its formats from 1, without gaps.
   constexpr uint32_t numbered = VK_FORMAT_ASTC_12x12_SRGB_BLOCK;
   static_assert(format_table[numbered - 1].format == numbered);
   if (format - 1 < numbered)
      return &format_table[format - 1];
   for (const format_info &entry : all_formats().subspan(numbered)) {
      if (uint32_t(entry.format) == format)
         return &entry;
   }
   return nullptr;
}

const format_info &info_of(VkFormat format)
{
   const format_info *found = find_format(format);
   assert(found);
   return *found;
}

const format_info *find_color_format(uint32_t format)
{
   const format_info *found = find_format(format);
   return found && found->is_color() && !found->is_compressed() ? found : nullptr;
}

VkFormat plain_format(base_type base, unsigned channels)
{
   const unsigned bits = bit_size(base) == 64 ? 64 : 32;
   const number_format number = is_float(base)    ? number_format::floating
                                : is_signed(base) ? number_format::signed_integer
                                                  : number_format::unsigned_integer;
   for (const format_info &entry : format_table) {
      if (entry.bits == bits && entry.channels == channels && entry.number == number)
         return entry.format;
   }
   return VK_FORMAT_UNDEFINED;
}

VkFormat format_of(image_format qualifier)
{
   switch (qualifier) {
   case image_format::unknown: break;
   case image_format::rgba32f: return VK_FORMAT_R32G32B32A32_SFLOAT;
   case image_format::rgba16f: return VK_FORMAT_R16G16B16A16_SFLOAT;
   case image_format::r32f: return VK_FORMAT_R32_SFLOAT;
   case image_format::rgba8: return VK_FORMAT_R8G8B8A8_UNORM;
   case image_format::rgba8_snorm: return VK_FORMAT_R8G8B8A8_SNORM;
   case image_format::rg32f: return VK_FORMAT_R32G32_SFLOAT;
   case image_format::rg16f: return VK_FORMAT_R16G16_SFLOAT;
   case image_format::r11f_g11f_b10f: return VK_FORMAT_B10G11R11_UFLOAT_PACK32;
   case image_format::r16f: return VK_FORMAT_R16_SFLOAT;
   case image_format::rgba16: return VK_FORMAT_R16G16B16A16_UNORM;
   case image_format::rgb10_a2: return VK_FORMAT_A2B10G10R10_UNORM_PACK32;
   case image_format::rg16: return VK_FORMAT_R16G16_UNORM;
   case image_format::rg8: return VK_FORMAT_R8G8_UNORM;
   case image_format::r16: return VK_FORMAT_R16_UNORM;
   case image_format::r8: return VK_FORMAT_R8_UNORM;
   case image_format::rgba16_snorm: return VK_FORMAT_R16G16B16A16_SNORM;
   case image_format::rg16_snorm: return VK_FORMAT_R16G16_SNORM;
   case image_format::rg8_snorm: return VK_FORMAT_R8G8_SNORM;
   case image_format::r16_snorm: return VK_FORMAT_R16_SNORM;
   case image_format::r8_snorm: return VK_FORMAT_R8_SNORM;
   case image_format::rgba32i: return VK_FORMAT_R32G32B32A32_SINT;
   case image_format::rgba16i: return VK_FORMAT_R16G16B16A16_SINT;
   case image_format::rgba8i: return VK_FORMAT_R8G8B8A8_SINT;
   case image_format::r32i: return VK_FORMAT_R32_SINT;
   case image_format::rg32i: return VK_FORMAT_R32G32_SINT;
   case image_format::rg16i: return VK_FORMAT_R16G16_SINT;
   case image_format::rg8i: return VK_FORMAT_R8G8_SINT;
   case image_format::r16i: return VK_FORMAT_R16_SINT;
   case image_format::r8i: return VK_FORMAT_R8_SINT;
   case image_format::rgba32ui: return VK_FORMAT_R32G32B32A32_UINT;
   case image_format::rgba16ui: return VK_FORMAT_R16G16B16A16_UINT;
   case image_format::rgba8ui: return VK_FORMAT_R8G8B8A8_UINT;
   case image_format::r32ui: return VK_FORMAT_R32_UINT;
   case image_format::rgb10_a2ui: return VK_FORMAT_A2B10G10R10_UINT_PACK32;
   case image_format::rg32ui: return VK_FORMAT_R32G32_UINT;
   case image_format::rg16ui: return VK_FORMAT_R16G16_UINT;
   case image_format::rg8ui: return VK_FORMAT_R8G8_UINT;
   case image_format::r16ui: return VK_FORMAT_R16_UINT;
   case image_format::r8ui: return VK_FORMAT_R8_UINT;
   case image_format::r64ui: return VK_FORMAT_R64_UINT;
   case image_format::r64i: return VK_FORMAT_R64_SINT;
   }
   return VK_FORMAT_UNDEFINED;
}

} // namespace tepui
