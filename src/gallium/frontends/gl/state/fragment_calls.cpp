// The calls that set what happens to fragments: samples, tests and blending.

#include "gallium/frontends/gl/context.h"

namespace tepui::gl {
namespace {

/// Without an index, all of them.
std::span<blend_settings> blend_range(context &gl, std::optional<GLuint> index)
{
   check_value(index.value_or(0) < limits::max_draw_buffers, "there is no such draw buffer");
   gl.invalidate(dirty_blend);
   return std::span(gl.color.buffers)
      .subspan(index.value_or(0), index ? 1 : limits::max_draw_buffers);
}

void set_equations(context &gl, std::optional<GLuint> index, GLenum color, GLenum alpha,
                   bool takes_advanced)
{
   const std::span<blend_settings> range = blend_range(gl, index);
   for (const GLenum equation : {color, alpha}) {
      if (!is_any_of(equation, GL_FUNC_ADD, GL_FUNC_SUBTRACT, GL_FUNC_REVERSE_SUBTRACT, GL_MIN,
                     GL_MAX) &&
          !(takes_advanced && is_advanced_equation(gl.known(equation))))
         fail_enum("blend equation", equation);
   }
   for (blend_settings &blend : range) {
      blend.color_equation = color;
      blend.alpha_equation = alpha;
   }
}

void set_factors(context &gl, std::optional<GLuint> index, const std::array<GLenum, 4> &factors)
{
   const std::span<blend_settings> range = blend_range(gl, index);
   for (const GLenum factor : factors) {
      if (!device_blend_factor(gl.known(factor)))
         fail_enum("blend factor", factor);
   }
   for (blend_settings &blend : range) {
      blend.source_color = factors[0];
      blend.destination_color = factors[1];
      blend.source_alpha = factors[2];
      blend.destination_alpha = factors[3];
   }
}

void set_color_mask(context &gl, std::optional<GLuint> index, bool red, bool green, bool blue,
                    bool alpha)
{
   for (blend_settings &blend : blend_range(gl, index))
      blend.write_mask = uint8_t(red | green << 1 | blue << 2 | alpha << 3);
}

} // namespace

void api::SampleCoverage(context &gl, GLfloat coverage, GLboolean inverts)
{
   gl.multisample.coverage = std::clamp(coverage, 0.0F, 1.0F);
   gl.multisample.inverts_coverage = inverts;
   gl.invalidate(dirty_multisample);
}

void api::SampleMaski(context &gl, GLuint word, GLbitfield mask)
{
   check_value(word == 0, "the mask has one word");
   gl.multisample.mask = mask;
   gl.invalidate(dirty_multisample);
}

void api::MinSampleShading(context &gl, GLfloat fraction)
{
   gl.multisample.min_shading = std::clamp(fraction, 0.0F, 1.0F);
   gl.invalidate(dirty_multisample);
}

void api::DepthFunc(context &gl, GLenum comparison)
{
   gl.depth_stencil.depth_comparison = check_comparison(comparison);
   gl.invalidate(dirty_depth_stencil);
}

void api::DepthMask(context &gl, GLboolean writes)
{
   gl.depth_stencil.writes_depth = writes;
   gl.invalidate(dirty_depth_stencil);
}

void api::StencilFuncSeparate(context &gl, GLenum face, GLenum comparison, GLint reference,
                              GLuint mask)
{
   for (stencil_settings &stencil : faces_of(gl.depth_stencil.faces, face)) {
      stencil.comparison = check_comparison(comparison);
      stencil.reference = reference;
      stencil.value_mask = mask;
   }
   gl.invalidate(dirty_depth_stencil);
}

void api::StencilFunc(context &gl, GLenum comparison, GLint reference, GLuint mask)
{
   StencilFuncSeparate(gl, GL_FRONT_AND_BACK, comparison, reference, mask);
}

void api::StencilOpSeparate(context &gl, GLenum face, GLenum on_fail, GLenum on_depth_fail,
                            GLenum on_pass)
{
   for (const GLenum operation : {on_fail, on_depth_fail, on_pass}) {
      if (!is_any_of(operation, GL_KEEP, GL_ZERO, GL_REPLACE, GL_INCR, GL_DECR, GL_INVERT,
                     GL_INCR_WRAP, GL_DECR_WRAP))
         fail_enum("stencil operation", operation);
   }
   for (stencil_settings &stencil : faces_of(gl.depth_stencil.faces, face)) {
      stencil.on_fail = on_fail;
      stencil.on_depth_fail = on_depth_fail;
      stencil.on_pass = on_pass;
   }
   gl.invalidate(dirty_depth_stencil);
}

void api::StencilOp(context &gl, GLenum on_fail, GLenum on_depth_fail, GLenum on_pass)
{
   StencilOpSeparate(gl, GL_FRONT_AND_BACK, on_fail, on_depth_fail, on_pass);
}

void api::StencilMaskSeparate(context &gl, GLenum face, GLuint mask)
{
   for (stencil_settings &stencil : faces_of(gl.depth_stencil.faces, face))
      stencil.write_mask = mask;
   gl.invalidate(dirty_depth_stencil);
}

void api::StencilMask(context &gl, GLuint mask)
{
   StencilMaskSeparate(gl, GL_FRONT_AND_BACK, mask);
}

void api::BlendColor(context &gl, GLfloat red, GLfloat green, GLfloat blue, GLfloat alpha)
{
   gl.color.constant = {red, green, blue, alpha};
   for (float &value : gl.color.constant)
      value = gl.is_es() ? std::clamp(value, 0.0F, 1.0F) : value;
   gl.invalidate(dirty_blend);
}

void api::LogicOp(context &gl, GLenum operation)
{
   if (operation < GL_CLEAR || operation > GL_SET)
      fail_enum("logic operation", operation);
   gl.color.logic_operation = operation;
   gl.invalidate(dirty_blend);
}

void api::ClampColor(context &gl, GLenum target, GLenum mode)
{
   if (!is_any_of(mode, GL_TRUE, GL_FALSE, GL_FIXED_ONLY))
      fail_enum("mode", mode);
   switch (gl.known(target)) {
   case GL_CLAMP_READ_COLOR: gl.color.clamps_reads = mode; break;
   case GL_CLAMP_VERTEX_COLOR: gl.color.clamps_vertices = mode; break;
   case GL_CLAMP_FRAGMENT_COLOR: gl.color.clamps_fragments = mode; break;
   default: fail_enum("target", target);
   }
   gl.invalidate(dirty_fixed_function);
}

void api::BlendEquation(context &gl, GLenum equation)
{
   set_equations(gl, {}, equation, equation, true);
}

void api::BlendEquationSeparate(context &gl, GLenum color, GLenum alpha)
{
   set_equations(gl, {}, color, alpha, false);
}

void api::BlendFunc(context &gl, GLenum source, GLenum destination)
{
   set_factors(gl, {}, {source, destination, source, destination});
}

void api::BlendFuncSeparate(context &gl, GLenum source, GLenum destination, GLenum source_alpha,
                            GLenum destination_alpha)
{
   set_factors(gl, {}, {source, destination, source_alpha, destination_alpha});
}

void api::ColorMask(context &gl, GLboolean red, GLboolean green, GLboolean blue, GLboolean alpha)
{
   set_color_mask(gl, {}, red, green, blue, alpha);
}

void api::BlendEquationi(context &gl, GLuint index, GLenum equation)
{
   set_equations(gl, index, equation, equation, true);
}

void api::BlendEquationSeparatei(context &gl, GLuint index, GLenum color, GLenum alpha)
{
   set_equations(gl, index, color, alpha, false);
}

void api::BlendFunci(context &gl, GLuint index, GLenum source, GLenum destination)
{
   set_factors(gl, index, {source, destination, source, destination});
}

void api::BlendFuncSeparatei(context &gl, GLuint index, GLenum source, GLenum destination,
                             GLenum source_alpha, GLenum destination_alpha)
{
   set_factors(gl, index, {source, destination, source_alpha, destination_alpha});
}

void api::ColorMaski(context &gl, GLuint index, GLboolean red, GLboolean green, GLboolean blue,
                     GLboolean alpha)
{
   set_color_mask(gl, index, red, green, blue, alpha);
}

} // namespace tepui::gl
