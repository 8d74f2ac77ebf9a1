#pragma once

#include "gallium/frontends/gl/textures/pixels.h"
#include "gallium/frontends/gl/textures/texture.h"

/// How calls name the parts of a texture.
namespace tepui::gl {

/// The texture that a call's `target` or `texture` argument stands for.
struct texture_part {
   texture &owner;
   /// -1 for all of it.
   int32_t face = -1;
   bool is_proxy = false;

   /// Of the calls that take it.
   unsigned dimensions() const;
};

/// For glTexImage and its like. Whole cubes, multisample and buffer textures are not such targets.
/// With 0 dimensions it takes any.
texture_part bound_part(context &gl, GLenum target, unsigned dimensions, bool takes_proxy = false);
/// For their direct-state forms, where a cube has three dimensions.
texture_part named_part(context &gl, GLuint name, unsigned dimensions);

void check_level(texture_target target, GLint level);

/// Moves the layers of a 1D array from y to z.
box stored_box(texture_target target, const box &given);
/// A picture's size as calls give it.
box given_box(const texture_part &part, GLint level);

/// Part of one level. A cube's faces are in z.
struct texture_region {
   texture &owner;
   GLint level;
   box area;
   pixel_extent extent;

   /// That of its first slice.
   const picture &shape() const;
   slice slice_at(int32_t index) const { return owner.slice_at(level, area.z + index); }
   /// Steps from layer to layer by rows, if it is a 1D array.
   client_pixels in_slices(client_pixels pixels) const;
};

/// Fails unless the level is defined and the box is within it, in whole blocks.
texture_region check_region(const texture_part &part, GLint level, const box &given);

/// An undefined picture of a size, which it checks. It is empty if a proxy is too large.
std::optional<picture> check_shape(const texture_part &part, GLint level,
                                   const internal_format &format, GLenum given_format,
                                   const box &given, uint32_t samples = 0);
/// As glTexImage does before it writes the pixels. Returns false for a proxy.
bool redefine(context &gl, const texture_part &part, GLint level,
              const std::optional<picture> &shape);

} // namespace tepui::gl
