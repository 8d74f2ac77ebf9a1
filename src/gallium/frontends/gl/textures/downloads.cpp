// The calls that read a texture's pixels.

#include "gallium/frontends/gl/textures/regions.h"

namespace tepui::gl {
namespace {

/// No area is all of the level. The result is empty if the level is not defined.
std::optional<texture_region> region_to_read(const texture_part &part, GLint level,
                                             const std::optional<box> &area)
{
   check_level(part.owner.target, level);
   check_operation(part.face >= 0 || part.owner.faces() == 1 || part.owner.at(level).format,
                   "the cube is not complete");
   if (part.owner.at(level, std::max(part.face, 0)).format)
      return check_region(part, level, area.value_or(given_box(part, level)));
   check_value(!area || (area->width == 0 && area->x == 0), "the region is outside the level");
   return {};
}

void read_image(context &gl, const texture_part &part, GLint level, const std::optional<box> &area,
                GLenum format_name, GLenum type, client_memory memory)
{
   const pixel_format pixels(gl, format_name, type);
   const std::optional<texture_region> region = region_to_read(part, level, area);
   if (!region)
      return;
   const internal_format &format = *region->shape().format;
   check_operation(!(pixels.aspects() & ~format.info().aspects()) &&
                      pixels.is_integer == format.is_integer(),
                   "the pixels' format does not suit the texture");

   const client_pixels destination =
      region->in_slices(locate_pixels(gl, direction::pack, pixels, region->extent, memory));
   for (int32_t z = 0; destination.data && z < region->area.depth; z++) {
      for (const VkImageAspectFlags aspect : split_aspects(pixels.aspects())) {
         const slice_reader source(gl, region->slice_at(z), aspect, region->area);
         pack_pixels(pixels, destination.image(z), aspect, source.rows, region->area.width,
                     region->area.height, {reading_swizzle(format.base)});
      }
   }
}

void read_compressed(context &gl, const texture_part &part, GLint level,
                     const std::optional<box> &area, client_memory memory)
{
   const std::optional<texture_region> region = region_to_read(part, level, area);
   check_operation(region && region->shape().format->is_compressed(),
                   "the level is not compressed");
   const format_info &format = region->shape().format->info();
   const client_pixels destination =
      locate_blocks(gl, direction::pack, format, region->extent, memory);
   const box &blocks = region->area;
   for (int32_t z = 0; destination.data && z < blocks.depth; z++) {
      const texel_rows source =
         host_rows(gl, region->slice_at(z), VK_IMAGE_ASPECT_COLOR_BIT, access::read);
      copy_rows(source.from(blocks.x, blocks.y),
                {destination.image(z).data, destination.row_pitch, &format}, blocks.width,
                blocks.height);
   }
}

} // namespace

void api::GetTexImage(context &gl, GLenum target, GLint level, GLenum format, GLenum type,
                      void *data)
{
   read_image(gl, bound_part(gl, target, 0), level, {}, format, type, {data});
}

void api::GetnTexImage(context &gl, GLenum target, GLint level, GLenum format, GLenum type,
                       GLsizei room, void *data)
{
   read_image(gl, bound_part(gl, target, 0), level, {}, format, type, {data, room});
}

void api::GetTextureImage(context &gl, GLuint name, GLint level, GLenum format, GLenum type,
                          GLsizei room, void *data)
{
   read_image(gl, named_part(gl, name, 0), level, {}, format, type, {data, room});
}

void api::GetTextureSubImage(context &gl, GLuint name, GLint level, GLint x, GLint y, GLint z,
                             GLsizei width, GLsizei height, GLsizei depth, GLenum format,
                             GLenum type, GLsizei room, void *data)
{
   read_image(gl, named_part(gl, name, 0), level, box{{x, y, width, height}, z, depth}, format,
              type, {data, room});
}

void api::GetCompressedTexImage(context &gl, GLenum target, GLint level, void *data)
{
   read_compressed(gl, bound_part(gl, target, 0), level, {}, {data});
}

void api::GetnCompressedTexImage(context &gl, GLenum target, GLint level, GLsizei room, void *data)
{
   read_compressed(gl, bound_part(gl, target, 0), level, {}, {data, room});
}

void api::GetCompressedTextureImage(context &gl, GLuint name, GLint level, GLsizei room, void *data)
{
   read_compressed(gl, named_part(gl, name, 0), level, {}, {data, room});
}

void api::GetCompressedTextureSubImage(context &gl, GLuint name, GLint level, GLint x, GLint y,
                                       GLint z, GLsizei width, GLsizei height, GLsizei depth,
                                       GLsizei room, void *data)
{
   read_compressed(gl, named_part(gl, name, 0), level, box{{x, y, width, height}, z, depth},
                   {data, room});
}

} // namespace tepui::gl
