#include "gallium/drivers/intel/states.h"

#include "gallium/drivers/common/upload_arena.h"
#include "gallium/drivers/intel/images.h"

#include <cmath>

namespace tepui::gallium::xe {

using intel::surface_kind;

namespace {

surface_words new_surface(surface_kind type, device_address base, uint32_t code,
                          const VkComponentMapping &mapping)
{
   using namespace intel::surface_state;
   surface_words state{};
   kind.set(state, type);
   format.set(state, code);
   caching.set(state, intel::tiger_lake::write_back_caching);
   column_alignment.set(state, std::countr_zero(level_alignment) - 1);
   row_alignment.set(state, std::countr_zero(level_alignment) - 1);
   state[address] = low_word(base);
   state[address + 1] = high_word(base);
   const VkComponentSwizzle swizzles[] = {mapping.r, mapping.g, mapping.b, mapping.a};
   for (uint32_t i = 0; i < 4; i++) {
      const uint32_t given = swizzles[i] ? uint32_t(swizzles[i]) : VK_COMPONENT_SWIZZLE_R + i;
      selections[i].set(state, given >= VK_COMPONENT_SWIZZLE_R
                                  ? red + given - VK_COMPONENT_SWIZZLE_R
                                  : zero + given - VK_COMPONENT_SWIZZLE_ZERO);
   }
   return state;
}

surface_words buffer_surface(device_address base, uint64_t count, uint32_t stride, uint32_t code,
                             const VkComponentMapping &mapping)
{
   if (!base || !count)
      return null_surface();
   surface_words state = new_surface(surface_kind::buffer, base, code, mapping);
   intel::surface_state::pitch.set(state, stride - 1);
   uint64_t last = count - 1;
   for (const intel::state_field piece : intel::surface_state::elements) {
      piece.set(state, last);
      last >>= piece.count;
   }
   return state;
}

surface_kind kind_of(VkImageViewType view, descriptor_type type)
{
   switch (view) {
   case VK_IMAGE_VIEW_TYPE_1D:
   case VK_IMAGE_VIEW_TYPE_1D_ARRAY: return surface_kind::line;
   case VK_IMAGE_VIEW_TYPE_3D: return surface_kind::volume;
   case VK_IMAGE_VIEW_TYPE_CUBE:
   case VK_IMAGE_VIEW_TYPE_CUBE_ARRAY:
      return type == descriptor_storage_image ? surface_kind::plane : surface_kind::cube;
   default: return surface_kind::plane;
   }
}

} // namespace

surface_words null_surface()
{
   surface_words state =
      new_surface(surface_kind::null, 0, *surface_format_of(VK_FORMAT_R32_UINT), {});
   // The hardware asks that it be tiled.
   intel::surface_state::tiles.set(state, intel::tiling::y_major);
   return state;
}

surface_words state_of(const buffer_range &buffer)
{
   // Bounds are checked by the word. The low bits tell a shader what the rounding added.
   const uint64_t size = std::min(buffer.size, max_buffer_surface_bytes);
   const uint64_t padding = -size % 4;
   return buffer_surface(buffer.address, size + 2 * padding, 1, intel::raw_format, {});
}

surface_words state_of(const texel_buffer_view &view)
{
   if (!view.range.address)
      return null_surface();
   const uint32_t bytes = info_of(view.format).bytes;
   return buffer_surface(view.range.address, view.range.size / bytes, bytes,
                         *surface_format_of(view.format), view.swizzle);
}

surface_words state_of(const image_view &view, descriptor_type type)
{
   using namespace intel::surface_state;
   if (!view.source)
      return null_surface();
   const image &source = *view.source;
   const VkImageSubresourceRange &range = view.range;
   const format_info &stored = info_of(source.format);
   const format_info &seen = info_of(view.format).plane(range.aspectMask);

   // The levels of a view of compressed blocks as texels would have other sizes and places, so its
   // one level is described as an image by itself.
   const bool is_of_blocks = stored.is_compressed() && !seen.is_compressed();
   const uint32_t top = is_of_blocks ? range.baseMipLevel : 0;
   const level_layout &rows = source.layout.at(range.aspectMask, top);
   VkExtent3D extent{minified(source.extent.width, top), minified(source.extent.height, top),
                     minified(source.extent.depth, top)};
   if (is_of_blocks)
      extent = {stored.blocks_across(extent.width), stored.blocks_down(extent.height),
                extent.depth};

   const surface_kind shape = kind_of(view.type, type);
   surface_words state = new_surface(shape, source.address + rows.offset,
                                     *surface_format_of(seen.format), view.swizzle);
   width.set(state, extent.width - 1);
   height.set(state, extent.height - 1);
   if (shape == surface_kind::line) {
      slice_pitch.set(state, rows.slice_pitch / seen.bytes / 4);
   } else {
      pitch.set(state, rows.row_pitch - 1);
      slice_pitch.set(state, rows.slice_pitch / rows.row_pitch / 4);
   }
   const bool is_volume = shape == surface_kind::volume;
   const uint32_t slices = is_volume                     ? extent.depth
                           : shape == surface_kind::cube ? range.layerCount / 6
                                                         : range.layerCount;
   depth.set(state, slices - 1);
   first_slice.set(state, range.baseArrayLayer);
   if (type == descriptor_storage_image)
      written_slices.set(state, minified(slices, is_volume ? range.baseMipLevel - top : 0) - 1);
   // An array of one layer is slower (Wa_1806565034), but only an array has its layer checked.
   is_array.set(state, view.type >= VK_IMAGE_VIEW_TYPE_CUBE);
   cube_faces.set(state, cube_faces.mask());
   first_level.set(state, range.baseMipLevel - top);
   levels.set(state, range.levelCount - 1);
   // No level is in a tail.
   mip_tail.set(state, mip_tail.mask());
   return state;
}

sampler_words state_of(const sampler_state &sampler)
{
   using namespace intel::sampler_state;
   constexpr wrapping wrappings[] = {repeat, mirror, clamp, border, mirror_once};
   const auto fixed_point = [](float value, float low, float high) {
      return int32_t(std::lround(std::fmin(std::fmax(value, low), high) * lod_steps));
   };
   const bool is_anisotropic = sampler.max_anisotropy > 1;
   const auto filter_of = [&](VkFilter given) {
      return given == VK_FILTER_NEAREST ? nearest : is_anisotropic ? anisotropic : linear;
   };

   sampler_words state{};
   minification.set(state, filter_of(sampler.minification));
   magnification.set(state, filter_of(sampler.magnification));
   mipmap.set(state, sampler.mipmap == VK_SAMPLER_MIPMAP_MODE_LINEAR ? linear_mips : nearest_mip);
   approximates_ellipse.set(state, is_anisotropic);
   anisotropy.set(state, uint32_t(std::fmin(std::fmax(sampler.max_anisotropy, 2), 16)) / 2 - 1);
   lod_clamping.set(state, clamps_as_opengl);
   lod_bias.set(state, fixed_point(sampler.lod_bias, -16, 16 - 1 / lod_steps));
   min_lod.set(state, fixed_point(sampler.min_lod, 0, max_image_levels - 1));
   max_lod.set(state, fixed_point(sampler.max_lod, 0, max_image_levels - 1));
   overrides_cube_wrapping.set(state, sampler.has_seamless_cubes);
   comparison.set(state,
                  std::ranges::find(failing_comparisons, sampler.comparison) - failing_comparisons);
   is_unnormalized.set(state, sampler.is_unnormalized);
   for (uint32_t axis = 0; axis < 3; axis++) {
      wrap[axis].set(state, wrappings[sampler.address[axis]]);
      // Rounding would make a nearest filter choose the next texel just before an edge.
      rounds_addresses.set(state, (sampler.minification | sampler.magnification << 1) << 2 * axis);
   }
   if (sampler.reduction != VK_SAMPLER_REDUCTION_MODE_WEIGHTED_AVERAGE) {
      has_reduction.set(state, true);
      reduction.set(state, sampler.reduction == VK_SAMPLER_REDUCTION_MODE_MIN ? minimum : maximum);
   }
   return state;
}

} // namespace tepui::gallium::xe
