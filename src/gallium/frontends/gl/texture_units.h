#pragma once

#include "gallium/frontends/gl/api.h"

#include <array>
#include <memory>

namespace tepui::gl {

struct sampler;
struct texture;

enum class texture_target : uint8_t {
   one_d,
   two_d,
   three_d,
   cube,
   rectangle,
   one_d_array,
   two_d_array,
   cube_array,
   buffer,
   multisample,
   multisample_array,
};

constexpr unsigned texture_target_count = 11;

struct texture_unit {
   /// By target. Null stands for the default texture.
   std::array<std::shared_ptr<texture>, texture_target_count> textures;
   std::shared_ptr<sampler> sampler_object;
   /// GL_TEXTURE_FILTER_CONTROL's.
   float lod_bias = 0;
};

struct image_unit {
   std::shared_ptr<texture> source;
   GLint level = 0;
   bool is_layered = false;
   GLint layer = 0;
   GLenum access = GL_READ_ONLY;
   GLenum format = GL_R8;
};

// These two write a descriptor that holds for the rest of the batch, or until `dirty` says
// otherwise. They may end the render scope, but never flush.

/// A combined image and sampler, or a texel buffer. An incomplete texture reads as (0, 0, 0, 1).
void describe_texture(context &gl, unsigned unit, texture_target target, bool is_shadow,
                      std::byte *descriptor);
/// A storage image or texel buffer, or zeros if the unit is not valid for the shader's target.
void describe_image(context &gl, unsigned unit, texture_target target, std::byte *descriptor);

/// For texture environments: GL_RGB, GL_ALPHA, GL_INTENSITY and so on, or 0 if it is incomplete.
/// A depth texture has that of its GL_DEPTH_TEXTURE_MODE.
GLenum sampled_base_format(context &gl, unsigned unit, texture_target target);
/// Whether its GL_TEXTURE_COMPARE_MODE is on, and it has depth.
bool is_compared(context &gl, unsigned unit, texture_target target);
/// A shadow sampler's descriptor has no swizzle. This is the one for the shader to apply, with the
/// depth mode in it: GL_RED for the result of the comparison, GL_ZERO or GL_ONE.
std::array<GLenum, 4> shadow_swizzle(context &gl, unsigned unit, texture_target target);

} // namespace tepui::gl
