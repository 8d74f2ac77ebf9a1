#include "gallium/frontends/gl/draw/draw.h"
#include "gallium/frontends/gl/textures/conversion.h"

namespace tepui::gl {
namespace {

/// The bits of a texel that a clear writes, or nothing if they are all that matter.
std::optional<packed_texel> written_bits(const context &gl, const internal_format &format,
                                         VkImageAspectFlags aspect, unsigned draw_buffer)
{
   packed_texel bits{};
   if (aspect == VK_IMAGE_ASPECT_DEPTH_BIT)
      return gl.depth_stencil.writes_depth ? std::nullopt : std::optional(bits);
   if (aspect == VK_IMAGE_ASPECT_STENCIL_BIT) {
      bits[0] = std::byte(gl.depth_stencil.faces[0].write_mask);
      return bits[0] == std::byte(0xff) ? std::nullopt : std::optional(bits);
   }

   const unsigned mask = gl.color.buffers[draw_buffer].write_mask;
   bool is_masked = false;
   for (unsigned channel = 0; channel < 4; channel++) {
      const format_channel place = format.info().rgba[channel];
      if (!(mask >> channel & 1)) {
         is_masked |= reading_swizzle(format.base)[channel] > GL_ONE;
         continue;
      }
      for (unsigned bit = place.shift; bit < place.shift + place.bits; bit++)
         bits[bit / 8] |= std::byte(1 << bit % 8);
   }
   return is_masked ? std::optional(bits) : std::nullopt;
}

void merge_rows(const texel_rows &rows, const rectangle &area, const packed_texel &value,
                const packed_texel &bits)
{
   const unsigned bytes = rows.format->bytes;
   for (int32_t y = area.y; y < area.y + area.height; y++) {
      std::byte *texel = rows.at(area.x, y);
      for (int32_t x = 0; x < area.width; x++, texel += bytes) {
         for (unsigned index = 0; index < bytes; index++)
            texel[index] = (texel[index] & ~bits[index]) | (value[index] & bits[index]);
      }
   }
}

/// One call's clears of a framebuffer, which is bound for drawing meanwhile.
class framebuffer_clear {
public:
   explicit framebuffer_clear(context &gl)
      : gl(gl), target(*gl.draw_framebuffer), layout(draw_layout(gl)),
        area(apply_scissor(gl, {0, 0, layout.width, layout.height}))
   {
   }

   void color(unsigned draw_buffer, const VkClearColorValue &value)
   {
      const attachment *attached = target.color_attachment(target.draw_buffers[draw_buffer]);
      if (attached && attached->source()) {
         const internal_format &format = *attached->first_slice()->format;
         const VkClearValue stored{
            apply_swizzle(reading_swizzle(format.base), value, format.is_integer())};
         clear(*attached, {VK_IMAGE_ASPECT_COLOR_BIT, draw_buffer, stored});
      }
   }

   void depth(double value)
   {
      const VkClearValue stored{.depthStencil = {float(std::clamp(value, 0.0, 1.0))}};
      clear(target.attachments[depth_attachment], {VK_IMAGE_ASPECT_DEPTH_BIT, 0, stored});
   }

   void stencil(GLint value)
   {
      const VkClearValue stored{.depthStencil = {0, uint32_t(value & 0xff)}};
      clear(target.attachments[stencil_attachment], {VK_IMAGE_ASPECT_STENCIL_BIT, 0, stored});
   }

private:
   void clear(const attachment &attached, const VkClearAttachment &value)
   {
      if (!attached.source() || area.is_empty() || gl.raster.discards || !gl.condition_passed)
         return;
      const std::optional<packed_texel> bits =
         written_bits(gl, *attached.first_slice()->format, value.aspectMask, value.colorAttachment);
      if (!bits && attached.layers() > layout.layers) {
         clear_on_host(attached, value, filled_array<max_texel_bytes>(~std::byte()));
      } else if (!bits) {
         begin_rendering(gl, layout);
         const VkRect2D pixels{{area.x, area.y}, {uint32_t(area.width), uint32_t(area.height)}};
         gl.commands.encoder().clear_attachment(value, {pixels, 0, uint32_t(layout.layers)});
      } else if (*bits != packed_texel()) {
         clear_on_host(attached, value, *bits);
      }
   }

   /// The device's clears have no masks, and reach only the layers that all attachments have.
   void clear_on_host(const attachment &attached, const VkClearAttachment &value,
                      const packed_texel &bits)
   {
      const slice first = attached.first_slice();
      const packed_texel texel =
         pack_clear_value(rendered_format(gl, *first.source), value.aspectMask, value.clearValue);
      for (int32_t layer = 0; layer < attached.layers(); layer++) {
         for (uint32_t sample = 0; sample < std::max(layout.samples, 1U); sample++)
            merge_rows(host_rows(gl, {first.source, first.z + layer}, value.aspectMask,
                                 access::write, sample),
                       area, texel, bits);
      }
   }

   context &gl;
   const framebuffer &target;
   const framebuffer_layout layout;
   const rectangle area;
};

/// Binds a framebuffer for drawing, for as long as it lives.
class borrowed_binding {
public:
   borrowed_binding(context &gl, GLuint name) : gl(gl), before(gl.draw_framebuffer)
   {
      bind(name ? gl.framebuffers.at(name) : gl.window_draw);
   }
   borrowed_binding(const borrowed_binding &) = delete;
   ~borrowed_binding() { bind(before); }

private:
   void bind(const std::shared_ptr<framebuffer> &target)
   {
      if (std::exchange(gl.draw_framebuffer, target) != target)
         framebuffer_changed(gl);
   }

   context &gl;
   std::shared_ptr<framebuffer> before;
};

/// Returns whether it is a colour buffer, and not the one other kind that the call takes.
bool check_cleared_buffer(GLenum kind, GLint index, GLenum other_kind)
{
   if (kind != GL_COLOR && kind != other_kind)
      fail_enum("buffer for this call", kind);
   check_value(index >= 0 && index < (kind == GL_COLOR ? limits::max_draw_buffers : 1),
               "there is no such draw buffer");
   return kind == GL_COLOR;
}

} // namespace

rectangle apply_scissor(const context &gl, const rectangle &area)
{
   const auto [x, y, width, height] = gl.viewports[0].scissor;
   return gl.scissored & 1 ? intersect(area, {x, y, width, height}) : area;
}

void api::Clear(context &gl, GLbitfield mask)
{
   const GLbitfield accumulation = gl.is_compatibility() ? GL_ACCUM_BUFFER_BIT : 0;
   check_value(
      !(mask & ~(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT | GL_STENCIL_BUFFER_BIT | accumulation)),
      "the mask has unknown bits");
   framebuffer_clear clear(gl);
   for (unsigned index = 0; (mask & GL_COLOR_BUFFER_BIT) && index < limits::max_draw_buffers;
        index++)
      clear.color(index, gl.clear.color);
   if (mask & GL_DEPTH_BUFFER_BIT)
      clear.depth(gl.clear.depth);
   if (mask & GL_STENCIL_BUFFER_BIT)
      clear.stencil(gl.clear.stencil);
}

void api::ClearBufferfv(context &gl, GLenum kind, GLint index, const GLfloat *value)
{
   if (check_cleared_buffer(kind, index, GL_DEPTH))
      framebuffer_clear(gl).color(index, {.float32 = {value[0], value[1], value[2], value[3]}});
   else
      framebuffer_clear(gl).depth(*value);
}

void api::ClearBufferiv(context &gl, GLenum kind, GLint index, const GLint *value)
{
   if (check_cleared_buffer(kind, index, GL_STENCIL))
      framebuffer_clear(gl).color(index, {.int32 = {value[0], value[1], value[2], value[3]}});
   else
      framebuffer_clear(gl).stencil(*value);
}

void api::ClearBufferuiv(context &gl, GLenum kind, GLint index, const GLuint *value)
{
   check_cleared_buffer(kind, index, GL_COLOR);
   framebuffer_clear(gl).color(index, {.uint32 = {value[0], value[1], value[2], value[3]}});
}

void api::ClearBufferfi(context &gl, GLenum kind, GLint index, GLfloat depth, GLint stencil)
{
   if (check_cleared_buffer(kind, index, GL_DEPTH_STENCIL))
      fail_enum("buffer for this call", kind);
   framebuffer_clear clear(gl);
   clear.depth(depth);
   clear.stencil(stencil);
}

void api::ClearNamedFramebufferfv(context &gl, GLuint name, GLenum kind, GLint index,
                                  const GLfloat *value)
{
   const borrowed_binding binding(gl, name);
   ClearBufferfv(gl, kind, index, value);
}

void api::ClearNamedFramebufferiv(context &gl, GLuint name, GLenum kind, GLint index,
                                  const GLint *value)
{
   const borrowed_binding binding(gl, name);
   ClearBufferiv(gl, kind, index, value);
}

void api::ClearNamedFramebufferuiv(context &gl, GLuint name, GLenum kind, GLint index,
                                   const GLuint *value)
{
   const borrowed_binding binding(gl, name);
   ClearBufferuiv(gl, kind, index, value);
}

void api::ClearNamedFramebufferfi(context &gl, GLuint name, GLenum kind, GLint index, GLfloat depth,
                                  GLint stencil)
{
   const borrowed_binding binding(gl, name);
   ClearBufferfi(gl, kind, index, depth, stencil);
}

void api::ClearColor(context &gl, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha)
{
   gl.clear.color = {.float32 = {red, green, blue, alpha}};
}

void api::ClearColorIiEXT(context &gl, GLint red, GLint green, GLint blue, GLint alpha)
{
   gl.clear.color = {.int32 = {red, green, blue, alpha}};
}

void api::ClearColorIuiEXT(context &gl, GLuint red, GLuint green, GLuint blue, GLuint alpha)
{
   gl.clear.color = {.uint32 = {red, green, blue, alpha}};
}

void api::ClearDepth(context &gl, GLdouble depth)
{
   gl.clear.depth = std::clamp(depth, 0.0, 1.0);
}

void api::ClearDepthf(context &gl, GLfloat depth)
{
   ClearDepth(gl, depth);
}

void api::ClearStencil(context &gl, GLint stencil)
{
   gl.clear.stencil = stencil;
}

} // namespace tepui::gl
