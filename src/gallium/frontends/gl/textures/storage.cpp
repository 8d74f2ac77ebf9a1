// Immutable storage, multisample textures, views and buffer textures.

#include "gallium/frontends/gl/textures/regions.h"

namespace tepui::gl {
namespace {

texture_part bound_storage(context &gl, GLenum name, unsigned dimensions, bool has_samples)
{
   const std::optional<image_target> found = find_image_target(gl, name);
   if (!found || found->face >= 0 || info_of(found->target).dimensions != dimensions ||
       is_multisample(found->target) != has_samples)
      fail_enum("target for this call", name);
   return {bound_texture(gl, *found), -1, found->is_proxy};
}

texture_part named_storage(context &gl, GLuint name, unsigned dimensions, bool has_samples)
{
   texture &owner = named_texture(gl, name);
   check_operation(info_of(owner.target).dimensions == dimensions &&
                      is_multisample(owner.target) == has_samples,
                   "the texture's target does not suit this call");
   return {owner};
}

const internal_format &storage_format(const context &gl, const texture_part &part, GLenum name,
                                      const box &size)
{
   const internal_format *format = find_sized_format(gl, name);
   if (!format || name == GL_ETC1_RGB8_OES)
      fail_enum("sized internal format", name);
   check_value(!size.is_empty(), "a size is less than 1");
   check_operation(part.is_proxy || part.owner.name != 0,
                   "the default texture cannot be immutable");
   return *format;
}

void make_immutable(context &gl, const texture_part &part, GLsizei levels,
                    const std::optional<picture> &shape)
{
   texture &owner = part.owner;
   if (!part.is_proxy)
      define_levels(gl, owner, 0, levels, *shape);
   for (int32_t level = part.is_proxy ? 0 : levels; level < max_levels(owner.target); level++) {
      for (int32_t face = 0; face < owner.faces(); face++)
         owner.edit(level, face) =
            shape && level < levels ? minify(owner.target, *shape, level) : picture();
   }
   if (part.is_proxy)
      return;
   owner.immutable_levels = owner.view_levels = levels;
   owner.view_layers = owner.target == texture_target::three_d ? 1 : owner.slices(0);
}

void define_storage(context &gl, const texture_part &part, GLsizei levels, GLenum name,
                    const box &size)
{
   const internal_format &format = storage_format(gl, part, name, size);
   check_value(levels >= 1, "there must be a level");
   const std::optional<picture> shape = check_shape(part, 0, format, name, size);
   check_operation(!shape || levels <= count_levels(part.owner.target, *shape),
                   "there are too many levels for the size");
   make_immutable(gl, part, levels, shape);
}

void define_multisample(context &gl, const texture_part &part, GLsizei wanted, GLenum name,
                        const box &size, bool is_fixed, bool is_immutable)
{
   check_value(wanted >= 1, "there must be a sample");
   const internal_format *format =
      is_immutable ? &storage_format(gl, part, name, size) : choose_format(gl, name);
   if (!format || is_generic_compressed(name) || !is_renderable(gl, *format))
      fail_enum("renderable format", name);
   const unsigned samples = choose_samples(gl, *format, wanted);
   check_operation(samples || part.is_proxy, "the format cannot have so many samples");
   std::optional<picture> shape = check_shape(part, 0, *format, name, size, samples);
   if (samples == 0)
      shape.reset();
   else if (shape)
      shape->has_fixed_samples = is_fixed;

   if (is_immutable)
      make_immutable(gl, part, 1, shape);
   else
      redefine(gl, part, 0, shape);
}

/// Table 8.21.
bool can_view(texture_target original, texture_target view)
{
   const auto is_cube = [](texture_target target) {
      return target == texture_target::cube || target == texture_target::cube_array;
   };
   if (view == texture_target::buffer || (is_cube(view) && original == texture_target::two_d))
      return false;
   return info_of(original).image_type == info_of(view).image_type &&
          is_multisample(original) == is_multisample(view) &&
          (original == texture_target::rectangle) == (view == texture_target::rectangle);
}

void check_view_layers(texture_target target, const picture &base, GLint layers)
{
   const bool is_cube = target == texture_target::cube;
   if (is_cube || target == texture_target::cube_array) {
      check_value(is_cube ? layers == 6 : layers % 6 == 0, "the layers are not whole cubes");
      check_operation(base.width == base.height, "a cube's faces must be square");
   } else if (!info_of(target).is_array) {
      check_value(layers == 1, "the target has one layer");
   }
}

/// No size is all of the buffer.
void attach_buffer(context &gl, texture &owner, GLenum name, GLuint buffer_name, GLintptr offset,
                   std::optional<GLsizeiptr> size)
{
   check_operation(owner.target == texture_target::buffer, "it is not a buffer texture");
   const internal_format *format = find_sized_format(gl, name);
   if (!format || !(format->uses & internal_format::buffer))
      fail_enum("format of a buffer texture", name);

   buffer_binding binding;
   if (buffer_name != 0)
      binding = {gl.shared->buffers.at(buffer_name), offset, size.value_or(0)};
   if (binding.source && size) {
      check_value(offset >= 0 && *size > 0 && *size <= binding.source->size - offset,
                  "the range is outside the buffer");
      check_value(offset % limits::buffer_offset_alignment == 0, "the offset is not aligned");
   }
   owner.texel_buffer = binding;
   owner.buffer_format = format;
   gl.invalidate(dirty_textures);
}

texture &bound_buffer_texture(context &gl, GLenum target)
{
   if (target != GL_TEXTURE_BUFFER)
      fail_enum("target for this call", target);
   return bound_texture(gl, {texture_target::buffer});
}

} // namespace

void api::TexStorage1D(context &gl, GLenum target, GLsizei levels, GLenum format, GLsizei width)
{
   define_storage(gl, bound_storage(gl, target, 1, false), levels, format, {{0, 0, width, 1}});
}

void api::TextureStorage1D(context &gl, GLuint name, GLsizei levels, GLenum format, GLsizei width)
{
   define_storage(gl, named_storage(gl, name, 1, false), levels, format, {{0, 0, width, 1}});
}

void api::TexStorage2D(context &gl, GLenum target, GLsizei levels, GLenum format, GLsizei width,
                       GLsizei height)
{
   define_storage(gl, bound_storage(gl, target, 2, false), levels, format, {{0, 0, width, height}});
}

void api::TexStorage2DMultisample(context &gl, GLenum target, GLsizei samples, GLenum format,
                                  GLsizei width, GLsizei height, GLboolean is_fixed)
{
   define_multisample(gl, bound_storage(gl, target, 2, true), samples, format,
                      {{0, 0, width, height}}, is_fixed, true);
}

void api::TexImage2DMultisample(context &gl, GLenum target, GLsizei samples, GLenum format,
                                GLsizei width, GLsizei height, GLboolean is_fixed)
{
   define_multisample(gl, bound_storage(gl, target, 2, true), samples, format,
                      {{0, 0, width, height}}, is_fixed, false);
}

void api::TextureStorage2D(context &gl, GLuint name, GLsizei levels, GLenum format, GLsizei width,
                           GLsizei height)
{
   define_storage(gl, named_storage(gl, name, 2, false), levels, format, {{0, 0, width, height}});
}

void api::TextureStorage2DMultisample(context &gl, GLuint name, GLsizei samples, GLenum format,
                                      GLsizei width, GLsizei height, GLboolean is_fixed)
{
   define_multisample(gl, named_storage(gl, name, 2, true), samples, format,
                      {{0, 0, width, height}}, is_fixed, true);
}

void api::TexStorage3D(context &gl, GLenum target, GLsizei levels, GLenum format, GLsizei width,
                       GLsizei height, GLsizei depth)
{
   define_storage(gl, bound_storage(gl, target, 3, false), levels, format,
                  {{0, 0, width, height}, 0, depth});
}

void api::TexStorage3DMultisample(context &gl, GLenum target, GLsizei samples, GLenum format,
                                  GLsizei width, GLsizei height, GLsizei depth, GLboolean is_fixed)
{
   define_multisample(gl, bound_storage(gl, target, 3, true), samples, format,
                      {{0, 0, width, height}, 0, depth}, is_fixed, true);
}

void api::TexImage3DMultisample(context &gl, GLenum target, GLsizei samples, GLenum format,
                                GLsizei width, GLsizei height, GLsizei depth, GLboolean is_fixed)
{
   define_multisample(gl, bound_storage(gl, target, 3, true), samples, format,
                      {{0, 0, width, height}, 0, depth}, is_fixed, false);
}

void api::TextureStorage3D(context &gl, GLuint name, GLsizei levels, GLenum format, GLsizei width,
                           GLsizei height, GLsizei depth)
{
   define_storage(gl, named_storage(gl, name, 3, false), levels, format,
                  {{0, 0, width, height}, 0, depth});
}

void api::TextureStorage3DMultisample(context &gl, GLuint name, GLsizei samples, GLenum format,
                                      GLsizei width, GLsizei height, GLsizei depth,
                                      GLboolean is_fixed)
{
   define_multisample(gl, named_storage(gl, name, 3, true), samples, format,
                      {{0, 0, width, height}, 0, depth}, is_fixed, true);
}

void api::TexBuffer(context &gl, GLenum target, GLenum format, GLuint source)
{
   attach_buffer(gl, bound_buffer_texture(gl, target), format, source, 0, {});
}

void api::TexBufferRange(context &gl, GLenum target, GLenum format, GLuint source, GLintptr offset,
                         GLsizeiptr size)
{
   attach_buffer(gl, bound_buffer_texture(gl, target), format, source, offset, size);
}

void api::TextureBuffer(context &gl, GLuint name, GLenum format, GLuint source)
{
   attach_buffer(gl, named_texture(gl, name), format, source, 0, {});
}

void api::TextureBufferRange(context &gl, GLuint name, GLenum format, GLuint source,
                             GLintptr offset, GLsizeiptr size)
{
   attach_buffer(gl, named_texture(gl, name), format, source, offset, size);
}

void api::TextureView(context &gl, GLuint name, GLenum target_name, GLuint original_name,
                      GLenum format_name, GLuint first_level, GLuint levels, GLuint first_layer,
                      GLuint layers)
{
   name_table<texture> &textures = gl.shared->textures;
   check_value(name != 0, "the view's name is 0");
   const texture &original = *textures.at(original_name, GL_INVALID_VALUE);
   check_operation(textures.is_reserved(name) && !textures.find(name),
                   "the view's name must be generated and never bound");
   check_operation(original.immutable_levels, "the original is not immutable");
   const std::optional<texture_target> target = find_target(gl, target_name);
   check_operation(target && can_view(original.target, *target), "the targets are not compatible");
   const internal_format *format = find_sized_format(gl, format_name);
   const internal_format &stored = *original.at(0).format;
   check_operation(format == &stored || (format && stored.view_class() &&
                                         format->view_class() == stored.view_class()),
                   "the formats are not compatible");
   check_value(first_level < GLuint(original.view_levels) &&
                  first_layer < GLuint(original.view_layers),
               "the original has no such level or layer");
   check_value(levels > 0 && layers > 0, "the view is empty");

   auto view = std::make_shared<texture>(gl, *target);
   view->immutable_levels = original.immutable_levels;
   view->first_view_level = original.first_view_level + GLint(first_level);
   view->first_view_layer = original.first_view_layer + GLint(first_layer);
   view->view_levels = GLint(std::min(levels, original.view_levels - first_level));
   view->view_layers = GLint(std::min(layers, original.view_layers - first_layer));
   check_view_layers(*target, original.at(0), view->view_layers);
   for (int32_t level = 0; level < view->view_levels; level++) {
      for (int32_t face = 0; face < view->faces(); face++) {
         picture &part = view->edit(level, face) = original.at(GLint(first_level) + level);
         part.format = format;
         part.given_format = format_name;
         part.first_layer += first_layer + face;
         if (*target != texture_target::three_d)
            part.depth = view->view_layers / view->faces();
      }
   }
   textures.insert(name, std::move(view));
}

} // namespace tepui::gl
