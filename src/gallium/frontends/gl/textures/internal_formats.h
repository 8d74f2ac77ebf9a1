#pragma once

#include "compiler/formats/formats.h"
#include "gallium/frontends/gl/api.h"

namespace tepui::gl {

/// A sized internal format. Its storage may have more channels than it does, but each of its own is
/// in the usual place, with luminance and intensity in red. Sampling swizzles the rest away.
struct internal_format {
   enum usage : uint8_t {
      /// In a view class.
      viewed = 1 << 0,
      image = 1 << 1,
      es_image = 1 << 2,
      buffer = 1 << 3,
      /// Colour-renderable in OpenGL ES too.
      es_rendered = 1 << 4,
   };

   GLenum name;
   GLenum base;
   VkFormat storage;
   uint8_t uses;
   /// What OpenGL ES allows its pixels. The first loses nothing.
   std::array<GLenum, 3> pixel_types;

   const format_info &info() const { return info_of(storage); }
   bool is_color() const { return !has_depth() && !has_stencil(); }
   bool has_depth() const { return is_any_of(base, GL_DEPTH_COMPONENT, GL_DEPTH_STENCIL); }
   bool has_stencil() const { return is_any_of(base, GL_STENCIL_INDEX, GL_DEPTH_STENCIL); }
   bool is_integer() const { return is_color() && info().is_integer(); }
   bool is_compressed() const { return info().is_compressed(); }
   bool is_legacy() const
   {
      return is_any_of(base, GL_ALPHA, GL_LUMINANCE, GL_LUMINANCE_ALPHA, GL_INTENSITY);
   }

   /// The channel is GL_RED, GL_LUMINANCE, GL_DEPTH, GL_STENCIL or the like. 0 if it lacks it.
   unsigned bits(GLenum channel) const;
   /// GL_UNSIGNED_NORMALIZED, GL_FLOAT and so on, or that of the depth.
   GLenum component_type() const;
   /// GL_NONE if it lacks the channel.
   GLenum channel_type(GLenum channel) const;
   /// Of a texel or block without the channels that only its storage has.
   unsigned bytes() const;
   /// GL_NONE if it has none.
   GLenum view_class() const;
   /// GL_RGB_INTEGER for GL_RGB8UI, for instance.
   GLenum pixel_format() const;
};

std::span<const internal_format> internal_formats();

/// Null unless it is sized and the context has it.
const internal_format *find_sized_format(const context &gl, GLenum name);
/// Whatever the context has; it must be in the table.
const internal_format &sized_format(GLenum name);
/// Takes unsized and generic compressed names too. In OpenGL ES the pixels' type chooses the size.
const internal_format *choose_format(const context &gl, GLenum name, GLenum type = GL_NONE);

constexpr bool is_generic_compressed(GLenum name)
{
   return (name >= GL_COMPRESSED_ALPHA && name <= GL_COMPRESSED_RGBA) ||
          (name >= GL_COMPRESSED_SRGB && name <= GL_COMPRESSED_SLUMINANCE_ALPHA) ||
          is_any_of(name, GL_COMPRESSED_RED, GL_COMPRESSED_RG);
}

bool is_renderable(const context &gl, const internal_format &format);
bool is_image_format(const context &gl, const internal_format &format);
/// The fewest samples that the device has and that are at least `wanted`, or else 0.
unsigned choose_samples(const context &gl, const internal_format &format, unsigned wanted);

/// Where each of R, G, B and A comes from: GL_RED to GL_ALPHA, GL_ZERO or GL_ONE.
using channel_swizzle = std::array<GLenum, 4>;

constexpr channel_swizzle identity_swizzle{GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA};

/// What a shader sees of a base format.
channel_swizzle sampling_swizzle(GLenum base);
/// What glGetTexImage and glReadPixels see, with luminance and intensity in red alone.
channel_swizzle reading_swizzle(GLenum base);

} // namespace tepui::gl
