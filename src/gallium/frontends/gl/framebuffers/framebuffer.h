#pragma once

#include "gallium/frontends/gl/textures/texture.h"

namespace tepui::gl {

struct renderbuffer : object {
   picture contents;
};

struct attachment {
   std::shared_ptr<texture> texture_source;
   std::shared_ptr<renderbuffer> renderbuffer_source;
   GLint level = 0;
   /// Or a cube's face.
   GLint layer = 0;
   bool is_layered = false;

   const object *source() const;
   /// Its first layer, which may not exist. It is null if nothing is attached.
   slice first_slice() const;
   int32_t layers() const { return is_layered ? texture_source->slices(level) : 1; }
};

/// The colour attachments come first. Those of a window are its front and back buffers.
enum attachment_index : unsigned {
   front_attachment = 0,
   back_attachment = 1,
   depth_attachment = limits::max_draw_buffers,
   stencil_attachment,
   attachment_count,
};

/// For a framebuffer without attachments.
struct framebuffer_defaults {
   GLint width = 0;
   GLint height = 0;
   GLint layers = 0;
   GLint samples = 0;
   GLint has_fixed_samples = 0;
};

struct framebuffer : object {
   bool is_window() const { return name == 0; }
   /// What a draw or read buffer stands for; null for GL_NONE.
   const attachment *color_attachment(GLenum selected) const;

   std::array<attachment, attachment_count> attachments;
   std::array<GLenum, limits::max_draw_buffers> draw_buffers{GL_COLOR_ATTACHMENT0};
   GLenum read_buffer = GL_COLOR_ATTACHMENT0;
   framebuffer_defaults defaults;
   /// Null also while the context has no surface.
   std::shared_ptr<drawable> window;
};

struct framebuffer_layout {
   GLenum status = GL_FRAMEBUFFER_COMPLETE;
   int32_t width = 0;
   int32_t height = 0;
   int32_t layers = 1;
   /// 0 unless it is multisample.
   uint32_t samples = 0;
};

framebuffer_layout examine(const context &gl, const framebuffer &target);
/// Fails unless it is complete.
framebuffer_layout check_complete(const context &gl, const framebuffer &target);
/// For glReadPixels and glCopyTex*, which take multisample buffers only from a window.
framebuffer_layout check_readable(const context &gl, const framebuffer &source);

/// Each is null if there is none.
slice draw_slice(const framebuffer &target, unsigned draw_buffer);
slice read_slice(const framebuffer &source, VkImageAspectFlags aspect);

/// The format in which a picture is rendered and blitted, by GL_FRAMEBUFFER_SRGB.
const format_info &rendered_format(const context &gl, const picture &target);

/// By the first viewport's scissor test.
rectangle apply_scissor(const context &gl, const rectangle &area);

/// Ends the render scope, so that the next draw or clear looks at the draw framebuffer again.
void framebuffer_changed(context &gl);
/// From the bound framebuffers.
void detach_everywhere(context &gl, const object &deleted);

framebuffer &bound_framebuffer(context &gl, GLenum target);
/// The name 0 is the window's, for drawing or for reading.
framebuffer &named_framebuffer(context &gl, GLuint name, GLenum target = GL_DRAW_FRAMEBUFFER);

/// Those of glGet* that depend on a framebuffer.
state_value query_framebuffer_state(context &gl, const framebuffer &drawn, const framebuffer &read,
                                    GLenum name);

/// A colour of the state, which is clamped if those of fragments are.
state_value query_color(const context &gl, std::array<float, 4> color);

/// Opens a render scope on the draw framebuffer, which must be complete, unless one is open.
void begin_rendering(context &gl, const framebuffer_layout &layout);

/// Allocates the buffers of the context's window that its draw and read buffers now need, and
/// attaches them.
void attach_window_buffers(context &gl, framebuffer &target);
/// Follows the window's size.
void resize_window(context &gl, framebuffer &target);
/// Shows the front buffer, if it may have been drawn to.
void show_front_buffer(context &gl);

} // namespace tepui::gl
