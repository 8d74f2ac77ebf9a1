// glGetInternalformat*.

#include "gallium/frontends/gl/textures/texture.h"

namespace tepui::gl {
namespace {

struct format_query {
   const context &gl;
   /// Empty for a renderbuffer.
   std::optional<texture_target> target;
   const internal_format &format;

   bool is(texture_target other) const { return target == other; }
   bool takes_samples() const { return !target || is_multisample(*target); }
   bool has_pixels() const { return !takes_samples() && !is(texture_target::buffer); }
   bool has_mipmaps() const { return target && max_levels(*target) > 1; }
   bool renders() const { return !is(texture_target::buffer) && is_renderable(gl, format); }
   bool is_image() const { return target && is_image_format(gl, format); }
   bool filters() const
   {
      return has_pixels() && !format.is_integer() && format.base != GL_STENCIL_INDEX;
   }

   bool is_supported() const
   {
      if (is(texture_target::buffer))
         return format.uses & internal_format::buffer;
      return takes_samples() ? renders() : target_takes(*target, format);
   }
};

GLint64 support(bool is_supported)
{
   return is_supported ? GL_FULL_SUPPORT : GL_NONE;
}

GLenum image_class(const internal_format &format)
{
   const format_info &info = format.info();
   if (info.is_packed)
      return info.channels == 3 ? GL_IMAGE_CLASS_11_11_10 : GL_IMAGE_CLASS_10_10_10_2;
   const GLenum of_four = info.bits == 32   ? GL_IMAGE_CLASS_4_X_32
                          : info.bits == 16 ? GL_IMAGE_CLASS_4_X_16
                                            : GL_IMAGE_CLASS_4_X_8;
   return of_four + (info.channels == 4 ? 0 : 3 - info.channels);
}

std::optional<GLint64> query_size(const format_query &query, GLenum name)
{
   const texture_target target = query.target.value_or(texture_target::two_d);
   const target_info &info = info_of(target);
   const auto along = [&](unsigned axis) -> GLint64 {
      if (axis >= std::max<unsigned>(info.dimensions, 1))
         return 0;
      return info.is_array && axis + 1 == info.dimensions ? limits::max_array_layers
                                                          : info.max_size;
   };
   switch (name) {
   case GL_MAX_WIDTH: return along(0);
   case GL_MAX_HEIGHT: return along(1);
   case GL_MAX_DEPTH: return along(2);
   case GL_MAX_LAYERS: return info.is_array ? limits::max_array_layers : 0;
   case GL_MAX_COMBINED_DIMENSIONS:
      return along(0) * std::max<GLint64>(along(1), 1) * std::max<GLint64>(along(2), 1) *
             (target == texture_target::cube ? 6 : 1) *
             (query.takes_samples() ? limits::max_samples : 1);
   default: return {};
   }
}

std::optional<GLint64> query_channels(const internal_format &format, GLenum name)
{
   // The names of sizes and of types are each in this order.
   constexpr GLenum channels[] = {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA, GL_DEPTH, GL_STENCIL};
   if (name >= GL_INTERNALFORMAT_RED_SIZE && name <= GL_INTERNALFORMAT_STENCIL_SIZE)
      return format.bits(channels[name - GL_INTERNALFORMAT_RED_SIZE]);
   if (name >= GL_INTERNALFORMAT_RED_TYPE && name <= GL_INTERNALFORMAT_STENCIL_TYPE)
      return format.channel_type(channels[name - GL_INTERNALFORMAT_RED_TYPE]);
   const format_info &info = format.info();
   switch (name) {
   case GL_INTERNALFORMAT_SHARED_SIZE: return format.name == GL_RGB9_E5 ? 5 : 0;
   case GL_COLOR_COMPONENTS: return format.is_color();
   case GL_DEPTH_COMPONENTS: return format.has_depth();
   case GL_STENCIL_COMPONENTS: return format.has_stencil();
   case GL_COLOR_ENCODING:
      return !format.is_color() ? GL_NONE : info.is_srgb() ? GL_SRGB : GL_LINEAR;
   case GL_TEXTURE_COMPRESSED: return info.is_compressed();
   case GL_TEXTURE_COMPRESSED_BLOCK_WIDTH: return info.is_compressed() ? info.block_width : 0;
   case GL_TEXTURE_COMPRESSED_BLOCK_HEIGHT: return info.is_compressed() ? info.block_height : 0;
   case GL_TEXTURE_COMPRESSED_BLOCK_SIZE: return info.is_compressed() ? info.bytes : 0;
   default: return {};
   }
}

/// What is not listed is not supported.
GLint64 query_use(const format_query &query, GLenum name)
{
   const internal_format &format = query.format;
   const bool is_sampled = query.target.has_value();
   const bool is_gathered =
      query.has_pixels() && info_of(*query.target).image_type == VK_IMAGE_TYPE_2D;
   const GLenum pixel_type = format.is_compressed() ? GL_FLOAT : format.pixel_types[0];
   switch (name) {
   case GL_INTERNALFORMAT_SUPPORTED: return GL_TRUE;
   case GL_INTERNALFORMAT_PREFERRED: return format.name;
   case GL_COLOR_RENDERABLE: return query.renders() && format.is_color();
   case GL_DEPTH_RENDERABLE: return query.renders() && format.has_depth();
   case GL_STENCIL_RENDERABLE: return query.renders() && format.has_stencil();
   case GL_FRAMEBUFFER_RENDERABLE:
   case GL_READ_PIXELS: return support(query.renders());
   case GL_FRAMEBUFFER_RENDERABLE_LAYERED:
      return support(query.renders() && is_sampled && is_layered(*query.target));
   case GL_FRAMEBUFFER_BLEND:
      return support(query.renders() && format.is_color() && !format.is_integer());
   case GL_READ_PIXELS_FORMAT: return query.renders() ? format.pixel_format() : GL_NONE;
   case GL_READ_PIXELS_TYPE: return query.renders() ? pixel_type : GL_NONE;
   case GL_TEXTURE_IMAGE_FORMAT:
   case GL_GET_TEXTURE_IMAGE_FORMAT: return query.has_pixels() ? format.pixel_format() : GL_NONE;
   case GL_TEXTURE_IMAGE_TYPE:
   case GL_GET_TEXTURE_IMAGE_TYPE: return query.has_pixels() ? pixel_type : GL_NONE;
   case GL_MIPMAP: return query.has_mipmaps();
   case GL_MANUAL_GENERATE_MIPMAP:
      return support(query.has_mipmaps() && query.filters() && !format.has_stencil());
   case GL_AUTO_GENERATE_MIPMAP:
      return query.gl.is_compatibility() ? query_use(query, GL_MANUAL_GENERATE_MIPMAP) : GL_NONE;
   case GL_SRGB_READ:
   case GL_SRGB_DECODE_ARB: return support(is_sampled && format.info().is_srgb());
   case GL_SRGB_WRITE: return support(query.renders() && format.info().is_srgb());
   case GL_FILTER: return support(query.filters());
   case GL_TEXTURE_REDUCTION_MODE_ARB: return query.filters();
   case GL_VERTEX_TEXTURE:
   case GL_TESS_CONTROL_TEXTURE:
   case GL_TESS_EVALUATION_TEXTURE:
   case GL_GEOMETRY_TEXTURE:
   case GL_FRAGMENT_TEXTURE:
   case GL_COMPUTE_TEXTURE: return support(is_sampled);
   case GL_TEXTURE_SHADOW: return support(query.has_pixels() && format.has_depth());
   case GL_TEXTURE_GATHER: return support(is_gathered);
   case GL_TEXTURE_GATHER_SHADOW: return support(is_gathered && format.has_depth());
   case GL_SHADER_IMAGE_LOAD:
   case GL_SHADER_IMAGE_STORE: return support(query.is_image());
   case GL_SHADER_IMAGE_ATOMIC:
      return support(is_sampled && is_any_of(format.name, GL_R32I, GL_R32UI));
   case GL_IMAGE_TEXEL_SIZE: return query.is_image() ? format.bytes() * 8 : 0;
   case GL_IMAGE_COMPATIBILITY_CLASS: return query.is_image() ? image_class(format) : GL_NONE;
   case GL_IMAGE_PIXEL_FORMAT: return query.is_image() ? format.pixel_format() : GL_NONE;
   case GL_IMAGE_PIXEL_TYPE: return query.is_image() ? pixel_type : GL_NONE;
   case GL_IMAGE_FORMAT_COMPATIBILITY_TYPE:
      return is_sampled ? GL_IMAGE_FORMAT_COMPATIBILITY_BY_SIZE : GL_NONE;
   case GL_CLEAR_BUFFER: return support(query.is(texture_target::buffer));
   case GL_CLEAR_TEXTURE:
      return support(is_sampled && !query.is(texture_target::buffer) && !format.is_compressed());
   case GL_TEXTURE_VIEW: return support(is_sampled && !query.is(texture_target::buffer));
   case GL_VIEW_COMPATIBILITY_CLASS:
      return query_use(query, GL_TEXTURE_VIEW) ? format.view_class() : GL_NONE;
   default: return 0;
   }
}

bool is_format_property(const context &gl, GLenum name)
{
   if (gl.is_es() || !gl.knows(name))
      return is_any_of(name, GL_SAMPLES, GL_NUM_SAMPLE_COUNTS);
   return (name >= GL_INTERNALFORMAT_SUPPORTED && name <= GL_VIEW_COMPATIBILITY_CLASS) ||
          is_any_of(name, GL_SAMPLES, GL_NUM_SAMPLE_COUNTS, GL_TEXTURE_COMPRESSED, GL_CLEAR_TEXTURE,
                    GL_IMAGE_FORMAT_COMPATIBILITY_TYPE, GL_TEXTURE_REDUCTION_MODE_ARB);
}

std::vector<GLint64> query_format(const context &gl, GLenum target_name, GLenum format_name,
                                  GLenum name)
{
   const std::optional<texture_target> target = find_target(gl, target_name);
   const bool has_pixels = target && !is_multisample(*target) && target != texture_target::buffer;
   const bool is_refused = target == texture_target::buffer
                              ? !find_sized_format(gl, format_name)
                              : !has_pixels && is_generic_compressed(format_name);
   const internal_format *format = is_refused ? nullptr : choose_format(gl, format_name);
   if (target_name != GL_RENDERBUFFER && (!target || (gl.is_es() && !is_multisample(*target))))
      fail_enum("target", target_name);
   if (gl.is_es() && (!format || !is_renderable(gl, *format)))
      fail_enum("renderable format", format_name);
   if (!is_format_property(gl, name))
      fail_enum("property of a format", name);
   if (!format || !format_query{gl, target, *format}.is_supported())
      return std::vector<GLint64>(name != GL_SAMPLES);

   const format_query query{gl, target, *format};
   std::vector<GLint64> counts;
   for (unsigned samples = limits::max_samples; query.takes_samples() && samples > 1;
        samples /= 2) {
      if (choose_samples(gl, *format, samples) == samples)
         counts.push_back(samples);
   }
   if (name == GL_SAMPLES)
      return counts;
   if (name == GL_NUM_SAMPLE_COUNTS)
      return {GLint64(counts.size())};
   return {query_size(query, name)
              .value_or(query_channels(*format, name).value_or(query_use(query, name)))};
}

template <typename Integer>
void return_values(const std::vector<GLint64> &values, std::span<Integer> results)
{
   for (size_t index = 0; index < std::min(values.size(), results.size()); index++)
      results[index] =
         Integer(std::min<GLint64>(values[index], std::numeric_limits<Integer>::max()));
}

} // namespace

void api::GetInternalformativ(context &gl, GLenum target, GLenum format, GLenum name, GLsizei count,
                              GLint *values)
{
   return_values(query_format(gl, target, format, name), counted(count, values));
}

void api::GetInternalformati64v(context &gl, GLenum target, GLenum format, GLenum name,
                                GLsizei count, GLint64 *values)
{
   return_values(query_format(gl, target, format, name), counted(count, values));
}

} // namespace tepui::gl
