#include "gallium/frontends/gl/textures/texture.h"

#include "gallium/frontends/gl/framebuffers/framebuffer.h"

#include <bit>

namespace tepui::gl {
namespace {

constexpr int32_t full_size = limits::max_texture_size;

// clang-format off
constexpr target_info target_table[texture_target_count] = {
   {GL_TEXTURE_1D, GL_PROXY_TEXTURE_1D, GL_TEXTURE_BINDING_1D,
    1, false, VK_IMAGE_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D, full_size},
   {GL_TEXTURE_2D, GL_PROXY_TEXTURE_2D, GL_TEXTURE_BINDING_2D,
    2, false, VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D, full_size},
   {GL_TEXTURE_3D, GL_PROXY_TEXTURE_3D, GL_TEXTURE_BINDING_3D,
    3, false, VK_IMAGE_TYPE_3D, VK_IMAGE_VIEW_TYPE_3D, limits::max_3d_texture_size},
   {GL_TEXTURE_CUBE_MAP, GL_PROXY_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP,
    2, false, VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_CUBE, full_size},
   {GL_TEXTURE_RECTANGLE, GL_PROXY_TEXTURE_RECTANGLE, GL_TEXTURE_BINDING_RECTANGLE,
    2, false, VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D, full_size},
   {GL_TEXTURE_1D_ARRAY, GL_PROXY_TEXTURE_1D_ARRAY, GL_TEXTURE_BINDING_1D_ARRAY,
    2, true, VK_IMAGE_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D_ARRAY, full_size},
   {GL_TEXTURE_2D_ARRAY, GL_PROXY_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY,
    3, true, VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY, full_size},
   {GL_TEXTURE_CUBE_MAP_ARRAY, GL_PROXY_TEXTURE_CUBE_MAP_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP_ARRAY,
    3, true, VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_CUBE_ARRAY, full_size},
   {GL_TEXTURE_BUFFER, GL_NONE, GL_TEXTURE_BINDING_BUFFER,
    0, false, VK_IMAGE_TYPE_1D, VK_IMAGE_VIEW_TYPE_1D, limits::max_texture_buffer_size},
   {GL_TEXTURE_2D_MULTISAMPLE, GL_PROXY_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_BINDING_2D_MULTISAMPLE,
    2, false, VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D, full_size},
   {GL_TEXTURE_2D_MULTISAMPLE_ARRAY, GL_PROXY_TEXTURE_2D_MULTISAMPLE_ARRAY,
    GL_TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY,
    3, true, VK_IMAGE_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY, full_size},
};
// clang-format on

bool have_same_shape(const picture &first, const picture &second)
{
   return first.format == second.format && first.width == second.width &&
          first.height == second.height && first.depth == second.depth &&
          first.samples == second.samples;
}

std::shared_ptr<image_storage> allocate_levels(context &gl, const texture &owner,
                                               const picture &shape, int32_t levels)
{
   const bool is_3d = owner.target == texture_target::three_d;
   const gallium::image_description description{
      .type = info_of(owner.target).image_type,
      .format = shape.format->storage,
      .extent = {uint32_t(shape.width), uint32_t(shape.height), is_3d ? uint32_t(shape.depth) : 1},
      .levels = uint32_t(levels),
      .layers = is_3d ? 1 : uint32_t(shape.depth * owner.faces()),
      .samples = std::max(shape.samples, 1U),
   };
   std::shared_ptr<image_storage> storage = allocate_image(gl.device, description);
   gl.commands.count_garbage(storage->memory->size);
   return storage;
}

/// Puts the shape in the storage of a picture that is `distance` levels before it, if it fits.
bool share_storage(texture_target target, const picture &host, int32_t distance, picture &shape)
{
   if (!host.storage || distance < 0 || host.level + distance >= host.storage->image.levels ||
       !have_same_shape(minify(target, host, distance), shape))
      return false;
   shape.storage = host.storage;
   shape.level = host.level + distance;
   return true;
}

/// The faces of a level that have one shape always share a storage, so that they can be attached as
/// layers. A first level gets room for its mipmaps if they are likely to follow.
void find_storage(context &gl, const texture &owner, int32_t level, picture &shape)
{
   const int32_t first = owner.first_level();
   for (const int32_t host : {level, first}) {
      for (int32_t face = 0; face < owner.faces(); face++) {
         if (share_storage(owner.target, owner.at(host, face), level - host, shape))
            return;
      }
   }
   const bool expects_mipmaps = level == first && owner.sampling.uses_mipmaps();
   shape.storage =
      allocate_levels(gl, owner, shape, expects_mipmaps ? count_levels(owner.target, shape) : 1);
   shape.level = 0;
}

void unbind_texture(context &gl, const std::shared_ptr<texture> &deleted)
{
   for (texture_unit &unit : gl.texture_units) {
      if (unit.textures[unsigned(deleted->target)] == deleted)
         unit.textures[unsigned(deleted->target)] = nullptr;
   }
   for (image_unit &unit : gl.image_units) {
      if (unit.source == deleted)
         unit.source = nullptr;
   }
   detach_everywhere(gl, *deleted);
   gl.invalidate(dirty_textures);
}

void bind_texture_unit(context &gl, texture_unit &unit, GLuint name)
{
   if (name == 0) {
      unit.textures = {};
   } else {
      const std::shared_ptr<texture> &bound = gl.shared->textures.at(name);
      unit.textures[unsigned(bound->target)] = bound;
   }
   gl.invalidate(dirty_textures);
}

texture_target bindable_target(const context &gl, GLenum name)
{
   const std::optional<texture_target> target = find_target(gl, name);
   if (!target)
      fail_enum("texture target", name);
   return *target;
}

} // namespace

const target_info &info_of(texture_target target)
{
   return target_table[unsigned(target)];
}

bool is_layered(texture_target target)
{
   return info_of(target).is_array || target == texture_target::three_d ||
          target == texture_target::cube;
}

int32_t max_levels(texture_target target)
{
   const bool has_one = is_multisample(target) || target == texture_target::rectangle ||
                        target == texture_target::buffer;
   return has_one ? 1 : std::bit_width(uint32_t(info_of(target).max_size));
}

std::optional<image_target> find_image_target(const context &gl, GLenum name)
{
   if (name >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && name <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z)
      return {{texture_target::cube, false, int32_t(name - GL_TEXTURE_CUBE_MAP_POSITIVE_X)}};
   if (name == GL_NONE || !gl.knows(name))
      return {};
   for (unsigned index = 0; index < texture_target_count; index++) {
      if (name == target_table[index].name || name == target_table[index].proxy)
         return {{texture_target(index), name == target_table[index].proxy}};
   }
   return {};
}

std::optional<texture_target> find_target(const context &gl, GLenum name)
{
   const std::optional<image_target> found = find_image_target(gl, name);
   if (!found || found->is_proxy || found->face >= 0)
      return {};
   return found->target;
}

bool target_takes(texture_target target, const internal_format &format)
{
   const format_info &stored = format.info();
   if (target == texture_target::three_d) {
      return format.is_color() &&
             (!stored.is_compressed() || stored.encoding == format_encoding::bc6h ||
              stored.encoding == format_encoding::bc7);
   }
   return !stored.is_compressed() ||
          (info_of(target).image_type == VK_IMAGE_TYPE_2D && max_levels(target) > 1);
}

texture::texture(const context &gl, texture_target target)
   : target(target), depth_mode(gl.is_compatibility() ? GL_LUMINANCE : GL_RED),
     buffer_format(&sized_format(gl.is_compatibility() ? GL_LUMINANCE8 : GL_R8))
{
   if (gl.is_es() && gl.version < 30)
      depth_mode = GL_LUMINANCE;
   if (target == texture_target::rectangle || is_multisample(target)) {
      sampling.minification = sampling.magnification =
         is_multisample(target) ? GL_NEAREST : GL_LINEAR;
      sampling.wrap.fill(GL_CLAMP_TO_EDGE);
   }
}

const picture &texture::at(int32_t level, int32_t face) const
{
   static const picture undefined;
   const size_t index = size_t(level) * faces() + face;
   return index < pictures.size() ? pictures[index] : undefined;
}

picture &texture::edit(int32_t level, int32_t face)
{
   // All at once, so that pictures never move.
   pictures.resize(size_t(max_levels(target)) * faces());
   return pictures[level * faces() + face];
}

slice texture::slice_at(int32_t level, int32_t z) const
{
   return faces() > 1 ? slice{&at(level, z), 0} : slice{&at(level), z};
}

bool texture::is_cube_complete(int32_t level) const
{
   for (int32_t face = 1; face < faces(); face++) {
      if (!have_same_shape(at(level), at(level, face)))
         return false;
   }
   return true;
}

int32_t texture::first_level() const
{
   return immutable_levels ? std::min(base_level, view_levels - 1) : base_level;
}

int32_t texture::last_level() const
{
   const int32_t first = first_level();
   if (immutable_levels)
      return std::clamp(max_level, first, view_levels - 1);
   if (!at(first).storage)
      return first;
   const int32_t end = std::min(first + count_levels(target, at(first)), max_levels(target));
   return std::clamp(max_level, first, end - 1);
}

bool texture::has_complete_mipmaps() const
{
   if (immutable_levels)
      return true;
   const int32_t first = first_level();
   const int32_t last = last_level();
   picture shape = at(first);
   shape.storage = nullptr;
   for (int32_t level = first + 1; level <= last; level++) {
      shape = minify(target, shape, 1);
      if (!have_same_shape(shape, at(level)) || !is_cube_complete(level))
         return false;
   }
   return base_level <= max_level;
}

bool texture::is_complete(const context &gl, const sampler_settings &filters) const
{
   const picture &base = at(first_level());
   if (!base.storage || !is_cube_complete(first_level()))
      return false;
   if (is_multisample(target))
      return true;

   const internal_format &format = *base.format;
   const bool reads_stencil =
      format.has_stencil() && (!format.has_depth() || depth_stencil_mode == GL_STENCIL_INDEX);
   const bool reads_es_depth = gl.is_es() && format.has_depth() &&
                               base.given_format == format.name && filters.compare_mode == GL_NONE;
   const bool is_filtered = filters.magnification != GL_NEAREST ||
                            !is_any_of(filters.minification, GL_NEAREST, GL_NEAREST_MIPMAP_NEAREST);
   if (is_filtered && (format.is_integer() || reads_stencil || reads_es_depth))
      return false;
   return !filters.uses_mipmaps() || has_complete_mipmaps();
}

texture &unit_texture(context &gl, unsigned unit, texture_target target)
{
   if (const std::shared_ptr<texture> &bound = gl.texture_units[unit].textures[unsigned(target)])
      return *bound;
   std::shared_ptr<texture> &unnamed = gl.default_textures[unsigned(target)];
   if (!unnamed)
      unnamed = std::make_shared<texture>(gl, target);
   return *unnamed;
}

texture &bound_texture(context &gl, image_target target)
{
   if (!target.is_proxy)
      return unit_texture(gl, gl.active_texture, target.target);
   std::shared_ptr<texture> &proxy = gl.proxy_textures[unsigned(target.target)];
   if (!proxy)
      proxy = std::make_shared<texture>(gl, target.target);
   return *proxy;
}

texture &named_texture(context &gl, GLuint name)
{
   return *gl.shared->textures.at(name);
}

picture minify(texture_target target, picture shape, int32_t levels)
{
   shape.width = std::max(shape.width >> levels, 1);
   shape.height = std::max(shape.height >> levels, 1);
   if (target == texture_target::three_d)
      shape.depth = std::max(shape.depth >> levels, 1);
   return shape;
}

int32_t count_levels(texture_target target, const picture &base)
{
   const int32_t depth = target == texture_target::three_d ? base.depth : 1;
   const auto largest = uint32_t(std::max({base.width, base.height, depth}));
   return std::min<int32_t>(std::bit_width(largest), max_levels(target));
}

void define_picture(context &gl, texture &owner, int32_t level, int32_t face, picture shape)
{
   shape.storage = nullptr;
   shape.first_layer = face;
   if (!shape.whole().is_empty())
      find_storage(gl, owner, level, shape);
   picture &defined = owner.edit(level, face);
   // Streaming into a texture must not end the render scope.
   if (defined.storage != shape.storage || defined.format != shape.format)
      pictures_changed(gl);
   defined = std::move(shape);
}

void define_levels(context &gl, texture &owner, int32_t first, int32_t count, const picture &shape)
{
   picture base = shape;
   base.storage = allocate_levels(gl, owner, shape, count);
   for (int32_t level = 0; level < count; level++) {
      for (int32_t face = 0; face < owner.faces(); face++) {
         picture &defined = owner.edit(first + level, face) = minify(owner.target, base, level);
         defined.level = level;
         defined.first_layer = face;
      }
   }
   pictures_changed(gl);
}

void gather_levels(context &gl, texture &owner, int32_t last)
{
   const int32_t first = owner.first_level();
   const picture &base = owner.at(first);
   bool is_gathered = true;
   for (int32_t level = first + 1; level <= last; level++) {
      const picture &later = owner.at(level);
      is_gathered &= later.storage == base.storage && later.level == base.level + (level - first);
   }
   if (is_gathered)
      return;

   const texture scattered = owner;
   define_levels(gl, owner, first, last - first + 1, base);
   for (int32_t level = first; level <= last; level++) {
      for (int32_t z = 0; z < owner.slices(level); z++) {
         const slice from = scattered.slice_at(level, z);
         copy_slice(gl, from, from->whole(), owner.slice_at(level, z), 0, 0,
                    from->format->info().aspects());
      }
   }
}

void pictures_changed(context &gl)
{
   gl.invalidate(dirty_textures);
   framebuffer_changed(gl);
}

GLsizeiptr count_buffer_texels(const texture &source)
{
   return std::min<GLsizeiptr>(source.texel_buffer.available() / source.buffer_format->bytes(),
                               limits::max_texture_buffer_size);
}

void api::GenTextures(context &gl, GLsizei count, GLuint *names)
{
   gl.shared->textures.reserve(count, names);
}

void api::CreateTextures(context &gl, GLenum target, GLsizei count, GLuint *names)
{
   gl.shared->textures.create(count, names, gl, bindable_target(gl, target));
}

void api::DeleteTextures(context &gl, GLsizei count, const GLuint *names)
{
   for (const GLuint name : counted(count, names)) {
      if (const std::shared_ptr<texture> deleted = gl.shared->textures.remove(name))
         unbind_texture(gl, deleted);
   }
}

GLboolean api::IsTexture(context &gl, GLuint name)
{
   return gl.shared->textures.find(name) != nullptr;
}

void api::ActiveTexture(context &gl, GLenum unit)
{
   if (unit - GL_TEXTURE0 >= gl.texture_units.size())
      fail_enum("texture unit", unit);
   gl.active_texture = unit - GL_TEXTURE0;
}

void api::BindTexture(context &gl, GLenum target_name, GLuint name)
{
   const texture_target target = bindable_target(gl, target_name);
   const std::shared_ptr<texture> &bound =
      gl.shared->textures.realize(name, gl.is_core(), gl, target);
   check_operation(!bound || bound->target == target, "the texture has another target");
   gl.texture_units[gl.active_texture].textures[unsigned(target)] = bound;
   gl.invalidate(dirty_textures);
}

void api::BindTextureUnit(context &gl, GLuint unit, GLuint name)
{
   check_value(unit < gl.texture_units.size(), "there is no such texture unit");
   bind_texture_unit(gl, gl.texture_units[unit], name);
}

void api::BindTextures(context &gl, GLuint first, GLsizei count, const GLuint *names)
{
   bind_each(gl, first, count, gl.texture_units.size(), [&](unsigned index) {
      bind_texture_unit(gl, gl.texture_units[first + index], names ? names[index] : 0);
   });
}

} // namespace tepui::gl
