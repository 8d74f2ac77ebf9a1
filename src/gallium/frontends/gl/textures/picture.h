#pragma once

#include "compiler/formats/texels.h"
#include "gallium/frontends/gl/command_stream.h"
#include "gallium/frontends/gl/textures/internal_formats.h"

namespace tepui::gl {

struct image_storage : resource {
   gallium::image image;
   std::unique_ptr<gallium::memory> memory;
};

std::shared_ptr<image_storage> allocate_image(gallium::device &device,
                                              const gallium::image_description &description);

struct rectangle {
   int32_t x = 0;
   int32_t y = 0;
   int32_t width = 0;
   int32_t height = 0;

   bool is_empty() const { return width <= 0 || height <= 0; }
   bool operator==(const rectangle &) const = default;
};

rectangle intersect(const rectangle &first, const rectangle &second);

/// Layers and cube faces are in z, even those of a 1D array, which OpenGL's calls have in y.
struct box : rectangle {
   int32_t z = 0;
   int32_t depth = 1;

   bool is_empty() const { return rectangle::is_empty() || depth <= 0; }
};

/// What OpenGL calls an image: one level of a texture or of a cube face, or a renderbuffer.
struct picture {
   /// Null until it is defined.
   const internal_format *format = nullptr;
   /// As the application named it.
   GLenum given_format = GL_RGBA;
   int32_t width = 0;
   int32_t height = 0;
   /// Slices or layers.
   int32_t depth = 0;
   /// 0 unless it is multisample.
   uint32_t samples = 0;
   bool has_fixed_samples = true;

   /// Null if it is empty or a proxy. Its format may be another of the view class.
   std::shared_ptr<image_storage> storage;
   uint32_t level = 0;
   uint32_t first_layer = 0;

   box whole() const { return {{0, 0, width, height}, 0, depth}; }
};

/// Texels or blocks in memory.
struct texel_rows {
   std::byte *data;
   ptrdiff_t pitch;
   const format_info *format;
   /// Holds them, if they are a copy of a tiled image.
   std::shared_ptr<const image_storage> staging{};

   /// In texels, at the corner of a block.
   std::byte *at(int32_t x, int32_t y) const
   {
      return data + y / format->block_height * pitch + x / format->block_width * format->bytes;
   }
   texel_rows from(int32_t x, int32_t y) const { return {at(x, y), pitch, format, staging}; }
};

/// Rows with no gaps between them.
texel_rows packed_rows(const format_info &format, std::byte *data, int32_t width);
size_t packed_bytes(const format_info &format, int32_t width, int32_t height);
/// Their formats have texels or blocks of one size. The extent is the source's.
void copy_rows(const texel_rows &source, const texel_rows &destination, int32_t width,
               int32_t height);

/// One layer or slice of a picture.
struct slice {
   const picture *source = nullptr;
   int32_t z = 0;

   explicit operator bool() const { return source != nullptr; }
   const picture *operator->() const { return source; }

   /// For the device's transfers, in the picture's own format.
   gallium::image image() const;
   VkImageSubresourceLayers layers(VkImageAspectFlags aspects) const;
   VkOffset3D offset(int32_t x, int32_t y) const;
};

/// Its memory, once the device is done with it. This may flush. Of a tiled image it is a copy,
/// which must be written before the next flush.
texel_rows host_rows(context &gl, slice place, VkImageAspectFlags aspect, access how,
                     uint32_t sample = 0);

/// An area of a slice, decompressed and with one sample, for the host to read. This may flush.
class slice_reader {
public:
   slice_reader(context &gl, slice place, VkImageAspectFlags aspect, const rectangle &area);

   /// From the area's corner. An sRGB format is given as linear.
   texel_rows rows{};

private:
   std::vector<std::byte> decoded;
   std::shared_ptr<image_storage> resolved;
};

using row_writer = std::function<void(const texel_rows &)>;

/// Lets `write` fill the area as it is stored. It does not wait for the device.
void write_stored(context &gl, slice place, VkImageAspectFlags aspect, const rectangle &area,
                  const row_writer &write);
/// As write_stored(), but the rows are as a slice_reader's, and are compressed afterwards.
void write_texels(context &gl, slice place, VkImageAspectFlags aspect, const rectangle &area,
                  const row_writer &write);

/// On the device, bit for bit. The area is in the source's texels.
void copy_slice(context &gl, slice source, const rectangle &area, slice destination, int32_t x,
                int32_t y, VkImageAspectFlags aspects);
/// A copy of the area with one sample.
picture resolve_slice(context &gl, slice source, const rectangle &area, bool decodes_srgb);

/// VK_IMAGE_ASPECT_COLOR_BIT, or the depth and then the stencil.
std::span<const VkImageAspectFlags> split_aspects(VkImageAspectFlags aspects);

} // namespace tepui::gl
