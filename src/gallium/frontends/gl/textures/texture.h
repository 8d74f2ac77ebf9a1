#pragma once

#include "gallium/frontends/gl/context.h"
#include "gallium/frontends/gl/state_value.h"
#include "gallium/frontends/gl/textures/picture.h"

namespace tepui::gl {

struct sampler_settings {
   GLenum minification = GL_NEAREST_MIPMAP_LINEAR;
   GLenum magnification = GL_LINEAR;
   std::array<GLenum, 3> wrap{GL_REPEAT, GL_REPEAT, GL_REPEAT};
   float min_lod = -1000;
   float max_lod = 1000;
   float lod_bias = 0;
   float anisotropy = 1;
   GLenum compare_mode = GL_NONE;
   GLenum comparison = GL_LEQUAL;
   GLenum srgb_decoding = GL_DECODE_EXT;
   GLenum reduction = GL_WEIGHTED_AVERAGE_ARB;
   bool has_seamless_cubes = false;
   texel_value border{};

   bool uses_mipmaps() const { return !is_any_of(minification, GL_NEAREST, GL_LINEAR); }
};

struct sampler : object {
   sampler_settings settings;
};

struct target_info {
   GLenum name;
   GLenum proxy;
   GLenum binding;
   /// Of the calls that define it, less one for a cube's faces.
   uint8_t dimensions;
   bool is_array;
   VkImageType image_type;
   VkImageViewType view_type;
   int32_t max_size;
};

using tepui::info_of;
const target_info &info_of(texture_target target);

constexpr bool is_multisample(texture_target target)
{
   return target == texture_target::multisample || target == texture_target::multisample_array;
}

/// Whether it has layers, slices or faces.
bool is_layered(texture_target target);
int32_t max_levels(texture_target target);

/// What a `target` argument names.
struct image_target {
   texture_target target;
   bool is_proxy = false;
   /// -1 unless it is a cube's face.
   int32_t face = -1;
};

/// Any of the context's targets, proxies and faces.
std::optional<image_target> find_image_target(const context &gl, GLenum name);
/// Only those that can be bound.
std::optional<texture_target> find_target(const context &gl, GLenum name);

struct texture : object {
   texture(const context &gl, texture_target target);

   int32_t faces() const { return target == texture_target::cube ? 6 : 1; }
   /// One that is not defined, for any level that is not.
   const picture &at(int32_t level, int32_t face = 0) const;
   picture &edit(int32_t level, int32_t face = 0);
   /// The faces of a cube count as layers.
   slice slice_at(int32_t level, int32_t z) const;
   int32_t slices(int32_t level) const { return at(level).depth * faces(); }
   bool is_cube_complete(int32_t level) const;

   /// GL_TEXTURE_BASE_LEVEL, kept within immutable storage.
   int32_t first_level() const;
   /// The last that mipmapping uses.
   int32_t last_level() const;
   bool has_complete_mipmaps() const;
   bool is_complete(const context &gl, const sampler_settings &filters) const;

   const texture_target target;
   sampler_settings sampling;
   GLint base_level = 0;
   GLint max_level = 1000;
   channel_swizzle swizzle = identity_swizzle;
   GLenum depth_stencil_mode = GL_DEPTH_COMPONENT;
   GLenum depth_mode;
   bool generates_mipmaps = false;
   float priority = 1;

   /// 0 while it is mutable.
   GLint immutable_levels = 0;
   /// Within the storage, if it is immutable.
   GLint first_view_level = 0;
   GLint view_levels = 0;
   GLint first_view_layer = 0;
   GLint view_layers = 0;

   buffer_binding texel_buffer;
   const internal_format *buffer_format;

private:
   /// By level, then face.
   std::vector<picture> pictures;
};

/// The active unit's, or the proxy.
texture &bound_texture(context &gl, image_target target);
texture &unit_texture(context &gl, unsigned unit, texture_target target);
/// For the direct-state calls.
texture &named_texture(context &gl, GLuint name);

/// The shape of a later level.
picture minify(texture_target target, picture shape, int32_t levels);
/// Of a whole chain of mipmaps.
int32_t count_levels(texture_target target, const picture &base);

/// Gives one picture a new shape, and storage whose contents are undefined.
void define_picture(context &gl, texture &owner, int32_t level, int32_t face, picture shape);
/// Defines levels from `first` on in one new storage, and leaves the others as they are.
void define_levels(context &gl, texture &owner, int32_t first, int32_t count, const picture &shape);
/// Moves the consistent levels from the first to `last` into one storage, if they are not in one.
void gather_levels(context &gl, texture &owner, int32_t last);
/// After a picture has been redefined.
void pictures_changed(context &gl);

/// After a level is written, for the compatibility profile's GL_GENERATE_MIPMAP.
void update_mipmaps(context &gl, texture &owner, int32_t level);

/// Whether the target can have the format; if not, that is GL_INVALID_OPERATION.
bool target_takes(texture_target target, const internal_format &format);

/// Of a buffer texture.
GLsizeiptr count_buffer_texels(const texture &source);

} // namespace tepui::gl
