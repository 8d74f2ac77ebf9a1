#include "gallium/drivers/cpu/images/images.h"

#include "gallium/drivers/cpu/images/surface.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>

namespace tepui::gallium::cpu {
namespace {

static_assert(host::max_image_levels == max_image_levels);

constexpr uint32_t cache_line_bytes = 64;

constexpr VkFormatFeatureFlags2 sampled_features =
   VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_2_BLIT_SRC_BIT |
   VK_FORMAT_FEATURE_2_TRANSFER_SRC_BIT | VK_FORMAT_FEATURE_2_TRANSFER_DST_BIT;
constexpr VkFormatFeatureFlags2 filtered_features =
   VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_LINEAR_BIT |
   VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_FILTER_MINMAX_BIT;
constexpr VkFormatFeatureFlags2 without_format_features =
   VK_FORMAT_FEATURE_2_STORAGE_READ_WITHOUT_FORMAT_BIT |
   VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
constexpr VkSampleCountFlags attachment_samples = VK_SAMPLE_COUNT_1_BIT | VK_SAMPLE_COUNT_4_BIT;

format_support depth_stencil_support(const format_info &format)
{
   VkFormatFeatureFlags2 features = sampled_features | VK_FORMAT_FEATURE_2_BLIT_DST_BIT |
                                    VK_FORMAT_FEATURE_2_DEPTH_STENCIL_ATTACHMENT_BIT;
   if (format.has_depth())
      features |= filtered_features | VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_DEPTH_COMPARISON_BIT;
   return {features, 0, attachment_samples};
}

format_support color_support(const format_info &format)
{
   format_support support;
   if (!format.is_srgb() && format.encoding != format_encoding::shared_exponent &&
       (format.bytes >= 4 || !format.is_packed))
      support.buffer = VK_FORMAT_FEATURE_2_VERTEX_BUFFER_BIT;
   if (format.number == number_format::uscaled || format.number == number_format::sscaled ||
       format.bits == 64 || format.bytes == 3 || format.bytes == 6)
      return support;

   support.image = sampled_features | VK_FORMAT_FEATURE_2_BLIT_DST_BIT;
   if (!format.is_integer())
      support.image |= filtered_features;
   if (!format.is_srgb())
      support.buffer |= VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT;
   if (!std::has_single_bit(format.bytes) || format.encoding == format_encoding::shared_exponent)
      return support;

   support.samples = attachment_samples;
   support.image |= VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BIT;
   if (!format.is_integer())
      support.image |= VK_FORMAT_FEATURE_2_COLOR_ATTACHMENT_BLEND_BIT;
   if (format.is_srgb())
      return support;

   support.image |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | without_format_features;
   support.buffer |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT | without_format_features;
   if (format.channels == 1 && format.bits == 32) {
      support.image |= VK_FORMAT_FEATURE_2_STORAGE_IMAGE_ATOMIC_BIT;
      support.buffer |= VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_ATOMIC_BIT;
   }
   return support;
}

uint64_t round_up_to(uint64_t bytes, uint64_t alignment)
{
   return (bytes + alignment - 1) / alignment * alignment;
}

/// Rows that are a multiple of 1 KiB apart would compete for a few sets of the caches.
uint32_t row_pitch_for(uint32_t bytes)
{
   const uint32_t pitch = round_up_to(bytes, bytes < cache_line_bytes ? 16 : cache_line_bytes);
   return pitch % 1024 == 0 ? pitch + cache_line_bytes : pitch;
}

void lay_out_plane(const image_description &description, VkImageAspectFlags aspect,
                   image_layout &layout)
{
   const format_info &format = info_of(description.format).plane(aspect);
   const uint64_t start = layout.size;
   for (uint32_t level = 0; level < description.levels; level++) {
      const VkExtent3D extent = extent_of(description, level);
      level_layout &placed = layout.planes[aspect == VK_IMAGE_ASPECT_STENCIL_BIT][level];
      placed.offset = layout.size;
      placed.row_pitch = row_pitch_for(format.blocks_across(extent.width) * format.bytes);
      placed.sample_pitch = uint64_t(placed.row_pitch) * format.blocks_down(extent.height);
      placed.slice_pitch = placed.sample_pitch * description.samples;
      layout.size +=
         round_up_to(placed.slice_pitch * extent.depth * description.layers, cache_line_bytes);
   }
   if (layout.size - start > host::max_image_bytes)
      throw device_error(VK_ERROR_OUT_OF_DEVICE_MEMORY,
                         fmt::format("an image of {} bytes is past the limit of {}",
                                     layout.size - start, host::max_image_bytes));
}

host::view_state view_state_of(const format_info &format, const VkComponentMapping &mapping)
{
   const VkComponentSwizzle swizzles[] = {mapping.r, mapping.g, mapping.b, mapping.a};
   host::view_state state{.format = host::view_state::number_of(format),
                          .texel_bytes = format.bytes};
   for (uint32_t i = 0; i < 4; i++) {
      uint32_t source = swizzles[i] - VK_COMPONENT_SWIZZLE_R;
      if (swizzles[i] == VK_COMPONENT_SWIZZLE_IDENTITY)
         source = i;
      else if (swizzles[i] == VK_COMPONENT_SWIZZLE_ZERO)
         source = host::source_zero;
      else if (swizzles[i] == VK_COMPONENT_SWIZZLE_ONE)
         source = host::source_one;
      state.swizzle |= source << 3 * i;
   }
   return state;
}

host::image_descriptor image_descriptor_of(const image_view &view)
{
   const image &source = *view.source;
   const VkImageSubresourceRange &range = view.range;
   const VkImageAspectFlags aspect = range.aspectMask;
   const format_info &format = info_of(view.format).plane(aspect);
   VkExtent3D extent = extent_of(source, range.baseMipLevel);
   if (!format.is_compressed()) {
      // Each texel of the view may be a block of the image.
      extent.width = info_of(source.format).blocks_across(extent.width);
      extent.height = info_of(source.format).blocks_down(extent.height);
   }

   host::image_descriptor described{};
   const auto start_of = [&](const level_layout &level) {
      return level.offset + range.baseArrayLayer * level.slice_pitch;
   };
   const level_layout &first = source.layout.at(aspect, range.baseMipLevel);
   described.row = {source.address + start_of(first), view_state_of(format, view.swizzle),
                    extent.width};
   described.row.state.has_mipmaps = range.levelCount > 1;
   for (uint32_t i = 0; i < range.levelCount; i++) {
      const level_layout &level = source.layout.at(aspect, range.baseMipLevel + i);
      described.level_offsets[i] = uint32_t(start_of(level) - start_of(first));
      described.row_pitches[i] = level.row_pitch;
      described.slice_pitches[i] = uint32_t(level.slice_pitch);
   }
   const bool is_volume = view.type == VK_IMAGE_VIEW_TYPE_3D;
   described.sample_pitch = uint32_t(first.sample_pitch);
   described.height = extent.height;
   described.depth = is_volume ? extent.depth : 1;
   described.layers = is_volume ? 1 : range.layerCount;
   described.levels = range.levelCount;
   described.samples = source.samples;
   described.extent[0] = float(extent.width);
   described.extent[1] = float(extent.height);
   described.extent[2] = float(described.depth);
   described.layer_count = float(described.layers);
   described.last_level = float(described.levels - 1);
   return described;
}

} // namespace

format_support support_of(VkFormat format)
{
   const format_info *info = find_format(format);
   if (!info)
      return {};
   if (info->is_compressed())
      return {sampled_features | filtered_features};
   return info->is_color() ? color_support(*info) : depth_stencil_support(*info);
}

image_layout lay_out_image(const image_description &description)
{
   image_layout layout{.alignment = cache_line_bytes};
   for_each_aspect(info_of(description.format).aspects(),
                   [&](VkImageAspectFlags aspect) { lay_out_plane(description, aspect, layout); });
   layout.size += round_up_to(host::image_end_padding, cache_line_bytes);
   return layout;
}

void write_descriptor(const texel_buffer_view &view, std::byte *descriptor)
{
   host::texel_buffer_descriptor described{};
   if (view.range.address) {
      const format_info &format = info_of(view.format);
      const uint64_t bytes = std::min<uint64_t>(view.range.size, host::max_buffer_bytes);
      described = {view.range.address, view_state_of(format, view.swizzle),
                   uint32_t(bytes / format.bytes)};
   }
   std::memcpy(descriptor, &described, sizeof described);
}

void write_descriptor(const image_view &view, std::byte *descriptor)
{
   const host::image_descriptor described =
      view.source ? image_descriptor_of(view) : host::image_descriptor{};
   std::memcpy(descriptor, &described, sizeof described);
}

void write_descriptor(const sampler_state &sampler, std::byte *descriptor)
{
   const bool blends_levels = sampler.mipmap == VK_SAMPLER_MIPMAP_MODE_LINEAR;
   host::sampler_descriptor described{};
   host::filter_state &state = described.state;
   state.magnification = sampler.magnification == VK_FILTER_LINEAR;
   state.minification = sampler.minification == VK_FILTER_LINEAR;
   state.mipmap = blends_levels;
   state.address = sampler.address[0] | sampler.address[1] << 3 | sampler.address[2] << 6;
   state.reduction = sampler.reduction;
   state.comparison = sampler.comparison;
   state.is_anisotropic = sampler.max_anisotropy > 1;
   state.is_unnormalized = sampler.is_unnormalized;
   state.has_seamless_cubes = sampler.has_seamless_cubes;
   state.keeps_first_level = sampler.max_lod <= (blends_levels ? 0 : 0.5F);
   described.lod_bias = std::clamp(sampler.lod_bias, -host::max_lod_bias, host::max_lod_bias);
   described.min_lod = sampler.min_lod;
   described.max_lod = sampler.max_lod;
   described.max_anisotropy = std::min(sampler.max_anisotropy, host::max_anisotropy);
   std::memcpy(described.border, &sampler.border, sizeof described.border);
   std::memcpy(descriptor, &described, sizeof described);
}

} // namespace tepui::gallium::cpu
