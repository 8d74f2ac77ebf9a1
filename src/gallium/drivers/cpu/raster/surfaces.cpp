#include "gallium/drivers/cpu/raster/surfaces.h"

#include "compiler/formats/texels.h"
#include "gallium/drivers/cpu/raster/setup.h"
#include "gallium/drivers/cpu/work.h"

#include <bit>

namespace tepui::gallium::cpu {
namespace {

VkImageAspectFlags aspect_of_surface(uint32_t surface)
{
   return surface == depth_surface     ? VK_IMAGE_ASPECT_DEPTH_BIT
          : surface == stencil_surface ? VK_IMAGE_ASPECT_STENCIL_BIT
                                       : VK_IMAGE_ASPECT_COLOR_BIT;
}

picture picture_of(const image_view &view, VkImageAspectFlags aspect)
{
   if (!view.source)
      return {};
   const level_layout &level = view.source->layout.at(aspect, view.range.baseMipLevel);
   return {host_pointer(view.source->address + level.offset +
                        view.range.baseArrayLayer * level.slice_pitch),
           level};
}

channel_code code_of(const format_info &format, const format_channel &channel)
{
   if (channel.bits == 0)
      return {};
   const uint32_t mask = ~0U >> (32 - channel.bits);
   const float scale = float(mask >> format.is_signed_number());
   return {channel.shift / 32U, channel.shift % 32U, channel.bits, mask, scale, 1 / scale};
}

} // namespace

render_targets::render_targets(const render_scope &scope)
   : area(raster::box_of(scope.area)), layers(scope.layers), view_mask(scope.view_mask)
{
   for (uint32_t index = 0; index < surface_count; index++) {
      const attachment &given = attachment_of(scope, index);
      const VkImageAspectFlags aspect = aspect_of_surface(index);
      if (!given.view.source || !(info_of(given.view.format).aspects() & aspect))
         continue;
      surface &made = surfaces[index];
      made.format = &info_of(given.view.format).plane(aspect);
      for (uint32_t channel = 0; channel < 4; channel++)
         made.channels[channel] = code_of(*made.format, made.format->rgba[channel]);
      made.memory = picture_of(given.view, aspect);
      if (given.resolve_mode != VK_RESOLVE_MODE_NONE)
         made.resolved = picture_of(given.resolved, aspect);
      made.resolve_mode = made.format->is_integer() && made.format->is_color()
                             ? VK_RESOLVE_MODE_SAMPLE_ZERO_BIT
                             : given.resolve_mode;
      made.words = (made.format->bytes + 3) / 4;
      made.first_plane = planes;
      samples = given.view.source->samples;
      planes += made.words * samples;
   }
}

texel_words clear_texel(const render_targets &targets, uint32_t surface, const VkClearValue &value)
{
   return std::bit_cast<texel_words>(
      pack_clear_value(*targets.surfaces[surface].format, aspect_of_surface(surface), value));
}

const attachment &attachment_of(const render_scope &scope, uint32_t surface)
{
   return surface == depth_surface     ? scope.depth
          : surface == stencil_surface ? scope.stencil
                                       : scope.colors[surface];
}

} // namespace tepui::gallium::cpu
