#include "gallium/drivers/intel/images.h"

#include "compiler/targets/intel/state/surfaces.h"
#include "gallium/drivers/common/format_features.h"

#include <bit>

namespace tepui::gallium::xe {

namespace {

constexpr uint32_t cache_line_bytes = 64;
/// In texels.
constexpr uint32_t line_alignment = 64;

using format_twin = std::pair<VkFormat, VkFormat>;

/// The hardware knows the first of each by the name of the second.
constexpr format_twin twins[] = {
   {VK_FORMAT_D16_UNORM, VK_FORMAT_R16_UNORM},
   {VK_FORMAT_D32_SFLOAT, VK_FORMAT_R32_SFLOAT},
   {VK_FORMAT_S8_UINT, VK_FORMAT_R8_UINT},
   {VK_FORMAT_A8B8G8R8_UNORM_PACK32, VK_FORMAT_R8G8B8A8_UNORM},
   {VK_FORMAT_A8B8G8R8_SNORM_PACK32, VK_FORMAT_R8G8B8A8_SNORM},
   {VK_FORMAT_A8B8G8R8_UINT_PACK32, VK_FORMAT_R8G8B8A8_UINT},
   {VK_FORMAT_A8B8G8R8_SINT_PACK32, VK_FORMAT_R8G8B8A8_SINT},
   {VK_FORMAT_A8B8G8R8_SRGB_PACK32, VK_FORMAT_R8G8B8A8_SRGB},
};

uint32_t padded(uint32_t size, uint32_t alignment)
{
   return (size + alignment - 1) / alignment * alignment;
}

/// The data port writes a few more formats, but cannot read them.
bool is_storable(const format_info &format)
{
   return format.is_color() && format.encoding == format_encoding::plain && !format.is_packed &&
          !format.is_srgb() && !format.swaps_red_and_blue && format.channels != 3;
}

bool has_atomics(const format_info &format)
{
   return is_storable(format) && format.bits == 32 && format.channels == 1;
}

VkFormatFeatureFlags2 image_features(const format_info &format)
{
   if (!std::has_single_bit(format.plane(format.aspects()).bytes))
      return 0;
   return fetch_features | (format.is_integer() ? 0 : filter_features) |
          (format.has_depth() ? VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT : 0) |
          (is_storable(format) ? VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | formatless_features : 0) |
          (has_atomics(format) ? VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT : 0);
}

VkFormatFeatureFlags2 buffer_features(const format_info &format)
{
   if (!format.is_color() || format.is_compressed() || format.is_srgb())
      return 0;
   return VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT |
          (is_storable(format) ? VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT | formatless_features
                               : 0) |
          (has_atomics(format) ? VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT : 0);
}

/// Level 1 is below level 0, level 2 is to the right of level 1, and each of the rest is below the
/// one before. Those of a 1D image are all in one row. Returns the bytes of a slice.
uint64_t place_levels(const image_description &description, const format_info &plane,
                      uint64_t start, std::span<level_layout> levels)
{
   const bool is_line = description.type == VK_IMAGE_TYPE_1D;
   std::array<std::pair<uint32_t, uint32_t>, max_image_levels> corners;
   uint32_t x = 0, y = 0, columns = 0, rows = 0;
   for (uint32_t level = 0; level < description.levels; level++) {
      const uint32_t width = padded(plane.blocks_across(minified(description.extent.width, level)),
                                    is_line ? line_alignment : level_alignment);
      const uint32_t height = padded(plane.blocks_down(minified(description.extent.height, level)),
                                     is_line ? 1 : level_alignment);
      corners[level] = {x, y};
      columns = std::max(columns, x + width);
      rows = std::max(rows, y + height);
      if (is_line || level == 1)
         x += width;
      else
         y += height;
   }
   const uint32_t pitch = padded(columns * plane.bytes, cache_line_bytes);
   for (uint32_t level = 0; level < description.levels; level++) {
      const auto [column, row] = corners[level];
      levels[level] = {start + uint64_t(row) * pitch + uint64_t(column) * plane.bytes, pitch,
                       uint64_t(rows) * pitch};
   }
   return levels[0].slice_pitch;
}

} // namespace

std::optional<uint32_t> surface_format_of(VkFormat format)
{
   const auto *const twin = std::ranges::find(twins, format, &format_twin::first);
   const auto *const found =
      std::ranges::find(intel::surface_formats, twin != std::end(twins) ? twin->second : format,
                        &intel::surface_format::format);
   if (found == std::end(intel::surface_formats))
      return std::nullopt;
   return found->code;
}

format_support support_of(VkFormat number)
{
   const format_info *format = find_format(number);
   if (!format || !surface_format_of(format->plane(format->aspects()).format))
      return {};
   return {.image = image_features(*format),
           .buffer = buffer_features(*format),
           .has_lines = !format->is_compressed()};
}

image_layout lay_out_image(const image_description &description)
{
   const format_info &format = info_of(description.format);
   image_layout layout{.alignment = cache_line_bytes};
   for (const VkImageAspectFlags aspect : aspects_in(format.aspects())) {
      layout.size += slices_of(description) *
                     place_levels(description, format.plane(aspect), layout.size,
                                  layout.planes[aspect == VK_IMAGE_ASPECT_STENCIL_BIT]);
   }
   // The sampler may fetch one more line.
   layout.size += cache_line_bytes;
   return layout;
}

} // namespace tepui::gallium::xe
