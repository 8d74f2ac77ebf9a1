// Renderbuffers, and the calls that attach them and textures.

#include "gallium/frontends/gl/framebuffers/framebuffer.h"
#include "gallium/frontends/gl/textures/regions.h"

namespace tepui::gl {
namespace {

/// GL_DEPTH_STENCIL_ATTACHMENT is two.
std::span<attachment> attachment_point(const context &gl, framebuffer &target, GLenum name)
{
   const std::span<attachment> all = target.attachments;
   if (name >= GL_COLOR_ATTACHMENT0 && name <= GL_COLOR_ATTACHMENT31) {
      check_operation(name - GL_COLOR_ATTACHMENT0 < limits::max_draw_buffers,
                      "there is no such colour attachment");
      return all.subspan(name - GL_COLOR_ATTACHMENT0, 1);
   }
   switch (gl.known(name)) {
   case GL_DEPTH_ATTACHMENT: return all.subspan(depth_attachment, 1);
   case GL_STENCIL_ATTACHMENT: return all.subspan(stencil_attachment, 1);
   case GL_DEPTH_STENCIL_ATTACHMENT: return all.subspan(depth_attachment, 2);
   default: fail_enum("attachment", name);
   }
}

void attach(context &gl, framebuffer &target, GLenum point, const attachment &attached)
{
   check_operation(!target.is_window(), "a window's attachments cannot be changed");
   std::ranges::fill(attachment_point(gl, target, point), attached);
   if (&target == gl.draw_framebuffer.get())
      framebuffer_changed(gl);
}

attachment renderbuffer_attachment(context &gl, GLenum target, GLuint name)
{
   if (target != GL_RENDERBUFFER)
      fail_enum("renderbuffer target", target);
   return {.renderbuffer_source = name ? gl.shared->renderbuffers.at(name) : nullptr};
}

attachment level_attachment(context &gl, GLuint name, GLint level, GLenum error_if_missing)
{
   const std::shared_ptr<texture> &source = gl.shared->textures.at(name, error_if_missing);
   check_operation(source->target != texture_target::buffer, "a buffer texture cannot be attached");
   check_level(source->target, level);
   check_value(gl.is_es() || !source->immutable_levels || level < source->view_levels,
               "the texture has no such level");
   return {.texture_source = source, .level = level};
}

attachment whole_attachment(context &gl, GLuint name, GLint level)
{
   if (name == 0)
      return {};
   attachment attached = level_attachment(gl, name, level, GL_INVALID_VALUE);
   attached.is_layered = is_layered(attached.texture_source->target);
   return attached;
}

attachment layer_attachment(context &gl, GLuint name, GLint level, GLint layer)
{
   if (name == 0)
      return {};
   attachment attached = level_attachment(gl, name, level, GL_INVALID_OPERATION);
   const texture_target target = attached.texture_source->target;
   const bool is_cube = target == texture_target::cube;
   check_operation(is_layered(target) && !(is_cube && gl.is_es()), "the texture has no layers");
   const int32_t layers = is_cube                    ? 6
                          : info_of(target).is_array ? limits::max_array_layers
                                                     : limits::max_3d_texture_size;
   check_value(layer >= 0 && layer < layers, "there is no such layer");
   attached.layer = layer;
   return attached;
}

attachment image_attachment(context &gl, unsigned dimensions, GLenum target, GLuint name,
                            GLint level, GLint layer = 0)
{
   if (name == 0)
      return {};
   const std::optional<image_target> found = find_image_target(gl, target);
   if (!found || found->is_proxy)
      fail_enum("texture target", target);
   const target_info &info = info_of(found->target);
   if (info.dimensions != dimensions || info.is_array || target == GL_TEXTURE_CUBE_MAP)
      fail(gl.is_es() ? GL_INVALID_ENUM : GL_INVALID_OPERATION,
           "the target does not suit this call");
   check_operation(named_texture(gl, name).target == found->target,
                   "the texture has another target");
   if (dimensions == 3)
      return layer_attachment(gl, name, level, layer);
   attachment attached = level_attachment(gl, name, level, GL_INVALID_OPERATION);
   attached.layer = std::max(found->face, 0);
   return attached;
}

const attachment &window_attachment(const context &gl, const framebuffer &target, GLenum name)
{
   static const attachment missing;
   switch (gl.known(name)) {
   case GL_DEPTH: return target.attachments[depth_attachment];
   case GL_STENCIL: return target.attachments[stencil_attachment];
   case GL_BACK_LEFT: return target.attachments[back_attachment];
   case GL_FRONT_RIGHT:
   case GL_BACK_RIGHT: return missing;
   // The front buffer may not be allocated yet, but it is like the back one.
   case GL_FRONT_LEFT:
   case GL_BACK: return *target.color_attachment(GL_BACK);
   default: fail_enum("buffer of a window", name);
   }
}

state_value query_texture_attachment(const attachment &attached, GLenum name)
{
   const bool is_face =
      attached.texture_source->target == texture_target::cube && !attached.is_layered;
   switch (name) {
   case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LEVEL: return attached.level;
   case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_CUBE_MAP_FACE:
      return is_face ? GL_TEXTURE_CUBE_MAP_POSITIVE_X + attached.layer : 0;
   case GL_FRAMEBUFFER_ATTACHMENT_TEXTURE_LAYER: return is_face ? 0 : attached.layer;
   case GL_FRAMEBUFFER_ATTACHMENT_LAYERED: return attached.is_layered;
   default: return {};
   }
}

state_value query_attachment(const context &gl, framebuffer &target, GLenum point, GLenum name)
{
   const std::span<const attachment> found =
      target.is_window() ? std::span(&window_attachment(gl, target, point), 1)
                         : attachment_point(gl, target, point);
   const attachment &attached = found.front();
   const object *source = attached.source();
   check_operation(source == found.back().source(), "the depth and stencil attachments differ");
   if (name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE)
      return !source                   ? GL_NONE
             : target.is_window()      ? GL_FRAMEBUFFER_DEFAULT
             : attached.texture_source ? GL_TEXTURE
                                       : GL_RENDERBUFFER;
   if (name == GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME)
      return source && target.is_window() ? state_value() : state_value(source ? source->name : 0);
   if (!source)
      fail(gl.is_es() && gl.version < 30 ? GL_INVALID_ENUM : GL_INVALID_OPERATION,
           "nothing is attached");

   const internal_format *format = attached.first_slice()->format;
   if (gl.knows(name) && name >= GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE &&
       name <= GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE) {
      constexpr GLenum channels[] = {GL_RED, GL_GREEN, GL_BLUE, GL_ALPHA, GL_DEPTH, GL_STENCIL};
      return format ? format->bits(channels[name - GL_FRAMEBUFFER_ATTACHMENT_RED_SIZE]) : 0;
   }
   switch (gl.known(name)) {
   case GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING:
      return format && format->info().is_srgb() ? GL_SRGB : GL_LINEAR;
   case GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE:
      check_operation(found.size() == 1, "depth and stencil have different types");
      if (&attached == &target.attachments[stencil_attachment])
         return gl.is_compatibility() ? GL_INDEX : GL_UNSIGNED_INT;
      return format ? format->component_type() : GL_NONE;
   default:
      return attached.texture_source ? query_texture_attachment(attached, gl.known(name))
                                     : state_value();
   }
}

renderbuffer &renderbuffer_at_target(context &gl, GLenum target)
{
   if (target != GL_RENDERBUFFER)
      fail_enum("renderbuffer target", target);
   check_operation(gl.bound_renderbuffer != nullptr, "no renderbuffer is bound");
   return *gl.bound_renderbuffer;
}

void define_renderbuffer(context &gl, renderbuffer &target, GLsizei wanted, GLenum name,
                         GLsizei width, GLsizei height)
{
   const internal_format *format =
      gl.is_es() ? find_sized_format(gl, name) : choose_format(gl, name);
   if (!format || name <= 4 || is_generic_compressed(name) || !is_renderable(gl, *format))
      fail_enum("renderable format", name);
   check_value(std::min({wanted, width, height}) >= 0 &&
                  std::max(width, height) <= limits::max_texture_size,
               "a size is out of range");
   const uint32_t samples = wanted ? choose_samples(gl, *format, wanted) : 0;
   check_operation(samples || !wanted, "the format cannot have so many samples");

   picture contents{format, name, width, height, 1, samples};
   if (width > 0 && height > 0) {
      contents.storage =
         allocate_image(gl.device, {.format = format->storage,
                                    .extent = {uint32_t(width), uint32_t(height), 1},
                                    .samples = std::max(samples, 1U)});
      gl.commands.count_garbage(contents.storage->memory->size);
   }
   target.contents = contents;
   framebuffer_changed(gl);
}

state_value query_renderbuffer(const context &gl, const renderbuffer &source, GLenum name)
{
   const picture &contents = source.contents;
   const auto bits = [&](GLenum channel) {
      return contents.format ? contents.format->bits(channel) : 0;
   };
   switch (gl.known(name)) {
   case GL_RENDERBUFFER_WIDTH: return contents.width;
   case GL_RENDERBUFFER_HEIGHT: return contents.height;
   case GL_RENDERBUFFER_SAMPLES: return contents.samples;
   case GL_RENDERBUFFER_INTERNAL_FORMAT:
      return !contents.format && gl.is_es() ? GL_RGBA4 : contents.given_format;
   case GL_RENDERBUFFER_RED_SIZE: return bits(GL_RED);
   case GL_RENDERBUFFER_GREEN_SIZE: return bits(GL_GREEN);
   case GL_RENDERBUFFER_BLUE_SIZE: return bits(GL_BLUE);
   case GL_RENDERBUFFER_ALPHA_SIZE: return bits(GL_ALPHA);
   case GL_RENDERBUFFER_DEPTH_SIZE: return bits(GL_DEPTH);
   case GL_RENDERBUFFER_STENCIL_SIZE: return bits(GL_STENCIL);
   default: return {};
   }
}

} // namespace

void api::GenRenderbuffers(context &gl, GLsizei count, GLuint *names)
{
   gl.shared->renderbuffers.reserve(count, names);
}

void api::CreateRenderbuffers(context &gl, GLsizei count, GLuint *names)
{
   gl.shared->renderbuffers.create(count, names);
}

void api::DeleteRenderbuffers(context &gl, GLsizei count, const GLuint *names)
{
   for (const GLuint name : counted(count, names)) {
      const std::shared_ptr<renderbuffer> deleted = gl.shared->renderbuffers.remove(name);
      if (deleted == gl.bound_renderbuffer)
         gl.bound_renderbuffer = nullptr;
      if (deleted)
         detach_everywhere(gl, *deleted);
   }
}

GLboolean api::IsRenderbuffer(context &gl, GLuint name)
{
   return gl.shared->renderbuffers.find(name) != nullptr;
}

void api::BindRenderbuffer(context &gl, GLenum target, GLuint name)
{
   if (target != GL_RENDERBUFFER)
      fail_enum("renderbuffer target", target);
   gl.bound_renderbuffer = gl.shared->renderbuffers.realize(name, gl.is_core());
}

void api::RenderbufferStorage(context &gl, GLenum target, GLenum format, GLsizei width,
                              GLsizei height)
{
   define_renderbuffer(gl, renderbuffer_at_target(gl, target), 0, format, width, height);
}

void api::RenderbufferStorageMultisample(context &gl, GLenum target, GLsizei samples, GLenum format,
                                         GLsizei width, GLsizei height)
{
   define_renderbuffer(gl, renderbuffer_at_target(gl, target), samples, format, width, height);
}

void api::GetRenderbufferParameteriv(context &gl, GLenum target, GLenum parameter, GLint *value)
{
   query_renderbuffer(gl, renderbuffer_at_target(gl, target), parameter).store(parameter, value);
}

void api::NamedRenderbufferStorage(context &gl, GLuint name, GLenum format, GLsizei width,
                                   GLsizei height)
{
   define_renderbuffer(gl, *gl.shared->renderbuffers.at(name), 0, format, width, height);
}

void api::NamedRenderbufferStorageMultisample(context &gl, GLuint name, GLsizei samples,
                                              GLenum format, GLsizei width, GLsizei height)
{
   define_renderbuffer(gl, *gl.shared->renderbuffers.at(name), samples, format, width, height);
}

void api::GetNamedRenderbufferParameteriv(context &gl, GLuint name, GLenum parameter, GLint *value)
{
   query_renderbuffer(gl, *gl.shared->renderbuffers.at(name), parameter).store(parameter, value);
}

void api::FramebufferRenderbuffer(context &gl, GLenum target, GLenum point, GLenum kind,
                                  GLuint source)
{
   attach(gl, bound_framebuffer(gl, target), point, renderbuffer_attachment(gl, kind, source));
}

void api::FramebufferTexture(context &gl, GLenum target, GLenum point, GLuint source, GLint level)
{
   attach(gl, bound_framebuffer(gl, target), point, whole_attachment(gl, source, level));
}

void api::FramebufferTextureLayer(context &gl, GLenum target, GLenum point, GLuint source,
                                  GLint level, GLint layer)
{
   attach(gl, bound_framebuffer(gl, target), point, layer_attachment(gl, source, level, layer));
}

void api::GetFramebufferAttachmentParameteriv(context &gl, GLenum target, GLenum point,
                                              GLenum parameter, GLint *value)
{
   query_attachment(gl, bound_framebuffer(gl, target), point, parameter).store(parameter, value);
}

void api::NamedFramebufferRenderbuffer(context &gl, GLuint name, GLenum point, GLenum kind,
                                       GLuint source)
{
   attach(gl, named_framebuffer(gl, name), point, renderbuffer_attachment(gl, kind, source));
}

void api::NamedFramebufferTexture(context &gl, GLuint name, GLenum point, GLuint source,
                                  GLint level)
{
   attach(gl, named_framebuffer(gl, name), point, whole_attachment(gl, source, level));
}

void api::NamedFramebufferTextureLayer(context &gl, GLuint name, GLenum point, GLuint source,
                                       GLint level, GLint layer)
{
   attach(gl, named_framebuffer(gl, name), point, layer_attachment(gl, source, level, layer));
}

void api::GetNamedFramebufferAttachmentParameteriv(context &gl, GLuint name, GLenum point,
                                                   GLenum parameter, GLint *value)
{
   query_attachment(gl, named_framebuffer(gl, name), point, parameter).store(parameter, value);
}

void api::FramebufferTexture1D(context &gl, GLenum target, GLenum point, GLenum kind, GLuint source,
                               GLint level)
{
   attach(gl, bound_framebuffer(gl, target), point, image_attachment(gl, 1, kind, source, level));
}

void api::FramebufferTexture2D(context &gl, GLenum target, GLenum point, GLenum kind, GLuint source,
                               GLint level)
{
   attach(gl, bound_framebuffer(gl, target), point, image_attachment(gl, 2, kind, source, level));
}

void api::FramebufferTexture3D(context &gl, GLenum target, GLenum point, GLenum kind, GLuint source,
                               GLint level, GLint layer)
{
   attach(gl, bound_framebuffer(gl, target), point,
          image_attachment(gl, 3, kind, source, level, layer));
}

} // namespace tepui::gl
