// What is bound to texture and image units, and their descriptors.

#include "gallium/frontends/gl/textures/conversion.h"
#include "gallium/frontends/gl/textures/texture.h"

#include <cstring>

namespace tepui::gl {
namespace {

const sampler_settings &settings_of(const context &gl, unsigned unit, const texture &source)
{
   const sampler *bound = gl.texture_units[unit].sampler_object.get();
   return bound ? bound->settings : source.sampling;
}

/// Null if it is not complete.
texture *complete_texture(context &gl, unsigned unit, texture_target target)
{
   texture &source = unit_texture(gl, unit, target);
   return source.is_complete(gl, settings_of(gl, unit, source)) ? &source : nullptr;
}

/// One texel of zeros, which as GL_R8 reads as (0, 0, 0, 1).
texture &fallback_texture(context &gl, texture_target target, bool is_shadow)
{
   std::shared_ptr<texture> &made =
      (is_shadow ? gl.fallback_depth_textures : gl.fallback_textures)[unsigned(target)];
   if (!made) {
      auto fresh = std::make_shared<texture>(gl, target);
      const GLenum format = is_shadow ? GL_DEPTH_COMPONENT16 : GL_R8;
      const int32_t layers = target == texture_target::cube_array ? 6 : 1;
      const uint32_t samples = is_multisample(target) ? limits::max_samples : 0;
      define_levels(gl, *fresh, 0, 1, {&sized_format(format), format, 1, 1, layers, samples});
      fresh->sampling.comparison = GL_NEVER;
      made = std::move(fresh);
   }
   return *made;
}

VkImageAspectFlags sampled_aspect(const texture &source, const internal_format &format)
{
   if (format.is_color())
      return VK_IMAGE_ASPECT_COLOR_BIT;
   const bool reads_depth = format.has_depth() && (!format.has_stencil() ||
                                                   source.depth_stencil_mode == GL_DEPTH_COMPONENT);
   return reads_depth ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_STENCIL_BIT;
}

GLenum base_of(const context &gl, const texture &source)
{
   const picture &base = source.at(source.first_level());
   if (sampled_aspect(source, *base.format) != VK_IMAGE_ASPECT_DEPTH_BIT)
      return base.format->base;
   // OES_depth_texture's unsized formats are luminance.
   return gl.is_es() && base.given_format != base.format->name ? GL_LUMINANCE : source.depth_mode;
}

channel_swizzle swizzle_of(const context &gl, const texture &source)
{
   const GLenum base = base_of(gl, source);
   const bool is_depth_in_alpha =
      base == GL_ALPHA && source.at(source.first_level()).format->has_depth();
   return compose(is_depth_in_alpha ? channel_swizzle{GL_ZERO, GL_ZERO, GL_ZERO, GL_RED}
                                    : sampling_swizzle(base),
                  source.swizzle);
}

VkComponentMapping device_swizzle(const channel_swizzle &swizzle)
{
   const auto convert = [&](unsigned channel) {
      const GLenum from = swizzle[channel];
      return VkComponentSwizzle(from <= GL_ONE ? VK_COMPONENT_SWIZZLE_ZERO + from
                                               : VK_COMPONENT_SWIZZLE_R + (from - GL_RED));
   };
   return {convert(0), convert(1), convert(2), convert(3)};
}

VkSamplerAddressMode address_mode(GLenum wrap, const sampler_settings &settings)
{
   switch (wrap) {
   case GL_REPEAT: return VK_SAMPLER_ADDRESS_MODE_REPEAT;
   case GL_MIRRORED_REPEAT: return VK_SAMPLER_ADDRESS_MODE_MIRRORED_REPEAT;
   case GL_CLAMP_TO_BORDER: return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
   case GL_MIRROR_CLAMP_TO_EDGE: return VK_SAMPLER_ADDRESS_MODE_MIRROR_CLAMP_TO_EDGE;
   case GL_CLAMP:
      // Devices have no such mode. This is exact for coordinates from 0 to 1.
      if (settings.magnification == GL_LINEAR && settings.minification != GL_NEAREST)
         return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_BORDER;
      [[fallthrough]];
   default: return VK_SAMPLER_ADDRESS_MODE_CLAMP_TO_EDGE;
   }
}

texel_value border_color(texel_value border, const format_info &format)
{
   if (format.is_normalized()) {
      for (float &value : border.float32)
         value = std::clamp(value, format.is_signed_number() ? -1.0F : 0.0F, 1.0F);
   }
   return border;
}

gallium::sampler_state device_sampler(const context &gl, const sampler_settings &settings,
                                      float unit_bias, const format_info &format)
{
   const GLenum minification = settings.minification;
   const bool is_linear =
      is_any_of(minification, GL_LINEAR, GL_LINEAR_MIPMAP_NEAREST, GL_LINEAR_MIPMAP_LINEAR);
   // Without mipmaps the level is always the first, but the filter still depends on the scale.
   const float highest = settings.uses_mipmaps() ? VK_LOD_CLAMP_NONE : 0.25F;
   const float min_lod = std::clamp(settings.min_lod, -VK_LOD_CLAMP_NONE, highest);
   gallium::sampler_state state{
      .magnification = settings.magnification == GL_LINEAR ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
      .minification = is_linear ? VK_FILTER_LINEAR : VK_FILTER_NEAREST,
      .mipmap = is_any_of(minification, GL_NEAREST_MIPMAP_LINEAR, GL_LINEAR_MIPMAP_LINEAR)
                   ? VK_SAMPLER_MIPMAP_MODE_LINEAR
                   : VK_SAMPLER_MIPMAP_MODE_NEAREST,
      .lod_bias =
         std::clamp(settings.lod_bias + unit_bias, -limits::max_lod_bias, limits::max_lod_bias),
      .min_lod = std::max(min_lod, 0.0F),
      .max_lod = std::clamp(settings.max_lod, std::max(min_lod, 0.0F), highest),
      .max_anisotropy = settings.anisotropy,
      .comparison = device_comparison(settings.comparison),
      .border = border_color(settings.border, format),
      .has_seamless_cubes = gl.has_seamless_cubes || settings.has_seamless_cubes,
   };
   for (unsigned axis = 0; axis < 3; axis++)
      state.address[axis] = address_mode(settings.wrap[axis], settings);
   if (settings.reduction != GL_WEIGHTED_AVERAGE_ARB)
      state.reduction = settings.reduction == GL_MIN ? VK_SAMPLER_REDUCTION_MODE_MIN
                                                     : VK_SAMPLER_REDUCTION_MODE_MAX;
   return state;
}

/// In a buffer a texel has only its own channels, one after another.
gallium::texel_buffer_view view_texels(context &gl, const texture &source,
                                       const internal_format &format, access how)
{
   gallium::texel_buffer_view view{use_buffer(gl, source.texel_buffer, how), format.storage};
   view.range.size = count_buffer_texels(source) * source.buffer_format->bytes();
   const format_info &stored = format.info();
   for (const format_info &other :
        format.bytes() == stored.bytes ? std::span<const format_info>() : all_formats()) {
      if (other.is_color() && !other.is_compressed() && !other.is_packed &&
          !other.swaps_red_and_blue && other.number == stored.number && other.bits == stored.bits &&
          other.bytes == format.bytes()) {
         view.format = other.format;
         break;
      }
   }
   channel_swizzle swizzle = sampling_swizzle(format.base);
   if (is_any_of(format.base, GL_ALPHA, GL_LUMINANCE_ALPHA))
      swizzle[3] = format.base == GL_ALPHA ? GL_RED : GL_GREEN;
   view.swizzle = device_swizzle(swizzle);
   return view;
}

/// Section 8.26. It leaves out what depends on the shader.
bool is_valid(const context &gl, const image_unit &unit)
{
   const texture &source = *unit.source;
   const unsigned bytes = sized_format(unit.format).bytes();
   if (source.target == texture_target::buffer)
      return source.buffer_format->bytes() == bytes;

   const picture &level = source.at(unit.level);
   const bool is_first = unit.level == source.first_level();
   return level.storage && (source.immutable_levels || source.is_complete(gl, source.sampling)) &&
          unit.level >= source.first_level() && unit.level <= source.last_level() &&
          (is_first || source.has_complete_mipmaps()) && level.format->is_color() &&
          !level.format->is_compressed() && level.format->info().bytes == bytes &&
          (unit.is_layered || !is_layered(source.target) || unit.layer < source.slices(unit.level));
}

/// What a shader must declare to use one layer.
texture_target layer_target(texture_target target)
{
   if (!is_layered(target))
      return target;
   return target == texture_target::one_d_array ? texture_target::one_d
          : is_multisample(target)              ? texture_target::multisample
                                                : texture_target::two_d;
}

void bind_sampler(context &gl, GLuint unit, GLuint name)
{
   gl.texture_units[unit].sampler_object = name ? gl.shared->samplers.at(name) : nullptr;
   gl.invalidate(dirty_textures);
}

image_unit whole_image(context &gl, GLuint name)
{
   if (name == 0)
      return {};
   const std::shared_ptr<texture> &source = gl.shared->textures.at(name);
   const internal_format *format =
      source->target == texture_target::buffer ? source->buffer_format : source->at(0).format;
   check_operation(format && is_image_format(gl, *format), "the texture has no format of an image");
   return {source, 0, is_layered(source->target), 0, GL_READ_WRITE, format->name};
}

} // namespace

void describe_texture(context &gl, unsigned unit, texture_target target, bool is_shadow,
                      std::byte *descriptor)
{
   if (target == texture_target::buffer) {
      const texture &source = unit_texture(gl, unit, target);
      return gl.device.describe(view_texels(gl, source, *source.buffer_format, access::read),
                                descriptor);
   }

   texture *complete = complete_texture(gl, unit, target);
   if (complete && is_shadow && !complete->at(complete->first_level()).format->has_depth())
      complete = nullptr;
   texture &source = complete ? *complete : fallback_texture(gl, target, is_shadow);
   const sampler_settings &settings = complete ? settings_of(gl, unit, source) : source.sampling;
   const int32_t first = source.first_level();
   const int32_t last = source.has_complete_mipmaps() ? source.last_level() : first;
   gather_levels(gl, source, last);

   const picture &base = source.at(first);
   const format_info &format = base.format->info();
   const VkImageAspectFlags aspect = sampled_aspect(source, *base.format);
   const uint32_t layers = target == texture_target::three_d ? 1 : source.slices(first);
   const gallium::image_view view{
      .source = &base.storage->image,
      .type = info_of(target).view_type,
      .format = settings.srgb_decoding == GL_SKIP_DECODE_EXT ? format.linear : format.format,
      .swizzle = device_swizzle(is_shadow ? identity_swizzle : swizzle_of(gl, source)),
      .range = {aspect, base.level, uint32_t(last - first + 1), base.first_layer, layers},
   };
   gl.commands.use(base.storage);
   gl.device.describe(view, descriptor_sampled_image, descriptor);

   gallium::sampler_state state =
      device_sampler(gl, settings, gl.texture_units[unit].lod_bias, format.plane(aspect));
   state.compares = is_shadow;
   gl.device.describe(state, descriptor + gl.device.descriptor_bytes().image);
}

void describe_image(context &gl, unsigned index, texture_target target, std::byte *descriptor)
{
   const image_unit &unit = gl.image_units[index];
   const gallium::device &device = gl.device;
   if (!unit.source || !is_valid(gl, unit) ||
       target != (unit.is_layered ? unit.source->target : layer_target(unit.source->target))) {
      const descriptor_sizes sizes = device.descriptor_bytes();
      memset(descriptor, 0, target == texture_target::buffer ? sizes.texel_buffer : sizes.image);
      return;
   }

   texture &source = *unit.source;
   const internal_format &format = sized_format(unit.format);
   const access how = unit.access == GL_READ_ONLY ? access::read : access::write;
   if (target == texture_target::buffer)
      return gl.device.describe(view_texels(gl, source, format, how), descriptor);

   // Now, lest a sampler move the level after this.
   if (source.has_complete_mipmaps())
      gather_levels(gl, source, source.last_level());
   const picture &level = source.at(unit.level);
   const bool is_one_layer = !unit.is_layered && is_layered(source.target);
   const uint32_t layers =
      is_one_layer || target == texture_target::three_d ? 1 : source.slices(unit.level);
   const gallium::image_view view{
      .source = &level.storage->image,
      .type = info_of(target).view_type,
      .format = format.storage,
      .range = {VK_IMAGE_ASPECT_COLOR_BIT, level.level, 1,
                level.first_layer + (is_one_layer ? unit.layer : 0), layers},
   };
   gl.commands.use(level.storage, how);
   gl.device.describe(view, descriptor_storage_image, descriptor);
}

GLenum sampled_base_format(context &gl, unsigned unit, texture_target target)
{
   const texture *source = complete_texture(gl, unit, target);
   return source ? base_of(gl, *source) : 0;
}

bool is_compared(context &gl, unsigned unit, texture_target target)
{
   const texture *source = complete_texture(gl, unit, target);
   return source && source->at(source->first_level()).format->has_depth() &&
          settings_of(gl, unit, *source).compare_mode != GL_NONE;
}

std::array<GLenum, 4> shadow_swizzle(context &gl, unsigned unit, texture_target target)
{
   const texture *source = complete_texture(gl, unit, target);
   const channel_swizzle red = sampling_swizzle(GL_RED);
   return source ? compose(red, swizzle_of(gl, *source)) : red;
}

void api::CreateSamplers(context &gl, GLsizei count, GLuint *names)
{
   gl.shared->samplers.create(count, names);
}

void api::GenSamplers(context &gl, GLsizei count, GLuint *names)
{
   CreateSamplers(gl, count, names);
}

void api::DeleteSamplers(context &gl, GLsizei count, const GLuint *names)
{
   for (const GLuint name : counted(count, names)) {
      const std::shared_ptr<sampler> deleted = gl.shared->samplers.remove(name);
      for (texture_unit &unit : gl.texture_units) {
         if (unit.sampler_object == deleted)
            unit.sampler_object = nullptr;
      }
   }
   gl.invalidate(dirty_textures);
}

GLboolean api::IsSampler(context &gl, GLuint name)
{
   return gl.shared->samplers.find(name) != nullptr;
}

void api::BindSampler(context &gl, GLuint unit, GLuint name)
{
   check_value(unit < gl.texture_units.size(), "there is no such texture unit");
   bind_sampler(gl, unit, name);
}

void api::BindSamplers(context &gl, GLuint first, GLsizei count, const GLuint *names)
{
   bind_each(gl, first, count, gl.texture_units.size(),
             [&](unsigned index) { bind_sampler(gl, first + index, names ? names[index] : 0); });
}

void api::BindImageTexture(context &gl, GLuint unit, GLuint name, GLint level, GLboolean has_layers,
                           GLint layer, GLenum how, GLenum format_name)
{
   const internal_format *format = find_sized_format(gl, format_name);
   check_value(unit < gl.image_units.size(), "there is no such image unit");
   check_value(level >= 0 && layer >= 0, "the level or layer is negative");
   check_value(is_any_of(how, GL_READ_ONLY, GL_WRITE_ONLY, GL_READ_WRITE),
               "the access is not valid");
   check_value(format && is_image_format(gl, *format), "the format is not one of an image");
   const std::shared_ptr<texture> source =
      name ? gl.shared->textures.at(name, GL_INVALID_VALUE) : nullptr;
   check_operation(!gl.is_es() || !source || source->immutable_levels ||
                      source->target == texture_target::buffer,
                   "the texture is not immutable");
   gl.image_units[unit] = {source, level, bool(has_layers), layer, how, format_name};
   gl.invalidate(dirty_textures);
}

void api::BindImageTextures(context &gl, GLuint first, GLsizei count, const GLuint *names)
{
   bind_each(gl, first, count, gl.image_units.size(), [&](unsigned index) {
      gl.image_units[first + index] = whole_image(gl, names ? names[index] : 0);
   });
   gl.invalidate(dirty_textures);
}

} // namespace tepui::gl
