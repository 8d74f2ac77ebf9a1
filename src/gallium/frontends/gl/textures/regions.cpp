#include "gallium/frontends/gl/textures/regions.h"

namespace tepui::gl {
namespace {

/// Mipmaps and padding must fit beside it in what a device allows one image.
constexpr uint64_t max_picture_bytes = uint64_t(1) << 30;

bool has_plain_images(texture_target target)
{
   return !is_multisample(target) && target != texture_target::buffer;
}

bool is_within(int32_t first, int32_t count, int32_t size)
{
   return first >= 0 && int64_t(first) + count <= size;
}

bool is_whole_blocks(int32_t first, int32_t count, int32_t size, int32_t block)
{
   return first % block == 0 && (count % block == 0 || first + count == size);
}

} // namespace

unsigned texture_part::dimensions() const
{
   return info_of(owner.target).dimensions + (owner.faces() > 1 && face < 0 && !is_proxy);
}

texture_part bound_part(context &gl, GLenum name, unsigned dimensions, bool takes_proxy)
{
   const std::optional<image_target> found = find_image_target(gl, name);
   if (!found || name == GL_TEXTURE_CUBE_MAP || !has_plain_images(found->target) ||
       (found->is_proxy && !takes_proxy) ||
       (dimensions && info_of(found->target).dimensions != dimensions))
      fail_enum("target for this call", name);
   return {bound_texture(gl, *found), found->face, found->is_proxy};
}

texture_part named_part(context &gl, GLuint name, unsigned dimensions)
{
   const texture_part part{named_texture(gl, name)};
   check_operation(has_plain_images(part.owner.target) &&
                      (!dimensions || part.dimensions() == dimensions),
                   "the texture's target does not suit this call");
   return part;
}

void check_level(texture_target target, GLint level)
{
   check_value(level >= 0 && level < max_levels(target), "the target has no such level");
}

box stored_box(texture_target target, const box &given)
{
   if (target != texture_target::one_d_array)
      return given;
   return {{given.x, given.z, given.width, given.depth}, given.y, given.height};
}

box given_box(const texture_part &part, GLint level)
{
   box whole = part.owner.at(level, std::max(part.face, 0)).whole();
   if (part.dimensions() == 3)
      whole.depth *= part.owner.faces();
   return stored_box(part.owner.target, whole);
}

const picture &texture_region::shape() const
{
   return owner.at(level, owner.faces() > 1 ? std::min(area.z, 5) : 0);
}

client_pixels texture_region::in_slices(client_pixels pixels) const
{
   if (owner.target == texture_target::one_d_array)
      pixels.image_pitch = pixels.row_pitch;
   return pixels;
}

texture_region check_region(const texture_part &part, GLint level, const box &given)
{
   check_level(part.owner.target, level);
   check_value(given.width >= 0 && given.height >= 0 && given.depth >= 0, "a size is negative");
   const picture &shape = part.owner.at(level, std::max(part.face, 0));
   check_operation(shape.format, "the level is not defined");
   check_operation(part.face >= 0 || part.owner.is_cube_complete(level), "the cube's faces differ");

   box area = stored_box(part.owner.target, given);
   const int32_t slices = part.face >= 0 ? 1 : part.owner.slices(level);
   check_value(is_within(area.x, area.width, shape.width) &&
                  is_within(area.y, area.height, shape.height) &&
                  is_within(area.z, area.depth, slices),
               "the region is outside the level");
   const format_info &format = shape.format->info();
   check_operation(is_whole_blocks(area.x, area.width, shape.width, format.block_width) &&
                      is_whole_blocks(area.y, area.height, shape.height, format.block_height),
                   "the region is not whole blocks");
   area.z += std::max(part.face, 0);
   return {part.owner, level, area, {part.dimensions(), given.width, given.height, given.depth}};
}

std::optional<picture> check_shape(const texture_part &part, GLint level,
                                   const internal_format &format, GLenum given_format,
                                   const box &given, uint32_t samples)
{
   const texture_target target = part.owner.target;
   const target_info &info = info_of(target);
   const box size = stored_box(target, given);
   check_level(target, level);
   check_value(size.width >= 0 && size.height >= 0 && size.depth >= 0, "a size is negative");
   if (target == texture_target::cube || target == texture_target::cube_array)
      check_value(size.width == size.height, "a cube's faces must be square");
   check_value(target != texture_target::cube_array || size.depth % 6 == 0,
               "a cube array's layers must be a multiple of six");
   check_operation(target_takes(target, format), "the target cannot have the format");
   check_operation(!part.owner.immutable_levels || part.is_proxy, "the texture is immutable");

   const int32_t largest = info.max_size >> level;
   if (size.width > largest || size.height > largest ||
       size.depth > (info.is_array ? limits::max_array_layers : largest)) {
      check_value(part.is_proxy, "the texture is too large");
      return {};
   }
   if (packed_bytes(format.info(), size.width, size.height) * size.depth * part.owner.faces() *
          std::max(samples, 1U) >
       max_picture_bytes) {
      if (!part.is_proxy)
         fail(GL_OUT_OF_MEMORY, "a level may have at most {} bytes", max_picture_bytes);
      return {};
   }
   return picture{&format, given_format, size.width, size.height, size.depth, samples};
}

bool redefine(context &gl, const texture_part &part, GLint level,
              const std::optional<picture> &shape)
{
   if (part.is_proxy)
      part.owner.edit(level) = shape.value_or(picture());
   else
      define_picture(gl, part.owner, level, std::max(part.face, 0), *shape);
   return !part.is_proxy;
}

} // namespace tepui::gl
