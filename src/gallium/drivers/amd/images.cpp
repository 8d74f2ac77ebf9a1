#include "gallium/drivers/amd/images.h"

#include "compiler/targets/amd/data_formats.h"
#include "compiler/targets/amd/registers.h"
#include "compiler/targets/amd/surface.h"
#include "gallium/drivers/common/format_features.h"

#include <bit>

namespace tepui::gallium::rdna {

using namespace amd;

namespace {

constexpr uint32_t tile_bytes = 64 << 10;

constexpr VkFormatFeatureFlags2 sampled_features =
   fetch_features | VK_FORMAT_FEATURE_2_BLIT_SRC_BIT;

bool is_scaled(const format_info &format)
{
   return format.number == number_format::uscaled || format.number == number_format::sscaled;
}

VkFormatFeatureFlags2 depth_stencil_features(const format_info &format)
{
   return sampled_features | VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT |
          VK_FORMAT_FEATURE_2_BLIT_DST_BIT |
          (format.has_depth()
              ? filter_features | VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT
              : 0);
}

VkFormatFeatureFlags2 color_features(const format_info &format, const data_format &hardware)
{
   if (is_scaled(format) || !std::has_single_bit(format.bytes))
      return 0;
   VkFormatFeatureFlags2 features = sampled_features | (format.is_integer() ? 0 : filter_features);
   // Channels that share an exponent cannot be masked apart.
   if (hardware.color_format && format.encoding != format_encoding::shared_exponent) {
      features |= VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT | VK_FORMAT_FEATURE_2_BLIT_DST_BIT |
                  (format.is_integer() ? 0 : VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT);
   }
   if (hardware.number < first_image_only_format)
      features |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | formatless_features;
   if (format.is_integer() && format.bits == 32 && format.channels == 1)
      features |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT;
   return features;
}

VkFormatFeatureFlags2 buffer_features(const format_info &format,
                                      const std::optional<data_format> &hardware)
{
   const bool is_typed = hardware && hardware->number < first_image_only_format;
   // An attribute that is not packed can be fetched a channel at a time.
   const bool is_attribute =
      is_typed || (!format.is_packed && !format.is_compressed() && !format.is_srgb());
   VkFormatFeatureFlags2 features = is_attribute ? VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT : 0;
   if (is_typed && !is_scaled(format)) {
      features |= VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT |
                  VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT | formatless_features;
   }
   if (format.is_integer() && format.bits == 32 && format.channels == 1)
      features |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
   return features;
}

image_layout lay_out_linear(const image_description &description, const format_info &format)
{
   const linear_surface surface{format.blocks_across(description.extent.width),
                                format.blocks_down(description.extent.height), description.levels,
                                format.bytes};
   image_layout layout{surface.slice_pitch() * slices_of(description), surface.row_alignment};
   for (uint32_t level = 0; level < description.levels; level++) {
      layout.planes[0][level] = {surface.level_offset(level), surface.row_pitch(level),
                                 surface.slice_pitch()};
   }
   return layout;
}

/// At least what a slice takes: the hardware packs the smallest levels into one tile.
uint64_t tiled_slice_bytes(const image_description &description, const format_info &plane)
{
   // A tile is square, or twice as wide as it is high. Four samples halve both sides.
   const uint32_t bits = std::countr_zero(tile_bytes / plane.bytes / description.samples);
   const auto tiles_along = [](uint32_t size, uint32_t level, uint32_t side_bits) {
      return uint64_t(linear_surface::stored_size(size, level + side_bits));
   };
   uint64_t tiles = 0;
   for (uint32_t level = 0; level < description.levels; level++) {
      tiles += tiles_along(description.extent.width, level, (bits + 1) / 2) *
               tiles_along(description.extent.height, level, bits / 2);
   }
   return tiles * tile_bytes;
}

} // namespace

format_support support_of(VkFormat number)
{
   const format_info *format = find_format(number);
   if (!format)
      return {};
   format_support support;
   if (format->is_color()) {
      const std::optional<data_format> hardware = data_format_of(*format);
      support.image = hardware ? color_features(*format, *hardware) : 0;
      support.buffer = buffer_features(*format, hardware);
   } else {
      support.image = depth_stencil_features(*format);
      support.is_tiled = true;
   }
   if (support.image & (VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT |
                        VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT))
      support.samples |= VK_SAMPLE_COUNT_4_BIT;
   return support;
}

uint32_t swizzle_mode_of(const image_description &description)
{
   if (!info_of(description.format).is_color())
      return swizzle_mode::depth_64k;
   return description.samples > 1 ? swizzle_mode::render_64k : swizzle_mode::linear;
}

image_layout lay_out_image(const image_description &description)
{
   const format_info &format = info_of(description.format);
   if (swizzle_mode_of(description) == swizzle_mode::linear)
      return lay_out_linear(description, format);

   image_layout layout{.alignment = tile_bytes};
   for (const VkImageAspectFlags aspect :
        {VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_ASPECT_DEPTH_BIT, VK_IMAGE_ASPECT_STENCIL_BIT}) {
      if (!(format.aspects() & aspect))
         continue;
      const uint64_t slice = tiled_slice_bytes(description, format.plane(aspect));
      layout.planes[aspect == VK_IMAGE_ASPECT_STENCIL_BIT].fill(
         {.offset = layout.size, .slice_pitch = slice});
      layout.size += slice * slices_of(description);
   }
   return layout;
}

buffer_range plane_of(const image &whole, VkImageAspectFlags aspect)
{
   const level_layout &smallest = whole.layout.at(aspect, whole.levels - 1);
   return {whole.address + smallest.offset, smallest.slice_pitch * slices_of(whole)};
}

} // namespace tepui::gallium::rdna
