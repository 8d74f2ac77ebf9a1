#include "gallium/frontends/gl/framebuffers/framebuffer.h"
#include "gallium/frontends/gl/textures/pixels.h"

namespace tepui::gl {
namespace {

/// The pair that the specification promises, or the one that the driver prefers.
bool can_read_in_es(const pixel_format &pixels, const internal_format &format)
{
   if (!format.is_color())
      return false;
   if (pixels.format == format.pixel_format() && pixels.type == format.pixel_types[0])
      return true;
   const GLenum kind = format.component_type();
   if (format.is_integer())
      return pixels.format == GL_RGBA_INTEGER && pixels.type == kind;
   if (kind == GL_FLOAT)
      return pixels.format == GL_RGBA && pixels.type == GL_FLOAT;
   if (pixels.format == GL_BGRA)
      return is_any_of(pixels.type, GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT_4_4_4_4_REV,
                       GL_UNSIGNED_SHORT_1_5_5_5_REV);
   return pixels.format == GL_RGBA &&
          (pixels.type == GL_UNSIGNED_BYTE || pixels.type == format.pixel_types[0]);
}

conversion reading_conversion(const context &gl, const pixel_format &pixels,
                              const internal_format &format)
{
   const GLenum mode = gl.color.clamps_reads;
   const bool is_fixed =
      format.info().is_normalized() && !(gl.is_es() && format.info().is_signed_number());
   const bool sums = pixels.is_luminance && !format.is_legacy();
   return {
      .swizzle = reading_swizzle(format.base),
      .clamps = format.is_color() && (mode == GL_TRUE || (mode == GL_FIXED_ONLY && is_fixed)),
      .sums_colors = sums,
   };
}

} // namespace

void api::ReadnPixels(context &gl, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                      GLenum type, GLsizei room, void *data)
{
   check_value(width >= 0 && height >= 0, "a size is negative");
   const pixel_format pixels(gl, format, type);
   const framebuffer &source = *gl.read_framebuffer;
   const framebuffer_layout layout = check_readable(gl, source);
   for (const VkImageAspectFlags aspect : split_aspects(pixels.aspects())) {
      const slice read = read_slice(source, aspect);
      check_operation(bool(read), "the read framebuffer has no buffer of the format's kind");
      check_operation(pixels.is_integer == read->format->is_integer() &&
                         (!gl.is_es() || can_read_in_es(pixels, *read->format)),
                      "the format or type does not suit the read buffer");
   }

   client_pixels destination = locate_pixels(gl, direction::pack, pixels, {2, width, height, 1},
                                             {data, room == INT32_MAX ? INT64_MAX : room});
   const rectangle area = intersect({x, y, width, height}, {0, 0, layout.width, layout.height});
   if (!destination.data || area.is_empty())
      return;
   destination.data += (ptrdiff_t(area.y) - y) * destination.row_pitch +
                       (ptrdiff_t(area.x) - x) * pixels.components.bytes;
   for (const VkImageAspectFlags aspect : split_aspects(pixels.aspects())) {
      const slice read = read_slice(source, aspect);
      const slice_reader reader(gl, read, aspect, area);
      pack_pixels(pixels, destination, aspect, reader.rows, area.width, area.height,
                  reading_conversion(gl, pixels, *read->format));
   }
}

void api::ReadPixels(context &gl, GLint x, GLint y, GLsizei width, GLsizei height, GLenum format,
                     GLenum type, void *data)
{
   ReadnPixels(gl, x, y, width, height, format, type, INT32_MAX, data);
}

} // namespace tepui::gl
