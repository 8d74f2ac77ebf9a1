#include "gallium/drivers/amd/descriptors.h"

#include "compiler/targets/amd/data_formats.h"
#include "gallium/drivers/amd/command_stream.h"
#include "gallium/drivers/amd/images.h"

#include <cmath>

namespace tepui::gallium::rdna {

using namespace amd;

namespace {

/// The four fields of `dst_sel`.
uint32_t channel_selects(const data_format &format, const VkComponentMapping &mapping)
{
   const VkComponentSwizzle swizzles[] = {mapping.r, mapping.g, mapping.b, mapping.a};
   uint32_t selects = 0;
   for (uint32_t i = 0; i < 4; i++) {
      channel_select chosen =
         swizzles[i] == VK_COMPONENT_SWIZZLE_ONE ? channel_select::one : channel_select::zero;
      if (swizzles[i] == VK_COMPONENT_SWIZZLE_IDENTITY || swizzles[i] >= VK_COMPONENT_SWIZZLE_R) {
         const uint32_t component = swizzles[i] ? swizzles[i] - VK_COMPONENT_SWIZZLE_R : i;
         const uint32_t channel = format.channel_of[component];
         chosen = channel != data_format::absent
                     ? channel_select(uint32_t(channel_select::x) + channel)
                  : component == 3 ? channel_select::one
                                   : channel_select::zero;
      }
      selects |= uint32_t(chosen) << 3 * i;
   }
   return selects;
}

buffer_words describe_elements(device_address address, uint32_t element_stride, uint64_t records,
                               const data_format &element, const VkComponentMapping &swizzle)
{
   using namespace buffer_descriptor;
   if (!address)
      return {};
   buffer_words words{low_word(address), 0, uint32_t(std::min<uint64_t>(records, UINT32_MAX))};
   base_address_hi.set(words.data(), high_word(address));
   stride.set(words.data(), element_stride);
   dst_sel.set(words.data(), channel_selects(element, swizzle));
   format.set(words.data(), element.number);
   resource_level.set(words.data(), 1);
   oob_select.set(words.data(), element_stride ? index_only : raw);
   return words;
}

/// Loads that name no format still need a valid one.
const data_format &untyped()
{
   static const data_format words = *data_format_of(info_of(VK_FORMAT_R32G32B32A32_UINT));
   return words;
}

image_kind kind_of(const image_view &view, descriptor_type type)
{
   const image &source = *view.source;
   // An instruction with no layer reads the first of an array.
   const bool is_array = slices_of(source) > 1 || view.type >= VK_IMAGE_VIEW_TYPE_1D_ARRAY ||
                         type == descriptor_input_attachment;
   switch (view.type) {
   case VK_IMAGE_VIEW_TYPE_1D:
   case VK_IMAGE_VIEW_TYPE_1D_ARRAY: return is_array ? image_kind::line_array : image_kind::line;
   case VK_IMAGE_VIEW_TYPE_3D: return image_kind::volume;
   case VK_IMAGE_VIEW_TYPE_CUBE:
   case VK_IMAGE_VIEW_TYPE_CUBE_ARRAY:
      return type == descriptor_storage_image ? image_kind::plane_array : image_kind::cube;
   default: break;
   }
   if (source.samples > 1)
      return is_array ? image_kind::multisampled_array : image_kind::multisampled;
   return is_array ? image_kind::plane_array : image_kind::plane;
}

/// The border colour is stored as R, G, B and A, and must be put in the order of the channels.
uint32_t border_swizzle(const data_format &format)
{
   enum order : uint32_t { xyzw, xwyz, wzyx, wxyz, zyxw };
   if (format.channel_of[3] == 0)
      return format.channel_of[2] == 1 ? wzyx : wxyz;
   return format.channel_of[2] == 0 ? zyxw : xyzw;
}

void set_border(sampler_words &words, const VkClearColorValue &color, gpu &owner)
{
   using namespace sampler_descriptor;
   const auto channels = std::bit_cast<std::array<uint32_t, 4>>(color);
   if (channels == std::array<uint32_t, 4>{})
      return border_color_type.set(words.data(), transparent_black);
   // The hardware's own colours are floats or integers as the image is.
   for (const uint32_t one : {1U, float_word(1)}) {
      if (channels == std::array{0U, 0U, 0U, one})
         return border_color_type.set(words.data(), opaque_black);
      if (channels == std::array{one, one, one, one})
         return border_color_type.set(words.data(), opaque_white);
   }
   border_color_type.set(words.data(), border_in_table);
   border_color_ptr.set(words.data(), owner.border_color_index(color));
}

/// A view of compressed blocks as texels. The hardware would halve the count of blocks for each
/// level and round down, which loses some. So one slice of one level is described as an image by
/// itself.
image_words describe_blocks(image_view view, descriptor_type usage)
{
   const format_info &stored = info_of(view.source->format);
   const VkImageSubresourceRange &range = view.range;
   const bool is_one_slice = range.layerCount == 1 && view.type == VK_IMAGE_VIEW_TYPE_2D;
   const uint32_t level = is_one_slice ? range.baseMipLevel : 0;
   image blocks = *view.source;
   blocks.format = view.format;
   blocks.extent.width = stored.blocks_across(minified(blocks.extent.width, level));
   blocks.extent.height = stored.blocks_down(minified(blocks.extent.height, level));
   view.source = &blocks;
   if (!is_one_slice)
      return descriptor_of(view, usage);

   const level_layout rows = blocks.layout.planes[0][level];
   blocks.address += rows.offset + range.baseArrayLayer * rows.slice_pitch;
   blocks.layout = {};
   blocks.levels = blocks.layers = blocks.extent.depth = 1;
   view.range = {range.aspectMask, 0, 1, 0, 1};
   image_words descriptor = descriptor_of(view, usage);
   // An image with no slices has its pitch in their place.
   image_descriptor::depth.set(descriptor.data(), rows.row_pitch / stored.bytes - 1);
   return descriptor;
}

} // namespace

buffer_words descriptor_of(const buffer_range &buffer)
{
   // Bounds are checked by the word, so a last word that is partly inside must count.
   return describe_elements(buffer.address, 0, (buffer.size + 3) & ~uint64_t(3), untyped(), {});
}

buffer_words descriptor_of(const vertex_buffer &buffer, uint32_t extent)
{
   const uint64_t size = buffer.range.size;
   const uint64_t elements =
      size < extent || !buffer.stride ? 0 : (size - extent) / buffer.stride + 1;
   return describe_elements(buffer.range.address, buffer.stride, buffer.stride ? elements : size,
                            untyped(), {});
}

buffer_words descriptor_of(const texel_buffer_view &view)
{
   if (!view.range.address)
      return {};
   const format_info &format = info_of(view.format);
   return describe_elements(view.range.address, format.bytes, view.range.size / format.bytes,
                            *data_format_of(format), view.swizzle);
}

image_words descriptor_of(const image_view &view, descriptor_type usage)
{
   using namespace image_descriptor;
   if (!view.source)
      return {};
   const image &source = *view.source;
   const VkImageSubresourceRange &range = view.range;
   const format_info &seen = info_of(view.format).plane(range.aspectMask);
   if (info_of(source.format).is_compressed() && !seen.is_compressed())
      return describe_blocks(view, usage);
   const data_format hardware = *data_format_of(seen);
   const image_kind kind = kind_of(view, usage);

   const VkExtent3D &extent = source.extent;
   const uint64_t place = plane_of(source, range.aspectMask).address / 256;
   image_words descriptor{low_word(place)};
   uint32_t *const words = descriptor.data();
   base_address_hi.set(words, high_word(place));
   format.set(words, hardware.number);
   width_lo.set(words, extent.width - 1);
   width_hi.set(words, (extent.width - 1) >> width_lo.bits.count);
   height.set(words, extent.height - 1);
   resource_level.set(words, 1);
   dst_sel.set(words, channel_selects(hardware, view.swizzle));
   sw_mode.set(words, swizzle_mode_of(source));
   bc_swizzle.set(words, border_swizzle(hardware));
   type.set(words, first_image_type + uint32_t(kind));
   if (kind == image_kind::volume) {
      depth.set(words, extent.depth - 1);
   } else {
      base_array.set(words, range.baseArrayLayer);
      depth.set(words, range.baseArrayLayer + range.layerCount - 1);
   }
   // A multisampled image has one level, and the logarithm of its samples in these fields.
   const uint32_t sample_bits = std::countr_zero(source.samples);
   base_level.set(words, range.baseMipLevel);
   last_level.set(words, range.baseMipLevel + range.levelCount - 1 + sample_bits);
   max_mip.set(words, source.levels - 1 + sample_bits);
   return descriptor;
}

sampler_words descriptor_of(const sampler_state &sampler, gpu &owner)
{
   using namespace sampler_descriptor;
   constexpr clamp clamps[] = {wrap, mirror, clamp_last_texel, clamp_border,
                               mirror_once_last_texel};
   const auto fixed_point = [](float value, float low, float high) {
      return int32_t(std::lround(std::fmin(std::fmax(value, low), high) * lod_steps));
   };
   const uint32_t anisotropy_bits =
      std::bit_width(uint32_t(std::fmin(std::fmax(sampler.max_anisotropy, 1), 16))) - 1;
   // The anisotropic filters follow the two plain ones.
   const uint32_t first_filter = anisotropy_bits ? 2 : 0;

   sampler_words descriptor{};
   uint32_t *const words = descriptor.data();
   for (uint32_t axis = 0; axis < 3; axis++)
      clamp_xyz.set(words, clamps[sampler.address[axis]] << 3 * axis);
   max_aniso_ratio.set(words, anisotropy_bits);
   depth_compare_func.set(words, sampler.compares ? sampler.comparison : VK_COMPARE_OP_NEVER);
   force_unnormalized.set(words, sampler.is_unnormalized);
   // Otherwise the nearest texel is chosen after rounding to a 256th.
   trunc_coord.set(words, sampler.magnification == VK_FILTER_NEAREST &&
                             sampler.minification == VK_FILTER_NEAREST);
   disable_cube_wrap.set(words, !sampler.has_seamless_cubes);
   filter_mode.set(words, sampler.reduction);
   min_lod.set(words, fixed_point(sampler.min_lod, 0, 15));
   max_lod.set(words, fixed_point(sampler.max_lod, 0, 15));
   lod_bias.set(words, fixed_point(sampler.lod_bias, -16, 16));
   xy_mag_filter.set(words, first_filter + sampler.magnification);
   xy_min_filter.set(words, first_filter + sampler.minification);
   mip_filter.set(words,
                  sampler.mipmap == VK_SAMPLER_MIPMAP_MODE_LINEAR ? linear_mips : nearest_mip);
   if (std::ranges::count(sampler.address, VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER))
      set_border(descriptor, sampler.border, owner);
   return descriptor;
}

} // namespace tepui::gallium::rdna
