#include "sim/amd/texture.h"

#include "sim/amd/formats.h"
#include "sim/amd/transfers.h"

#include <algorithm>

namespace tepui::sim::navi {
namespace {

VkSamplerAddressMode address_mode_of(uint32_t mode)
{
   using namespace sampler_descriptor;
   switch (mode) {
   case wrap: return VK_SAMPLER_ADDRESS_MODE_REPEAT;
   case mirror: return VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
   case clamp_last_texel: return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
   case mirror_once_last_texel: return VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE;
   case clamp_border: return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
   default: fail("sampler clamp mode {} is not simulated", mode);
   }
}

filter_settings settings_of(const texture &view, const std::array<uint32_t, 4> &words)
{
   using namespace sampler_descriptor;
   const auto field = [&](descriptor_field which) { return which.of(words.data()); };
   const bool is_line = view.kind == image_kind::line || view.kind == image_kind::line_array;
   filter_settings settings{
      .format = view.image.format,
      .axes = view.kind == image_kind::volume ? 3U : 2U - is_line,
      .is_cube = view.kind == image_kind::cube,
      .last_level = view.last_level - view.first_level,
      .is_seamless = !field(disable_cube_wrap),
      .is_unnormalized = field(force_unnormalized) != 0,
      // The two anisotropic filters follow the two plain ones.
      .magnifies_linearly = field(xy_mag_filter) % 2 != 0,
      .minifies_linearly = field(xy_min_filter) % 2 != 0,
      .lod_bias = float(sign_extend(field(lod_bias), lod_bias.bits.count)) / lod_steps,
      .min_lod =
         std::max(float(field(min_lod)) / lod_steps, view.min_lod - float(view.first_level)),
      .max_lod = float(field(max_lod)) / lod_steps,
      .anisotropy = 1U << field(max_aniso_ratio),
      .comparison = field(depth_compare_func),
      .reduction = field(filter_mode)};
   if (field(mip_filter) != no_mips)
      settings.mipmapping = VkSamplerMipmapMode(field(mip_filter) != nearest_mip);
   for (uint32_t axis = 0; axis < settings.axes; axis++)
      settings.wrapping[axis] = address_mode_of(field(clamp_xyz) >> 3 * axis & 7);
   return settings;
}

} // namespace

texture::texture(const std::array<uint32_t, 8> &words)
{
   namespace fields = image_descriptor;
   const auto field = [&](descriptor_field which) { return which.of(words.data()); };
   if (field(fields::type) < first_image_type || !field(fields::resource_level))
      fail("the resource is not an image descriptor");
   if (field(fields::compression_en))
      fail("compressed metadata is not simulated: give RADV_DEBUG=nodcc,nohiz,nofmask");
   kind = image_kind(field(fields::type) - first_image_type);
   is_sliced = field(fields::array_pitch) & 1;
   min_lod = float(field(fields::min_lod)) / sampler_descriptor::lod_steps;
   selections = field(fields::dst_sel);
   border_order =
      std::min<uint32_t>(field(fields::bc_swizzle), fields::border_components.size() - 1);

   surface_description described{
      .base = (words[0] | uint64_t(field(fields::base_address_hi)) << 32) << 8,
      .format = describe_hardware_format(field(fields::format)),
      .width = (field(fields::width_lo) | field(fields::width_hi) << 2) + 1,
      .height = field(fields::height) + 1,
      .swizzle_mode = field(fields::sw_mode)};
   if (!described.format)
      fail("image format {} is not simulated", field(fields::format));
   if (is_multisampled()) {
      described.samples = 1 << field(fields::last_level);
   } else {
      described.levels = field(fields::max_mip) + 1;
      first_level = field(fields::base_level);
      last_level = std::max(first_level, field(fields::last_level));
   }
   // An image that can have no slices has its pitch in their place.
   const uint32_t depth = field(fields::depth);
   if (kind == image_kind::line || kind == image_kind::plane || kind == image_kind::multisampled) {
      described.pitch = depth && described.swizzle_mode == swizzle_mode::linear ? depth + 1 : 0;
   } else {
      first_slice = kind != image_kind::volume || is_sliced ? field(fields::base_array) : 0;
      last_slice = std::max(first_slice, depth);
   }
   image = surface(described);
}

uint32_t texture::slices_at(uint32_t level) const
{
   if (kind == image_kind::volume && !is_sliced)
      return std::max((last_slice + 1) >> level, 1U);
   return last_slice - first_slice + 1;
}

std::optional<texel_place> texture::find(texel_place place) const
{
   if (place.level > last_level - first_level)
      return std::nullopt;
   place.level += first_level;
   if (place.x >= image.width_at(place.level) || place.y >= image.height_at(place.level) ||
       place.slice >= slices_at(place.level) || place.sample >= image.samples)
      return std::nullopt;
   place.slice += first_slice;
   return place;
}

texture_sampler::texture_sampler(const memory_port &memory, const texture &view,
                                 const std::array<uint32_t, 4> &words, uint64_t border_colors)
   : texture_filter(settings_of(view, words)), memory(memory), view(view), words(words),
     border_colors(border_colors)
{
}

std::array<uint32_t, 3> texture_sampler::extent(uint32_t level) const
{
   level += view.first_level;
   return {view.image.width_at(level), view.image.height_at(level), view.slices_at(level)};
}

texel_value texture_sampler::read(const texel_place &place) const
{
   return view.image.read(
      memory, {place.x, place.y, view.first_slice + place.slice, view.first_level + place.level});
}

texel_value texture_sampler::select(const texel_value &texel, bool is_integer) const
{
   return select_channels(texel, view.selections, is_integer);
}

texel_value texture_sampler::border() const
{
   using namespace sampler_descriptor;
   const format_info &format = *view.image.format;
   const uint32_t one = format.is_integer() ? 1 : std::bit_cast<uint32_t>(1.0F);
   const uint32_t grey = (*this)[border_color_type] == opaque_white ? one : 0;
   texel_value color{
      .uint32 = {grey, grey, grey, (*this)[border_color_type] == transparent_black ? 0 : one}};
   if ((*this)[border_color_type] == border_in_table)
      color = memory.read<texel_value>(border_colors + sizeof(color) * (*this)[border_color_ptr]);
   texel_value stored;
   for (unsigned i = 0; i < 4; i++) {
      stored.uint32[i] = color.uint32[image_descriptor::border_components[view.border_order][i]];
      if (format.is_normalized())
         stored.float32[i] =
            std::clamp(stored.float32[i], format.is_signed_number() ? -1.0F : 0.0F, 1.0F);
   }
   return stored;
}

} // namespace tepui::sim::navi
