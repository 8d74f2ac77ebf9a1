#pragma once

#include "gallium/frontends/gl/textures/conversion.h"

/// Pixels in the client's memory or in a pixel buffer.
namespace tepui::gl {

/// A `format` and a `type`.
struct pixel_format {
   /// It fails unless they go together.
   pixel_format(const context &gl, GLenum format, GLenum type);

   bool has_depth() const { return is_any_of(format, GL_DEPTH_COMPONENT, GL_DEPTH_STENCIL); }
   bool has_stencil() const { return is_any_of(format, GL_STENCIL_INDEX, GL_DEPTH_STENCIL); }
   bool is_color() const { return !has_depth() && !has_stencil(); }
   VkImageAspectFlags aspects() const;

   GLenum format;
   GLenum type;
   bool is_integer;
   bool is_luminance;
   /// Of the units that alignment and byte swapping apply to.
   unsigned element_bytes;
   /// With the components in the order of memory. Of depth and stencil, it has the depth.
   format_info components;
   /// From components to R, G, B and A, and back.
   channel_swizzle to_channels;
   channel_swizzle to_components;
};

/// Fails unless such pixels may be written to a picture of the format, as it was given.
void check_upload(const context &gl, const pixel_format &pixels, const internal_format &format,
                  GLenum given_format);

enum class direction : uint8_t { unpack, pack };

/// The size of the pixels that a call is given, in the terms of its own dimensions.
struct pixel_extent {
   unsigned dimensions;
   int32_t width;
   int32_t height;
   int32_t depth;
};

/// The application's `data` argument, and its `bufSize` if it has one.
struct client_memory {
   const void *pointer;
   int64_t size = INT64_MAX;
};

struct client_pixels {
   /// Null if there is nothing to transfer.
   std::byte *data = nullptr;
   ptrdiff_t row_pitch = 0;
   ptrdiff_t image_pitch = 0;
   bool swaps_bytes = false;

   client_pixels image(int32_t z) const
   {
      return {data + z * image_pitch, row_pitch, image_pitch, swaps_bytes};
   }
};

// These apply glPixelStore and the pixel buffer, and fail if anything is out of bounds.

client_pixels locate_pixels(context &gl, direction way, const pixel_format &pixels,
                            const pixel_extent &extent, client_memory memory);
client_pixels locate_blocks(context &gl, direction way, const format_info &format,
                            const pixel_extent &extent, client_memory memory);

/// Converts one aspect of an image of pixels.
void unpack_pixels(const pixel_format &pixels, const client_pixels &source,
                   VkImageAspectFlags aspect, const texel_rows &destination, int32_t width,
                   int32_t height);
/// The conversion's swizzle gives R, G, B and A. Depth must be packed before stencil.
void pack_pixels(const pixel_format &pixels, const client_pixels &destination,
                 VkImageAspectFlags aspect, const texel_rows &source, int32_t width, int32_t height,
                 conversion how);

} // namespace tepui::gl
