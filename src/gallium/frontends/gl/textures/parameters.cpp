// The parameters of textures, of their levels and of samplers.

#include "gallium/frontends/gl/framebuffers/framebuffer.h"
#include "gallium/frontends/gl/textures/regions.h"

namespace tepui::gl {
namespace {

/// The value of a gl*Parameter call, of whichever type.
class parameter {
public:
   static parameter scalar(double value) { return parameter(value, nullptr, nullptr, false); }
   static parameter vector(const GLfloat *values)
   {
      return parameter(values[0], values, nullptr, false);
   }
   static parameter vector(const GLint *values)
   {
      return parameter(values[0], nullptr, values, false);
   }
   /// For the calls with an I in their names.
   static parameter raw(const void *words)
   {
      const auto *values = static_cast<const GLint *>(words);
      return parameter(values[0], nullptr, values, true);
   }

   float real() const { return float(first); }
   GLint integer() const { return round_to<GLint>(first); }

   /// It must be one of them, and one that the context knows.
   template <typename... Choices>
   GLenum choice(const context &gl, Choices... choices) const
   {
      if (!is_any_of(gl.known(integer()), choices...))
         fail_enum("value for the parameter", integer());
      return integer();
   }

   parameter element(GLenum name, unsigned index) const
   {
      if (!floats && !integers)
         fail_enum("parameter with one value", name);
      return scalar(floats ? double(floats[index]) : double(integers[index]));
   }

   texel_value color() const
   {
      texel_value result;
      for (unsigned index = 0; index < 4; index++) {
         const double value = element(GL_TEXTURE_BORDER_COLOR, index).first;
         if (is_raw)
            result.int32[index] = integers[index];
         else
            result.float32[index] = float(floats ? value : std::max(value / INT32_MAX, -1.0));
      }
      return result;
   }

private:
   parameter(double first, const GLfloat *floats, const GLint *integers, bool is_raw)
      : first(first), floats(floats), integers(integers), is_raw(is_raw)
   {
   }

   double first;
   const GLfloat *floats;
   const GLint *integers;
   bool is_raw;
};

unsigned wrap_axis(GLenum name)
{
   return name == GL_TEXTURE_WRAP_R ? 2 : name - GL_TEXTURE_WRAP_S;
}

void set_sampling(context &gl, sampler_settings &settings, GLenum name, const parameter &value)
{
   switch (gl.known(name)) {
   case GL_TEXTURE_MIN_FILTER:
      settings.minification =
         value.choice(gl, GL_NEAREST, GL_LINEAR, GL_NEAREST_MIPMAP_NEAREST,
                      GL_LINEAR_MIPMAP_NEAREST, GL_NEAREST_MIPMAP_LINEAR, GL_LINEAR_MIPMAP_LINEAR);
      break;
   case GL_TEXTURE_MAG_FILTER:
      settings.magnification = value.choice(gl, GL_NEAREST, GL_LINEAR);
      break;
   case GL_TEXTURE_WRAP_S:
   case GL_TEXTURE_WRAP_T:
   case GL_TEXTURE_WRAP_R:
      settings.wrap[wrap_axis(name)] =
         value.choice(gl, GL_REPEAT, GL_MIRRORED_REPEAT, GL_CLAMP, GL_CLAMP_TO_EDGE,
                      GL_CLAMP_TO_BORDER, GL_MIRROR_CLAMP_TO_EDGE);
      break;
   case GL_TEXTURE_MIN_LOD: settings.min_lod = value.real(); break;
   case GL_TEXTURE_MAX_LOD: settings.max_lod = value.real(); break;
   case GL_TEXTURE_LOD_BIAS: settings.lod_bias = value.real(); break;
   case GL_TEXTURE_MAX_ANISOTROPY:
      check_value(value.real() >= 1, "the anisotropy is less than 1");
      settings.anisotropy = std::min(value.real(), gl.device_limits().maxSamplerAnisotropy);
      break;
   case GL_TEXTURE_COMPARE_MODE:
      settings.compare_mode = value.choice(gl, GL_NONE, GL_COMPARE_REF_TO_TEXTURE);
      break;
   case GL_TEXTURE_COMPARE_FUNC: settings.comparison = check_comparison(value.integer()); break;
   case GL_TEXTURE_SRGB_DECODE_EXT:
      settings.srgb_decoding = value.choice(gl, GL_DECODE_EXT, GL_SKIP_DECODE_EXT);
      break;
   case GL_TEXTURE_REDUCTION_MODE_ARB:
      settings.reduction = value.choice(gl, GL_WEIGHTED_AVERAGE_ARB, GL_MIN, GL_MAX);
      break;
   case GL_TEXTURE_CUBE_MAP_SEAMLESS:
      check_value(is_any_of(value.integer(), GL_FALSE, GL_TRUE), "the value is not a Boolean");
      settings.has_seamless_cubes = value.integer();
      break;
   case GL_TEXTURE_BORDER_COLOR: settings.border = value.color(); break;
   default: fail_enum("parameter name", name);
   }
   gl.invalidate(dirty_textures);
}

state_value query_sampling(const context &gl, const sampler_settings &settings, GLenum name,
                           bool is_raw)
{
   switch (gl.known(name)) {
   case GL_TEXTURE_MIN_FILTER: return settings.minification;
   case GL_TEXTURE_MAG_FILTER: return settings.magnification;
   case GL_TEXTURE_WRAP_S:
   case GL_TEXTURE_WRAP_T:
   case GL_TEXTURE_WRAP_R: return settings.wrap[wrap_axis(name)];
   case GL_TEXTURE_MIN_LOD: return settings.min_lod;
   case GL_TEXTURE_MAX_LOD: return settings.max_lod;
   case GL_TEXTURE_LOD_BIAS: return settings.lod_bias;
   case GL_TEXTURE_MAX_ANISOTROPY: return settings.anisotropy;
   case GL_TEXTURE_COMPARE_MODE: return settings.compare_mode;
   case GL_TEXTURE_COMPARE_FUNC: return settings.comparison;
   case GL_TEXTURE_SRGB_DECODE_EXT: return settings.srgb_decoding;
   case GL_TEXTURE_REDUCTION_MODE_ARB: return settings.reduction;
   case GL_TEXTURE_CUBE_MAP_SEAMLESS: return settings.has_seamless_cubes;
   case GL_TEXTURE_BORDER_COLOR:
      return is_raw ? state_value(std::to_array(settings.border.int32))
                    : query_color(gl, std::to_array(settings.border.float32));
   default: return {};
   }
}

void set_texture_sampling(context &gl, texture &owner, GLenum name, const parameter &value,
                          bool is_named)
{
   if (is_multisample(owner.target) && name != GL_TEXTURE_SRGB_DECODE_EXT)
      fail(is_named && query_sampling(gl, owner.sampling, name, false) ? GL_INVALID_OPERATION
                                                                       : GL_INVALID_ENUM,
           "a multisample texture has no such parameter");
   sampler_settings changed = owner.sampling;
   set_sampling(gl, changed, name, value);
   const auto repeats = [](GLenum wrap) {
      return !is_any_of(wrap, GL_CLAMP, GL_CLAMP_TO_EDGE, GL_CLAMP_TO_BORDER);
   };
   if (owner.target == texture_target::rectangle &&
       (changed.uses_mipmaps() || std::ranges::any_of(changed.wrap, repeats)))
      fail_enum("value for a rectangle texture", value.integer());
   owner.sampling = changed;
}

GLenum swizzle_source(const context &gl, const parameter &value)
{
   return value.choice(gl, GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA, GL_ZERO, GL_ONE);
}

struct edited_texture {
   texture &owner;
   /// By a direct-state call.
   bool is_named;
};

void set_parameter(context &gl, edited_texture edited, GLenum name, const parameter &value)
{
   texture &owner = edited.owner;
   switch (gl.known(name)) {
   case GL_TEXTURE_BASE_LEVEL:
      check_value(value.integer() >= 0, "the level is negative");
      check_operation(value.integer() == 0 || max_levels(owner.target) > 1,
                      "the target has one level");
      owner.base_level = value.integer();
      pictures_changed(gl);
      break;
   case GL_TEXTURE_MAX_LEVEL:
      check_value(value.integer() >= 0, "the level is negative");
      owner.max_level = value.integer();
      break;
   case GL_TEXTURE_SWIZZLE_R:
   case GL_TEXTURE_SWIZZLE_G:
   case GL_TEXTURE_SWIZZLE_B:
   case GL_TEXTURE_SWIZZLE_A:
      owner.swizzle[name - GL_TEXTURE_SWIZZLE_R] = swizzle_source(gl, value);
      break;
   case GL_TEXTURE_SWIZZLE_RGBA: {
      channel_swizzle swizzle;
      for (unsigned index = 0; index < 4; index++)
         swizzle[index] = swizzle_source(gl, value.element(name, index));
      owner.swizzle = swizzle;
      break;
   }
   case GL_DEPTH_STENCIL_TEXTURE_MODE:
      owner.depth_stencil_mode = value.choice(gl, GL_DEPTH_COMPONENT, GL_STENCIL_INDEX);
      break;
   case GL_DEPTH_TEXTURE_MODE:
      owner.depth_mode = value.choice(gl, GL_RED, GL_LUMINANCE, GL_INTENSITY, GL_ALPHA);
      break;
   case GL_GENERATE_MIPMAP: owner.generates_mipmaps = value.integer(); break;
   case GL_TEXTURE_PRIORITY: owner.priority = std::clamp(value.real(), 0.0F, 1.0F); break;
   default: set_texture_sampling(gl, owner, name, value, edited.is_named);
   }
   gl.invalidate(dirty_textures);
}

state_value query_parameter(const context &gl, edited_texture edited, GLenum name, bool is_raw)
{
   const texture &owner = edited.owner;
   switch (gl.known(name)) {
   case GL_TEXTURE_BASE_LEVEL: return owner.base_level;
   case GL_TEXTURE_MAX_LEVEL: return owner.max_level;
   case GL_TEXTURE_SWIZZLE_R:
   case GL_TEXTURE_SWIZZLE_G:
   case GL_TEXTURE_SWIZZLE_B:
   case GL_TEXTURE_SWIZZLE_A: return owner.swizzle[name - GL_TEXTURE_SWIZZLE_R];
   case GL_TEXTURE_SWIZZLE_RGBA: return owner.swizzle;
   case GL_DEPTH_STENCIL_TEXTURE_MODE: return owner.depth_stencil_mode;
   case GL_DEPTH_TEXTURE_MODE: return owner.depth_mode;
   case GL_GENERATE_MIPMAP: return owner.generates_mipmaps;
   case GL_TEXTURE_PRIORITY: return state_value(owner.priority).normalized();
   case GL_TEXTURE_RESIDENT: return true;
   case GL_TEXTURE_TARGET: return info_of(owner.target).name;
   case GL_TEXTURE_IMMUTABLE_FORMAT: return owner.immutable_levels != 0;
   case GL_TEXTURE_IMMUTABLE_LEVELS: return owner.immutable_levels;
   case GL_TEXTURE_VIEW_MIN_LEVEL: return owner.first_view_level;
   case GL_TEXTURE_VIEW_NUM_LEVELS: return owner.view_levels;
   case GL_TEXTURE_VIEW_MIN_LAYER: return owner.first_view_layer;
   case GL_TEXTURE_VIEW_NUM_LAYERS: return owner.view_layers;
   case GL_IMAGE_FORMAT_COMPATIBILITY_TYPE: return GL_IMAGE_FORMAT_COMPATIBILITY_BY_SIZE;
   default: return query_sampling(gl, owner.sampling, name, is_raw);
   }
}

void set_parameter(context &gl, sampler &edited, GLenum name, const parameter &value)
{
   set_sampling(gl, edited.settings, name, value);
}

state_value query_parameter(const context &gl, const sampler &edited, GLenum name, bool is_raw)
{
   return query_sampling(gl, edited.settings, name, is_raw);
}

edited_texture texture_at_target(context &gl, GLenum name)
{
   const std::optional<texture_target> target = find_target(gl, name);
   if (!target || target == texture_target::buffer)
      fail_enum("target with parameters", name);
   return {bound_texture(gl, {*target}), false};
}

edited_texture texture_of_name(context &gl, GLuint name)
{
   texture &owner = named_texture(gl, name);
   check_operation(owner.target != texture_target::buffer, "a buffer texture has no parameters");
   return {owner, true};
}

sampler &sampler_of_name(context &gl, GLuint name)
{
   return *gl.shared->samplers.at(name);
}

state_value query_channel(const internal_format *format, GLenum name)
{
   const auto bits = [&](GLenum channel) { return format ? format->bits(channel) : 0; };
   const auto type = [&](GLenum channel) {
      return format ? format->channel_type(channel) : GL_NONE;
   };
   switch (name) {
   case GL_TEXTURE_RED_SIZE: return bits(GL_RED);
   case GL_TEXTURE_GREEN_SIZE: return bits(GL_GREEN);
   case GL_TEXTURE_BLUE_SIZE: return bits(GL_BLUE);
   case GL_TEXTURE_ALPHA_SIZE: return bits(GL_ALPHA);
   case GL_TEXTURE_LUMINANCE_SIZE: return bits(GL_LUMINANCE);
   case GL_TEXTURE_INTENSITY_SIZE: return bits(GL_INTENSITY);
   case GL_TEXTURE_DEPTH_SIZE: return bits(GL_DEPTH);
   case GL_TEXTURE_STENCIL_SIZE: return bits(GL_STENCIL);
   case GL_TEXTURE_SHARED_SIZE: return format && format->name == GL_RGB9_E5 ? 5 : 0;
   case GL_TEXTURE_RED_TYPE: return type(GL_RED);
   case GL_TEXTURE_GREEN_TYPE: return type(GL_GREEN);
   case GL_TEXTURE_BLUE_TYPE: return type(GL_BLUE);
   case GL_TEXTURE_ALPHA_TYPE: return type(GL_ALPHA);
   case GL_TEXTURE_LUMINANCE_TYPE: return type(GL_LUMINANCE);
   case GL_TEXTURE_INTENSITY_TYPE: return type(GL_INTENSITY);
   case GL_TEXTURE_DEPTH_TYPE: return type(GL_DEPTH);
   default: return {};
   }
}

/// A generic compressed format is stored without compression, and then named by its base.
GLenum reported_format(const picture &shape)
{
   return is_generic_compressed(shape.given_format) ? shape.format->base : shape.given_format;
}

state_value query_level(const context &gl, const texture_part &part, GLint level, GLenum name)
{
   const texture &owner = part.owner;
   check_level(owner.target, level);
   picture shape = owner.at(level, std::max(part.face, 0));
   const buffer_binding &texels = owner.texel_buffer;
   if (owner.target == texture_target::buffer) {
      const int32_t rows = texels.source != nullptr;
      shape = {owner.buffer_format, owner.buffer_format->name, int32_t(count_buffer_texels(owner)),
               rows, rows};
   }
   const box size = stored_box(owner.target, shape.whole());
   const bool is_compressed = shape.format && shape.format->is_compressed();

   switch (gl.known(name)) {
   case GL_TEXTURE_WIDTH: return size.width;
   case GL_TEXTURE_HEIGHT: return size.height;
   case GL_TEXTURE_DEPTH: return size.depth;
   case GL_TEXTURE_BORDER: return 0;
   case GL_TEXTURE_INTERNAL_FORMAT: return reported_format(shape);
   case GL_TEXTURE_SAMPLES: return shape.samples;
   case GL_TEXTURE_FIXED_SAMPLE_LOCATIONS: return shape.has_fixed_samples;
   case GL_TEXTURE_COMPRESSED: return is_compressed;
   case GL_TEXTURE_COMPRESSED_IMAGE_SIZE:
      check_operation(is_compressed && !part.is_proxy, "the level is not compressed");
      return packed_bytes(shape.format->info(), shape.width, shape.height) * shape.depth;
   case GL_TEXTURE_BUFFER_DATA_STORE_BINDING: return name_of(texels.source);
   case GL_TEXTURE_BUFFER_OFFSET: return texels.offset;
   case GL_TEXTURE_BUFFER_SIZE: return texels.size ? texels.size : texels.available();
   default: return query_channel(shape.format, gl.known(name));
   }
}

texture_part level_at_target(context &gl, GLenum name)
{
   const std::optional<image_target> found = find_image_target(gl, name);
   if (!found || name == GL_TEXTURE_CUBE_MAP)
      fail_enum("target with levels", name);
   return {bound_texture(gl, *found), found->face, found->is_proxy};
}

} // namespace

#define SET_PARAMETER(call, find, Value, make)                                                     \
   void api::call(context &gl, GLuint which, GLenum name, Value value)                             \
   {                                                                                               \
      set_parameter(gl, find(gl, which), name, parameter::make(value));                            \
   }

#define GET_PARAMETER(call, find, Value, is_raw)                                                   \
   void api::call(context &gl, GLuint which, GLenum name, Value *values)                           \
   {                                                                                               \
      query_parameter(gl, find(gl, which), name, is_raw).store(name, values);                      \
   }

#define PARAMETER_CALLS(Object, find)                                                              \
   SET_PARAMETER(Object##Parameteri, find, GLint, scalar)                                          \
   SET_PARAMETER(Object##Parameterf, find, GLfloat, scalar)                                        \
   SET_PARAMETER(Object##Parameteriv, find, const GLint *, vector)                                 \
   SET_PARAMETER(Object##Parameterfv, find, const GLfloat *, vector)                               \
   SET_PARAMETER(Object##ParameterIiv, find, const GLint *, raw)                                   \
   SET_PARAMETER(Object##ParameterIuiv, find, const GLuint *, raw)                                 \
   GET_PARAMETER(Get##Object##Parameteriv, find, GLint, false)                                     \
   GET_PARAMETER(Get##Object##Parameterfv, find, GLfloat, false)                                   \
   GET_PARAMETER(Get##Object##ParameterIiv, find, GLint, true)                                     \
   GET_PARAMETER(Get##Object##ParameterIuiv, find, GLuint, true)

PARAMETER_CALLS(Tex, texture_at_target)
PARAMETER_CALLS(Texture, texture_of_name)
PARAMETER_CALLS(Sampler, sampler_of_name)

void api::GetTexLevelParameteriv(context &gl, GLenum target, GLint level, GLenum name,
                                 GLint *values)
{
   query_level(gl, level_at_target(gl, target), level, name).store(name, values);
}

void api::GetTexLevelParameterfv(context &gl, GLenum target, GLint level, GLenum name,
                                 GLfloat *values)
{
   query_level(gl, level_at_target(gl, target), level, name).store(name, values);
}

void api::GetTextureLevelParameteriv(context &gl, GLuint which, GLint level, GLenum name,
                                     GLint *values)
{
   query_level(gl, {named_texture(gl, which)}, level, name).store(name, values);
}

void api::GetTextureLevelParameterfv(context &gl, GLuint which, GLint level, GLenum name,
                                     GLfloat *values)
{
   query_level(gl, {named_texture(gl, which)}, level, name).store(name, values);
}

} // namespace tepui::gl
