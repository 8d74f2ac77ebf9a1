// The calls that write pixels to a texture.

#include "compiler/formats/blocks.h"
#include "gallium/frontends/gl/textures/regions.h"

#include <cstring>

namespace tepui::gl {
namespace {

void check_encodable(const internal_format &format)
{
   check_operation(!format.is_compressed() || can_encode(format.info()),
                   "the driver does not compress to this format");
}

void write_pixels(context &gl, const texture_region &region, const pixel_format &pixels,
                  const client_pixels &located)
{
   const client_pixels source = region.in_slices(located);
   const box &area = region.area;
   for (int32_t z = 0; source.data && z < area.depth; z++) {
      const VkImageAspectFlags aspects = pixels.aspects() & region.shape().format->info().aspects();
      for (const VkImageAspectFlags aspect : split_aspects(aspects)) {
         write_texels(gl, region.slice_at(z), aspect, area, [&](const texel_rows &rows) {
            unpack_pixels(pixels, source.image(z), aspect, rows, area.width, area.height);
         });
      }
   }
   update_mipmaps(gl, region.owner, region.level);
}

void write_blocks(context &gl, const texture_region &region, const client_pixels &source)
{
   const box &area = region.area;
   for (int32_t z = 0; source.data && z < area.depth; z++) {
      write_stored(gl, region.slice_at(z), VK_IMAGE_ASPECT_COLOR_BIT, area,
                   [&](const texel_rows &rows) {
                      copy_rows({source.image(z).data, source.row_pitch, rows.format}, rows,
                                area.width, area.height);
                   });
   }
   update_mipmaps(gl, region.owner, region.level);
}

pixel_extent extent_of(const texture_part &part, const box &size)
{
   return {part.dimensions(), size.width, size.height, size.depth};
}

void define_image(context &gl, const texture_part &part, GLint level, GLenum given_format,
                  const box &size, GLint border, GLenum format, GLenum type, const void *data)
{
   check_value(border == 0, "textures have no borders");
   const pixel_format pixels(gl, format, type);
   const internal_format *chosen = choose_format(gl, given_format, pixels.type);
   if (!chosen)
      fail(GL_INVALID_VALUE, "{:#06x} is not an internal format", given_format);
   if (chosen->is_compressed() && max_levels(part.owner.target) == 1)
      fail_enum("format for the target", given_format);
   const std::optional<picture> shape = check_shape(part, level, *chosen, given_format, size);
   check_upload(gl, pixels, *chosen, given_format);
   check_encodable(*chosen);

   const client_pixels source =
      part.is_proxy ? client_pixels()
                    : locate_pixels(gl, direction::unpack, pixels, extent_of(part, size), {data});
   if (redefine(gl, part, level, shape))
      write_pixels(gl, check_region(part, level, size), pixels, source);
}

void update_image(context &gl, const texture_part &part, GLint level, const box &area,
                  GLenum format, GLenum type, const void *data)
{
   const pixel_format pixels(gl, format, type);
   const texture_region region = check_region(part, level, area);
   check_upload(gl, pixels, *region.shape().format, region.shape().given_format);
   check_encodable(*region.shape().format);
   write_pixels(gl, region, pixels,
                locate_pixels(gl, direction::unpack, pixels, region.extent, {data}));
}

const internal_format &compressed_format(const context &gl, const texture_part &part, GLenum name)
{
   const internal_format *format = find_sized_format(gl, name);
   if (!format || !format->is_compressed() || max_levels(part.owner.target) == 1 ||
       info_of(part.owner.target).image_type == VK_IMAGE_TYPE_1D)
      fail_enum("compressed format for the target", name);
   return *format;
}

client_pixels locate_compressed(context &gl, const internal_format &format,
                                const pixel_extent &extent, GLsizei bytes, const void *data)
{
   check_value(bytes >= 0 &&
                  size_t(bytes) ==
                     packed_bytes(format.info(), extent.width, extent.height) * extent.depth,
               "the size in bytes is not that of the region");
   return locate_blocks(gl, direction::unpack, format.info(), extent, {data});
}

void define_compressed(context &gl, const texture_part &part, GLint level, GLenum name,
                       const box &size, GLint border, GLsizei bytes, const void *data)
{
   const internal_format &format = compressed_format(gl, part, name);
   check_value(border == 0, "textures have no borders");
   const std::optional<picture> shape = check_shape(part, level, format, name, size);
   const client_pixels source =
      part.is_proxy ? client_pixels()
                    : locate_compressed(gl, format, extent_of(part, size), bytes, data);
   if (redefine(gl, part, level, shape))
      write_blocks(gl, check_region(part, level, size), source);
}

void update_compressed(context &gl, const texture_part &part, GLint level, const box &area,
                       GLenum name, GLsizei bytes, const void *data)
{
   const internal_format &format = compressed_format(gl, part, name);
   const texture_region region = check_region(part, level, area);
   check_operation(region.shape().format == &format && name != GL_ETC1_RGB8_OES,
                   "the texture cannot be updated in this format");
   write_blocks(gl, region, locate_compressed(gl, format, region.extent, bytes, data));
}

void fill_rows(const texel_rows &rows, const rectangle &area, const packed_texel &texel)
{
   for (int32_t x = 0; x < area.width; x++)
      memcpy(rows.at(x, 0), texel.data(), rows.format->bytes);
   copy_rows({rows.data, 0, rows.format}, rows.from(0, 1), area.width, area.height - 1);
}

void clear_image(context &gl, GLuint name, GLint level, const std::optional<box> &given,
                 GLenum format_name, GLenum type, const void *data)
{
   const texture_part part{named_texture(gl, name)};
   check_operation(part.owner.target != texture_target::buffer, "it is a buffer texture");
   check_level(part.owner.target, level);
   const box whole = given_box(part, level);
   const box area = given.value_or(whole);
   check_value(area.width >= 0 && area.height >= 0 && area.depth >= 0, "a size is negative");
   check_operation(area.x >= 0 && area.y >= 0 && area.z >= 0 &&
                      area.width <= whole.width - area.x && area.height <= whole.height - area.y &&
                      area.depth <= whole.depth - area.z,
                   "the region is outside the level");
   const texture_region region = check_region(part, level, area);
   const internal_format &format = *region.shape().format;
   const pixel_format pixels(gl, format_name, type);
   check_operation(!format.is_compressed() && pixels.aspects() == format.info().aspects() &&
                      pixels.is_integer == format.is_integer(),
                   "the value's format does not suit the texture");

   for (const VkImageAspectFlags aspect : split_aspects(pixels.aspects())) {
      packed_texel texel{};
      const texel_rows packed{texel.data(), 0, &info_of(format.info().plane(aspect).linear)};
      if (data)
         unpack_pixels(pixels, {static_cast<std::byte *>(const_cast<void *>(data))}, aspect, packed,
                       1, 1);
      for (int32_t z = 0; !area.is_empty() && z < region.area.depth; z++) {
         write_stored(gl, region.slice_at(z), aspect, region.area,
                      [&](const texel_rows &rows) { fill_rows(rows, region.area, texel); });
      }
   }
}

} // namespace

void api::TexImage1D(context &gl, GLenum target, GLint level, GLint given_format, GLsizei width,
                     GLint border, GLenum format, GLenum type, const void *data)
{
   define_image(gl, bound_part(gl, target, 1, true), level, given_format, {{0, 0, width, 1}},
                border, format, type, data);
}

void api::CompressedTexImage1D(context &gl, GLenum target, GLint level, GLenum format,
                               GLsizei width, GLint border, GLsizei bytes, const void *data)
{
   define_compressed(gl, bound_part(gl, target, 1, true), level, format, {{0, 0, width, 1}}, border,
                     bytes, data);
}

void api::TexSubImage1D(context &gl, GLenum target, GLint level, GLint x, GLsizei width,
                        GLenum format, GLenum type, const void *data)
{
   update_image(gl, bound_part(gl, target, 1), level, {{x, 0, width, 1}}, format, type, data);
}

void api::CompressedTexSubImage1D(context &gl, GLenum target, GLint level, GLint x, GLsizei width,
                                  GLenum format, GLsizei bytes, const void *data)
{
   update_compressed(gl, bound_part(gl, target, 1), level, {{x, 0, width, 1}}, format, bytes, data);
}

void api::TextureSubImage1D(context &gl, GLuint name, GLint level, GLint x, GLsizei width,
                            GLenum format, GLenum type, const void *data)
{
   update_image(gl, named_part(gl, name, 1), level, {{x, 0, width, 1}}, format, type, data);
}

void api::CompressedTextureSubImage1D(context &gl, GLuint name, GLint level, GLint x, GLsizei width,
                                      GLenum format, GLsizei bytes, const void *data)
{
   update_compressed(gl, named_part(gl, name, 1), level, {{x, 0, width, 1}}, format, bytes, data);
}

void api::TexImage2D(context &gl, GLenum target, GLint level, GLint given_format, GLsizei width,
                     GLsizei height, GLint border, GLenum format, GLenum type, const void *data)
{
   define_image(gl, bound_part(gl, target, 2, true), level, given_format, {{0, 0, width, height}},
                border, format, type, data);
}

void api::CompressedTexImage2D(context &gl, GLenum target, GLint level, GLenum format,
                               GLsizei width, GLsizei height, GLint border, GLsizei bytes,
                               const void *data)
{
   define_compressed(gl, bound_part(gl, target, 2, true), level, format, {{0, 0, width, height}},
                     border, bytes, data);
}

void api::TexSubImage2D(context &gl, GLenum target, GLint level, GLint x, GLint y, GLsizei width,
                        GLsizei height, GLenum format, GLenum type, const void *data)
{
   update_image(gl, bound_part(gl, target, 2), level, {{x, y, width, height}}, format, type, data);
}

void api::CompressedTexSubImage2D(context &gl, GLenum target, GLint level, GLint x, GLint y,
                                  GLsizei width, GLsizei height, GLenum format, GLsizei bytes,
                                  const void *data)
{
   update_compressed(gl, bound_part(gl, target, 2), level, {{x, y, width, height}}, format, bytes,
                     data);
}

void api::TextureSubImage2D(context &gl, GLuint name, GLint level, GLint x, GLint y, GLsizei width,
                            GLsizei height, GLenum format, GLenum type, const void *data)
{
   update_image(gl, named_part(gl, name, 2), level, {{x, y, width, height}}, format, type, data);
}

void api::CompressedTextureSubImage2D(context &gl, GLuint name, GLint level, GLint x, GLint y,
                                      GLsizei width, GLsizei height, GLenum format, GLsizei bytes,
                                      const void *data)
{
   update_compressed(gl, named_part(gl, name, 2), level, {{x, y, width, height}}, format, bytes,
                     data);
}

void api::TexImage3D(context &gl, GLenum target, GLint level, GLint given_format, GLsizei width,
                     GLsizei height, GLsizei depth, GLint border, GLenum format, GLenum type,
                     const void *data)
{
   define_image(gl, bound_part(gl, target, 3, true), level, given_format,
                {{0, 0, width, height}, 0, depth}, border, format, type, data);
}

void api::CompressedTexImage3D(context &gl, GLenum target, GLint level, GLenum format,
                               GLsizei width, GLsizei height, GLsizei depth, GLint border,
                               GLsizei bytes, const void *data)
{
   define_compressed(gl, bound_part(gl, target, 3, true), level, format,
                     {{0, 0, width, height}, 0, depth}, border, bytes, data);
}

void api::TexSubImage3D(context &gl, GLenum target, GLint level, GLint x, GLint y, GLint z,
                        GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type,
                        const void *data)
{
   update_image(gl, bound_part(gl, target, 3), level, {{x, y, width, height}, z, depth}, format,
                type, data);
}

void api::CompressedTexSubImage3D(context &gl, GLenum target, GLint level, GLint x, GLint y,
                                  GLint z, GLsizei width, GLsizei height, GLsizei depth,
                                  GLenum format, GLsizei bytes, const void *data)
{
   update_compressed(gl, bound_part(gl, target, 3), level, {{x, y, width, height}, z, depth},
                     format, bytes, data);
}

void api::TextureSubImage3D(context &gl, GLuint name, GLint level, GLint x, GLint y, GLint z,
                            GLsizei width, GLsizei height, GLsizei depth, GLenum format,
                            GLenum type, const void *data)
{
   update_image(gl, named_part(gl, name, 3), level, {{x, y, width, height}, z, depth}, format, type,
                data);
}

void api::CompressedTextureSubImage3D(context &gl, GLuint name, GLint level, GLint x, GLint y,
                                      GLint z, GLsizei width, GLsizei height, GLsizei depth,
                                      GLenum format, GLsizei bytes, const void *data)
{
   update_compressed(gl, named_part(gl, name, 3), level, {{x, y, width, height}, z, depth}, format,
                     bytes, data);
}

void api::ClearTexImage(context &gl, GLuint name, GLint level, GLenum format, GLenum type,
                        const void *data)
{
   clear_image(gl, name, level, {}, format, type, data);
}

void api::ClearTexSubImage(context &gl, GLuint name, GLint level, GLint x, GLint y, GLint z,
                           GLsizei width, GLsizei height, GLsizei depth, GLenum format, GLenum type,
                           const void *data)
{
   clear_image(gl, name, level, box{{x, y, width, height}, z, depth}, format, type, data);
}

void api::InvalidateTexImage(context &gl, GLuint name, GLint level)
{
   check_level(gl.shared->textures.at(name, GL_INVALID_VALUE)->target, level);
}

void api::InvalidateTexSubImage(context &gl, GLuint name, GLint level, GLint x, GLint y, GLint z,
                                GLsizei width, GLsizei height, GLsizei depth)
{
   InvalidateTexImage(gl, name, level);
   const box whole = given_box({named_texture(gl, name)}, level);
   check_value(std::min({x, y, z, width, height, depth}) >= 0 && width <= whole.width - x &&
                  height <= whole.height - y && depth <= whole.depth - z,
               "the region is outside the level");
}

} // namespace tepui::gl
