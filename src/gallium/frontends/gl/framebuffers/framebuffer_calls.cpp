// Framebuffer objects: their names, parameters, and draw and read buffers.

#include "gallium/frontends/gl/framebuffers/framebuffer.h"

namespace tepui::gl {
namespace {

bool is_color_attachment(GLenum name)
{
   return name >= GL_COLOR_ATTACHMENT0 && name <= GL_COLOR_ATTACHMENT31;
}

void check_color_buffer(const context &gl, const framebuffer &target, GLenum name)
{
   if (name == GL_NONE)
      return;
   const bool is_of_window =
      gl.is_es() ? name == GL_BACK : gl.knows(name) && name >= GL_FRONT_LEFT && name <= GL_AUX3;
   if (!is_of_window && !is_color_attachment(name))
      fail_enum("colour buffer", name);

   bool exists = name - GL_COLOR_ATTACHMENT0 < limits::max_draw_buffers;
   if (target.is_window()) {
      const bool has_back =
         gl.is_es() || !target.window || target.window->config.is_double_buffered;
      exists = is_any_of(name, GL_FRONT, GL_FRONT_LEFT, GL_LEFT, GL_FRONT_AND_BACK) ||
               (has_back && is_any_of(name, GL_BACK, GL_BACK_LEFT));
   }
   check_operation(exists, "the framebuffer has no such buffer");
}

void select_draw_buffers(context &gl, framebuffer &target, std::span<const GLenum> names)
{
   decltype(target.draw_buffers) selected{};
   std::ranges::copy(names, selected.begin());
   if (selected == target.draw_buffers)
      return;
   target.draw_buffers = selected;
   attach_window_buffers(gl, target);
   framebuffer_changed(gl);
}

void set_draw_buffer(context &gl, framebuffer &target, GLenum name)
{
   check_color_buffer(gl, target, name);
   select_draw_buffers(gl, target, {&name, 1});
}

void set_draw_buffers(context &gl, framebuffer &target, std::span<const GLenum> names)
{
   check_value(names.size() <= limits::max_draw_buffers, "there are too many draw buffers");
   for (unsigned index = 0; index < names.size(); index++) {
      const GLenum name = names[index];
      if (is_any_of(name, GL_FRONT, GL_LEFT, GL_RIGHT, GL_FRONT_AND_BACK))
         fail_enum("single buffer", name);
      check_operation(name != GL_BACK || names.size() == 1, "GL_BACK must stand alone");
      if (name != GL_BACK || !target.is_window())
         check_color_buffer(gl, target, name);
      check_operation(name == GL_NONE || std::ranges::count(names, name) == 1,
                      "a buffer is named twice");
      check_operation(!gl.is_es() ||
                         is_any_of(name, GL_NONE, GL_BACK, GL_COLOR_ATTACHMENT0 + index),
                      "the attachments are out of order");
   }
   check_operation(!gl.is_es() || !target.is_window() || names.size() == 1,
                   "a window has one draw buffer");
   select_draw_buffers(gl, target, names);
}

void set_read_buffer(context &gl, framebuffer &source, GLenum name)
{
   check_color_buffer(gl, source, name);
   source.read_buffer = name;
   attach_window_buffers(gl, source);
}

struct default_parameter {
   GLenum name;
   GLint framebuffer_defaults::*member;
   GLint highest;
};

const default_parameter *find_default_parameter(GLenum name)
{
   static constexpr default_parameter table[] = {
      {GL_FRAMEBUFFER_DEFAULT_WIDTH, &framebuffer_defaults::width, limits::max_texture_size},
      {GL_FRAMEBUFFER_DEFAULT_HEIGHT, &framebuffer_defaults::height, limits::max_texture_size},
      {GL_FRAMEBUFFER_DEFAULT_LAYERS, &framebuffer_defaults::layers, limits::max_array_layers},
      {GL_FRAMEBUFFER_DEFAULT_SAMPLES, &framebuffer_defaults::samples, limits::max_samples},
      {GL_FRAMEBUFFER_DEFAULT_FIXED_SAMPLE_LOCATIONS, &framebuffer_defaults::has_fixed_samples, 1},
   };
   const auto found = std::ranges::find(table, name, &default_parameter::name);
   return found == std::end(table) ? nullptr : found;
}

void set_default(context &gl, framebuffer &target, GLenum name, GLint value)
{
   const default_parameter *row = find_default_parameter(gl.known(name));
   if (!row)
      fail_enum("parameter name", name);
   check_operation(!target.is_window(), "a window has no such parameter");
   value = row->highest == 1 ? value != 0 : value;
   check_value(value >= 0 && value <= row->highest, "the value is out of range");
   target.defaults.*row->member = value;
   framebuffer_changed(gl);
}

state_value query_framebuffer(context &gl, const framebuffer &target, GLenum name)
{
   if (const default_parameter *row = find_default_parameter(gl.known(name))) {
      check_operation(!target.is_window(), "a window has no such parameter");
      return target.defaults.*row->member;
   }
   if (gl.is_es() ||
       !is_any_of(name, GL_DOUBLEBUFFER, GL_STEREO, GL_SAMPLES, GL_SAMPLE_BUFFERS,
                  GL_IMPLEMENTATION_COLOR_READ_FORMAT, GL_IMPLEMENTATION_COLOR_READ_TYPE))
      return {};
   return query_framebuffer_state(gl, target, target, name);
}

/// The contents are simply kept.
void check_invalidated(const context &gl, const framebuffer &target, std::span<const GLenum> names,
                       GLsizei width = 0, GLsizei height = 0)
{
   check_value(width >= 0 && height >= 0, "a size is negative");
   for (const GLenum name : names) {
      const bool is_valid =
         target.is_window() ? is_any_of(name, GL_COLOR, GL_DEPTH, GL_STENCIL) ||
                                 (gl.knows(name) && name >= GL_FRONT_LEFT && name <= GL_BACK_RIGHT)
                            : is_color_attachment(name) ||
                                 is_any_of(name, GL_DEPTH_ATTACHMENT, GL_STENCIL_ATTACHMENT,
                                           GL_DEPTH_STENCIL_ATTACHMENT);
      if (!is_valid)
         fail_enum("attachment", name);
      check_operation(!is_color_attachment(name) ||
                         name - GL_COLOR_ATTACHMENT0 < limits::max_draw_buffers,
                      "there is no such colour attachment");
   }
}

} // namespace

framebuffer &bound_framebuffer(context &gl, GLenum target)
{
   if (!is_any_of(gl.known(target), GL_FRAMEBUFFER, GL_DRAW_FRAMEBUFFER, GL_READ_FRAMEBUFFER))
      fail_enum("framebuffer target", target);
   return target == GL_READ_FRAMEBUFFER ? *gl.read_framebuffer : *gl.draw_framebuffer;
}

framebuffer &named_framebuffer(context &gl, GLuint name, GLenum target)
{
   if (name != 0)
      return *gl.framebuffers.at(name);
   return target == GL_READ_FRAMEBUFFER ? *gl.window_read : *gl.window_draw;
}

void api::GenFramebuffers(context &gl, GLsizei count, GLuint *names)
{
   gl.framebuffers.reserve(count, names);
}

void api::CreateFramebuffers(context &gl, GLsizei count, GLuint *names)
{
   gl.framebuffers.create(count, names);
}

void api::DeleteFramebuffers(context &gl, GLsizei count, const GLuint *names)
{
   for (const GLuint name : counted(count, names)) {
      const std::shared_ptr<framebuffer> deleted = gl.framebuffers.remove(name);
      if (deleted == gl.draw_framebuffer) {
         gl.draw_framebuffer = gl.window_draw;
         framebuffer_changed(gl);
      }
      if (deleted == gl.read_framebuffer)
         gl.read_framebuffer = gl.window_read;
   }
}

GLboolean api::IsFramebuffer(context &gl, GLuint name)
{
   return gl.framebuffers.find(name) != nullptr;
}

void api::BindFramebuffer(context &gl, GLenum target, GLuint name)
{
   bound_framebuffer(gl, target);
   const std::shared_ptr<framebuffer> &bound = gl.framebuffers.realize(name, gl.is_core());
   if (target != GL_DRAW_FRAMEBUFFER)
      gl.read_framebuffer = bound ? bound : gl.window_read;
   const std::shared_ptr<framebuffer> &drawn = bound ? bound : gl.window_draw;
   if (target != GL_READ_FRAMEBUFFER && drawn != gl.draw_framebuffer) {
      gl.draw_framebuffer = drawn;
      framebuffer_changed(gl);
   }
}

GLenum api::CheckFramebufferStatus(context &gl, GLenum target)
{
   return examine(gl, bound_framebuffer(gl, target)).status;
}

GLenum api::CheckNamedFramebufferStatus(context &gl, GLuint name, GLenum target)
{
   bound_framebuffer(gl, target);
   return examine(gl, named_framebuffer(gl, name, target)).status;
}

void api::DrawBuffer(context &gl, GLenum selected)
{
   set_draw_buffer(gl, *gl.draw_framebuffer, selected);
}

void api::NamedFramebufferDrawBuffer(context &gl, GLuint name, GLenum selected)
{
   set_draw_buffer(gl, named_framebuffer(gl, name), selected);
}

void api::DrawBuffers(context &gl, GLsizei count, const GLenum *selected)
{
   set_draw_buffers(gl, *gl.draw_framebuffer, counted(count, selected));
}

void api::NamedFramebufferDrawBuffers(context &gl, GLuint name, GLsizei count,
                                      const GLenum *selected)
{
   set_draw_buffers(gl, named_framebuffer(gl, name), counted(count, selected));
}

void api::ReadBuffer(context &gl, GLenum selected)
{
   set_read_buffer(gl, *gl.read_framebuffer, selected);
}

void api::NamedFramebufferReadBuffer(context &gl, GLuint name, GLenum selected)
{
   set_read_buffer(gl, named_framebuffer(gl, name, GL_READ_FRAMEBUFFER), selected);
}

void api::FramebufferParameteri(context &gl, GLenum target, GLenum parameter, GLint value)
{
   set_default(gl, bound_framebuffer(gl, target), parameter, value);
}

void api::NamedFramebufferParameteri(context &gl, GLuint name, GLenum parameter, GLint value)
{
   set_default(gl, named_framebuffer(gl, name), parameter, value);
}

void api::GetFramebufferParameteriv(context &gl, GLenum target, GLenum parameter, GLint *value)
{
   query_framebuffer(gl, bound_framebuffer(gl, target), parameter).store(parameter, value);
}

void api::GetNamedFramebufferParameteriv(context &gl, GLuint name, GLenum parameter, GLint *value)
{
   query_framebuffer(gl, named_framebuffer(gl, name), parameter).store(parameter, value);
}

void api::InvalidateFramebuffer(context &gl, GLenum target, GLsizei count, const GLenum *names)
{
   check_invalidated(gl, bound_framebuffer(gl, target), counted(count, names));
}

void api::DiscardFramebufferEXT(context &gl, GLenum target, GLsizei count, const GLenum *names)
{
   InvalidateFramebuffer(gl, target, count, names);
}

void api::InvalidateSubFramebuffer(context &gl, GLenum target, GLsizei count, const GLenum *names,
                                   GLint, GLint, GLsizei width, GLsizei height)
{
   check_invalidated(gl, bound_framebuffer(gl, target), counted(count, names), width, height);
}

void api::InvalidateNamedFramebufferData(context &gl, GLuint name, GLsizei count,
                                         const GLenum *names)
{
   check_invalidated(gl, named_framebuffer(gl, name), counted(count, names));
}

void api::InvalidateNamedFramebufferSubData(context &gl, GLuint name, GLsizei count,
                                            const GLenum *names, GLint, GLint, GLsizei width,
                                            GLsizei height)
{
   check_invalidated(gl, named_framebuffer(gl, name), counted(count, names), width, height);
}

} // namespace tepui::gl
