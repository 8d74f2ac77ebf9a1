// The calls that set the state of assembly, viewports and rasterization.

#include "gallium/frontends/gl/compat/compatibility.h"
#include "gallium/frontends/gl/framebuffers/framebuffer.h"

namespace tepui::gl {
namespace {

std::span<viewport_settings> viewport_range(context &gl, GLuint first, GLsizei count)
{
   check_value(count >= 0 && uint64_t(first) + count <= gl.viewports.size(),
               "there are not so many viewports");
   gl.invalidate(dirty_viewport);
   return std::span(gl.viewports).subspan(first, count);
}

template <typename Number>
void check_boxes(const Number *boxes, size_t count)
{
   for (size_t index = 0; index < count; index++)
      check_value(boxes[4 * index + 2] >= 0 && boxes[4 * index + 3] >= 0, "a size is negative");
}

template <typename Real>
void set_depth_ranges(context &gl, GLuint first, GLsizei count, const Real *ranges)
{
   for (viewport_settings &viewport : viewport_range(gl, first, count)) {
      for (double &end : viewport.depth_range)
         end = std::clamp<double>(*ranges++, 0, 1);
   }
}

void set_point_parameter(context &gl, GLenum name, std::span<const float> values)
{
   if (name == GL_POINT_FADE_THRESHOLD_SIZE) {
      check_value(values[0] >= 0, "the threshold is negative");
      gl.raster.point_fade_threshold = values[0];
      gl.invalidate(dirty_fixed_function);
   } else if (name == GL_POINT_SPRITE_COORD_ORIGIN) {
      const auto origin = round_to<GLenum>(values[0]);
      if (!is_any_of(origin, GL_LOWER_LEFT, GL_UPPER_LEFT))
         fail_enum("origin", origin);
      gl.raster.sprite_origin = origin;
   } else if (gl.is_compatibility()) {
      set_fixed_point_parameter(gl, name, values);
   } else {
      fail_enum("parameter name", name);
   }
   gl.invalidate(dirty_raster);
}

size_t point_parameter_count(GLenum name)
{
   return name == GL_POINT_DISTANCE_ATTENUATION ? 3 : 1;
}

} // namespace

void api::PrimitiveRestartIndex(context &gl, GLuint index)
{
   gl.assembly.restart_index = index;
}

void api::ProvokingVertex(context &gl, GLenum convention)
{
   if (!is_any_of(convention, GL_FIRST_VERTEX_CONVENTION, GL_LAST_VERTEX_CONVENTION))
      fail_enum("convention", convention);
   gl.assembly.provoking_vertex = convention;
   gl.invalidate(dirty_assembly);
}

void api::PatchParameteri(context &gl, GLenum name, GLint value)
{
   if (name != GL_PATCH_VERTICES)
      fail_enum("parameter name", name);
   check_value(value > 0 && value <= limits::max_patch_vertices,
               "a patch cannot have that many vertices");
   gl.assembly.patch_vertices = value;
   gl.invalidate(dirty_assembly);
}

void api::PatchParameterfv(context &gl, GLenum name, const GLfloat *values)
{
   if (name == GL_PATCH_DEFAULT_OUTER_LEVEL)
      std::copy_n(values, 4, gl.assembly.outer_levels.begin());
   else if (name == GL_PATCH_DEFAULT_INNER_LEVEL)
      std::copy_n(values, 2, gl.assembly.inner_levels.begin());
   else
      fail_enum("parameter name", name);
   gl.invalidate(dirty_assembly);
}

void api::PrimitiveBoundingBox(context &gl, GLfloat x0, GLfloat y0, GLfloat z0, GLfloat w0,
                               GLfloat x1, GLfloat y1, GLfloat z1, GLfloat w1)
{
   gl.assembly.bounding_box = {x0, y0, z0, w0, x1, y1, z1, w1};
}

void api::ViewportArrayv(context &gl, GLuint first, GLsizei count, const GLfloat *boxes)
{
   const std::span<viewport_settings> viewports = viewport_range(gl, first, count);
   check_boxes(boxes, count);
   constexpr float bound = limits::viewport_bound;
   constexpr float largest = limits::max_texture_size;
   for (viewport_settings &viewport : viewports) {
      viewport.box = {std::clamp(boxes[0], -bound, bound - 1),
                      std::clamp(boxes[1], -bound, bound - 1), std::min(boxes[2], largest),
                      std::min(boxes[3], largest)};
      boxes += 4;
   }
}

void api::ViewportIndexedfv(context &gl, GLuint index, const GLfloat *box)
{
   ViewportArrayv(gl, index, 1, box);
}

void api::ViewportIndexedf(context &gl, GLuint index, GLfloat x, GLfloat y, GLfloat width,
                           GLfloat height)
{
   ViewportArrayv(gl, index, 1, std::array{x, y, width, height}.data());
}

void api::Viewport(context &gl, GLint x, GLint y, GLsizei width, GLsizei height)
{
   const std::array<float, 4> before = gl.viewports[0].box;
   ViewportIndexedf(gl, 0, float(x), float(y), float(width), float(height));
   for (viewport_settings &viewport : gl.viewports)
      viewport.box = gl.viewports[0].box;
   // This is how an application answers a change of its window's size.
   if (gl.viewports[0].box != before && gl.draw_framebuffer->is_window())
      resize_window(gl, *gl.draw_framebuffer);
}

void api::ScissorArrayv(context &gl, GLuint first, GLsizei count, const GLint *boxes)
{
   const std::span<viewport_settings> viewports = viewport_range(gl, first, count);
   check_boxes(boxes, count);
   for (size_t index = 0; index < viewports.size(); index++)
      std::copy_n(boxes + 4 * index, 4, viewports[index].scissor.begin());
}

void api::ScissorIndexedv(context &gl, GLuint index, const GLint *box)
{
   ScissorArrayv(gl, index, 1, box);
}

void api::ScissorIndexed(context &gl, GLuint index, GLint x, GLint y, GLsizei width, GLsizei height)
{
   ScissorArrayv(gl, index, 1, std::array{x, y, width, height}.data());
}

void api::Scissor(context &gl, GLint x, GLint y, GLsizei width, GLsizei height)
{
   ScissorIndexed(gl, 0, x, y, width, height);
   for (viewport_settings &viewport : gl.viewports)
      viewport.scissor = gl.viewports[0].scissor;
}

void api::DepthRangeArrayv(context &gl, GLuint first, GLsizei count, const GLdouble *ranges)
{
   set_depth_ranges(gl, first, count, ranges);
}

void api::DepthRangeArrayfvOES(context &gl, GLuint first, GLsizei count, const GLfloat *ranges)
{
   set_depth_ranges(gl, first, count, ranges);
}

void api::DepthRangeIndexed(context &gl, GLuint index, GLdouble near, GLdouble far)
{
   set_depth_ranges(gl, index, 1, std::array{near, far}.data());
}

void api::DepthRangeIndexedfOES(context &gl, GLuint index, GLfloat near, GLfloat far)
{
   DepthRangeIndexed(gl, index, near, far);
}

void api::DepthRange(context &gl, GLdouble near, GLdouble far)
{
   for (GLuint index = 0; index < gl.viewports.size(); index++)
      DepthRangeIndexed(gl, index, near, far);
}

void api::DepthRangef(context &gl, GLfloat near, GLfloat far)
{
   DepthRange(gl, near, far);
}

void api::ClipControl(context &gl, GLenum origin, GLenum depth)
{
   if (!is_any_of(origin, GL_LOWER_LEFT, GL_UPPER_LEFT))
      fail_enum("origin", origin);
   if (!is_any_of(depth, GL_NEGATIVE_ONE_TO_ONE, GL_ZERO_TO_ONE))
      fail_enum("depth convention", depth);
   gl.raster.clip_origin = origin;
   gl.raster.clip_depth = depth;
   gl.invalidate(dirty_raster | dirty_viewport);
}

void api::CullFace(context &gl, GLenum face)
{
   gl.raster.culled_face = check_face(face);
   gl.invalidate(dirty_raster);
}

void api::FrontFace(context &gl, GLenum winding)
{
   if (!is_any_of(winding, GL_CW, GL_CCW))
      fail_enum("winding", winding);
   gl.raster.front_face = winding;
   gl.invalidate(dirty_raster);
}

void api::PolygonMode(context &gl, GLenum face, GLenum mode)
{
   if (check_face(face) != GL_FRONT_AND_BACK && gl.is_core())
      fail_enum("face in the core profile", face);
   if (!is_any_of(mode, GL_POINT, GL_LINE, GL_FILL))
      fail_enum("polygon mode", mode);
   std::ranges::fill(faces_of(gl.raster.polygon_modes, face), mode);
   gl.invalidate(dirty_raster);
}

void api::PolygonOffsetClamp(context &gl, GLfloat factor, GLfloat units, GLfloat clamp)
{
   gl.raster.offset_factor = factor;
   gl.raster.offset_units = units;
   gl.raster.offset_clamp = clamp;
   gl.invalidate(dirty_raster);
}

void api::PolygonOffset(context &gl, GLfloat factor, GLfloat units)
{
   PolygonOffsetClamp(gl, factor, units, 0);
}

void api::LineWidth(context &gl, GLfloat width)
{
   check_value(width > 0, "the width is not positive");
   check_value(width <= 1 || !gl.flags.is_forward_compatible,
               "a forward-compatible context has no wide lines");
   gl.raster.line_width = width;
   gl.invalidate(dirty_raster);
}

void api::LineStipple(context &gl, GLint factor, GLushort pattern)
{
   gl.raster.stipple_factor = std::clamp(factor, 1, 256);
   gl.raster.stipple_pattern = pattern;
   gl.invalidate(dirty_raster);
}

void api::PointSize(context &gl, GLfloat size)
{
   check_value(size > 0, "the size is not positive");
   gl.raster.point_size = size;
   gl.invalidate(dirty_raster | dirty_fixed_function);
}

void api::PointParameterf(context &gl, GLenum name, GLfloat value)
{
   set_point_parameter(gl, name, {&value, 1});
}

void api::PointParameteri(context &gl, GLenum name, GLint value)
{
   PointParameterf(gl, name, float(value));
}

void api::PointParameterfv(context &gl, GLenum name, const GLfloat *values)
{
   set_point_parameter(gl, name, {values, point_parameter_count(name)});
}

void api::PointParameteriv(context &gl, GLenum name, const GLint *values)
{
   set_point_parameter(gl, name, std::vector<float>(values, values + point_parameter_count(name)));
}

} // namespace tepui::gl
