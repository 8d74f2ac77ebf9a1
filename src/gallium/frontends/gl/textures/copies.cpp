// The calls that copy to a texture from the read framebuffer or from another image.

#include "compiler/formats/blocks.h"
#include "gallium/frontends/gl/framebuffers/blit.h"
#include "gallium/frontends/gl/framebuffers/framebuffer.h"
#include "gallium/frontends/gl/textures/regions.h"

namespace tepui::gl {
namespace {

/// OpenGL ES only drops channels, and keeps the kind of number.
bool can_copy_in_es(const internal_format &from, const internal_format &to)
{
   const auto lacks = [&](GLenum channel) { return to.bits(channel) && !from.bits(channel); };
   return to.is_color() && !to.is_compressed() && to.name != GL_RGB9_E5 &&
          from.info().number == to.info().number && !lacks(GL_GREEN) && !lacks(GL_BLUE) &&
          !lacks(GL_ALPHA);
}

/// The read framebuffer's picture for each aspect of the format, copied in case it is redefined.
struct copy_source {
   copy_source(context &gl, const internal_format &format)
   {
      const framebuffer &source = *gl.read_framebuffer;
      const framebuffer_layout layout = check_readable(gl, source);
      bounds = {0, 0, layout.width, layout.height};
      for (const VkImageAspectFlags aspect : split_aspects(format.info().aspects())) {
         const slice read = read_slice(source, aspect);
         check_operation(bool(read), "the read framebuffer has nothing of the format's kind");
         check_operation(read->format->is_integer() == format.is_integer(),
                         "only one of the formats is integer");
         check_operation(!gl.is_es() || can_copy_in_es(*read->format, format),
                         "the read buffer's format does not convert to the texture's");
         parts.push_back({aspect, *read.source, read.z});
      }
      check_operation(!format.is_compressed() || can_encode(format.info()),
                      "the driver does not compress to this format");
   }

   void copy_to(context &gl, const texture_region &region, int32_t x, int32_t y) const
   {
      const box &area = region.area;
      const bool has_rows_as_layers = region.owner.target == texture_target::one_d_array;
      for (int32_t z = 0; z < area.depth; z++) {
         const auto row =
            int32_t(std::min<int64_t>(int64_t(y) + (has_rows_as_layers ? z : 0), INT32_MAX));
         const rectangle read = intersect({x, row, area.width, area.height}, bounds);
         if (read.is_empty())
            continue;
         const rectangle written{area.x + (read.x - x), area.y + (read.y - row), read.width,
                                 read.height};
         for (const part &from : parts)
            copy_converting(gl, {&from.source, from.z}, read, region.slice_at(z), written,
                            from.aspect);
      }
      update_mipmaps(gl, region.owner, region.level);
   }

   struct part {
      VkImageAspectFlags aspect;
      picture source;
      int32_t z;
   };
   std::vector<part> parts;
   rectangle bounds;
};

void define_by_copy(context &gl, const texture_part &part, GLint level, GLenum name,
                    const rectangle &area, GLint border)
{
   const internal_format *format = name > 4 ? choose_format(gl, name) : nullptr;
   if (!format)
      fail_enum("internal format", name);
   check_value(border == 0, "textures have no borders");
   const box size{{0, 0, area.width, area.height}};
   const std::optional<picture> shape = check_shape(part, level, *format, name, size);
   const copy_source source(gl, *format);
   if (gl.is_es() && name == format->name) {
      for (const GLenum channel : identity_swizzle) {
         check_operation(!format->bits(channel) ||
                            format->bits(channel) == source.parts[0].source.format->bits(channel),
                         "the channels' sizes differ from the read buffer's");
      }
   }
   redefine(gl, part, level, shape);
   source.copy_to(gl, check_region(part, level, size), area.x, area.y);
}

void update_by_copy(context &gl, const texture_part &part, GLint level, const box &area, GLint x,
                    GLint y)
{
   const texture_region region = check_region(part, level, area);
   copy_source(gl, *region.shape().format).copy_to(gl, region, x, y);
}

/// One end of glCopyImageSubData.
class copied_image {
public:
   copied_image(context &gl, GLuint name, GLenum target, GLint level) : level(level)
   {
      if (target == GL_RENDERBUFFER) {
         const name_table<renderbuffer> &names = gl.shared->renderbuffers;
         shape = &names.at(name, names.is_reserved(name) ? GL_INVALID_OPERATION : GL_INVALID_VALUE)
                     ->contents;
         check_value(level == 0, "a renderbuffer has one level");
         check_operation(shape->format, "the renderbuffer has no storage");
         return;
      }
      const std::optional<texture_target> kind = find_target(gl, target);
      if (!kind || kind == texture_target::buffer)
         fail_enum("target of a copy", target);
      owner = gl.shared->textures.at(name, GL_INVALID_VALUE).get();
      if (owner->target != kind)
         fail_enum("target for the texture", target);
      check_level(*kind, level);
      check_operation(owner->is_complete(gl, owner->sampling), "the texture is not complete");
      shape = &owner->at(level);
      check_value(shape->storage && owner->is_cube_complete(level), "the level is not defined");
   }

   /// A compressed level may be reached to the end of its last block.
   void check(const box &area) const
   {
      const format_info &format = shape->format->info();
      const int64_t right = int64_t(area.x) + area.width;
      const int64_t top = int64_t(area.y) + area.height;
      check_value(std::min({area.x, area.y, area.z, area.width, area.height, area.depth}) >= 0 &&
                     right <= format.blocks_across(shape->width) * format.block_width &&
                     top <= format.blocks_down(shape->height) * format.block_height &&
                     area.depth <= (owner ? owner->slices(level) : 1) - area.z,
                  "the region is outside the image");
      check_value(area.x % format.block_width == 0 && area.y % format.block_height == 0 &&
                     (right % format.block_width == 0 || right == shape->width) &&
                     (top % format.block_height == 0 || top == shape->height),
                  "the region is not whole blocks");
   }

   slice at(int32_t z) const { return owner ? owner->slice_at(level, z) : slice{shape}; }

   const picture *shape;

private:
   const texture *owner = nullptr;
   GLint level;
};

bool can_copy_bits(const internal_format &first, const internal_format &second)
{
   if (&first == &second)
      return true;
   if (!first.view_class() || !second.view_class())
      return false;
   return first.is_compressed() != second.is_compressed()
             ? first.bytes() == second.bytes()
             : first.view_class() == second.view_class();
}

} // namespace

void api::CopyTexImage1D(context &gl, GLenum target, GLint level, GLenum format, GLint x, GLint y,
                         GLsizei width, GLint border)
{
   define_by_copy(gl, bound_part(gl, target, 1), level, format, {x, y, width, 1}, border);
}

void api::CopyTexImage2D(context &gl, GLenum target, GLint level, GLenum format, GLint x, GLint y,
                         GLsizei width, GLsizei height, GLint border)
{
   define_by_copy(gl, bound_part(gl, target, 2), level, format, {x, y, width, height}, border);
}

void api::CopyTexSubImage1D(context &gl, GLenum target, GLint level, GLint x, GLint read_x,
                            GLint read_y, GLsizei width)
{
   update_by_copy(gl, bound_part(gl, target, 1), level, {{x, 0, width, 1}}, read_x, read_y);
}

void api::CopyTextureSubImage1D(context &gl, GLuint name, GLint level, GLint x, GLint read_x,
                                GLint read_y, GLsizei width)
{
   update_by_copy(gl, named_part(gl, name, 1), level, {{x, 0, width, 1}}, read_x, read_y);
}

void api::CopyTexSubImage2D(context &gl, GLenum target, GLint level, GLint x, GLint y, GLint read_x,
                            GLint read_y, GLsizei width, GLsizei height)
{
   update_by_copy(gl, bound_part(gl, target, 2), level, {{x, y, width, height}}, read_x, read_y);
}

void api::CopyTextureSubImage2D(context &gl, GLuint name, GLint level, GLint x, GLint y,
                                GLint read_x, GLint read_y, GLsizei width, GLsizei height)
{
   update_by_copy(gl, named_part(gl, name, 2), level, {{x, y, width, height}}, read_x, read_y);
}

void api::CopyTexSubImage3D(context &gl, GLenum target, GLint level, GLint x, GLint y, GLint z,
                            GLint read_x, GLint read_y, GLsizei width, GLsizei height)
{
   update_by_copy(gl, bound_part(gl, target, 3), level, {{x, y, width, height}, z}, read_x, read_y);
}

void api::CopyTextureSubImage3D(context &gl, GLuint name, GLint level, GLint x, GLint y, GLint z,
                                GLint read_x, GLint read_y, GLsizei width, GLsizei height)
{
   update_by_copy(gl, named_part(gl, name, 3), level, {{x, y, width, height}, z}, read_x, read_y);
}

void api::CopyImageSubData(context &gl, GLuint source_name, GLenum source_target,
                           GLint source_level, GLint source_x, GLint source_y, GLint source_z,
                           GLuint name, GLenum target, GLint level, GLint x, GLint y, GLint z,
                           GLsizei width, GLsizei height, GLsizei depth)
{
   const copied_image source(gl, source_name, source_target, source_level);
   const copied_image destination(gl, name, target, level);
   const format_info &from = source.shape->format->info();
   const format_info &to = destination.shape->format->info();
   const box read{{source_x, source_y, width, height}, source_z, depth};
   source.check(read);
   destination.check({{x, y, int32_t(from.blocks_across(width) * to.block_width),
                       int32_t(from.blocks_down(height) * to.block_height)},
                      z,
                      depth});
   check_operation(can_copy_bits(*source.shape->format, *destination.shape->format),
                   "the formats are not compatible");
   check_operation(source.shape->samples == destination.shape->samples,
                   "the numbers of samples differ");

   const rectangle area = intersect(read, source.shape->whole());
   for (int32_t index = 0; !area.is_empty() && index < depth; index++)
      copy_slice(gl, source.at(source_z + index), area, destination.at(z + index), x, y,
                 from.aspects());
}

} // namespace tepui::gl
