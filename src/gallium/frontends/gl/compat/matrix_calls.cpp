#include "gallium/frontends/gl/compat/compatibility.h"

#include <bit>
#include <numbers>

namespace tepui::gl {
namespace {

matrix_stack &current_stack(context &gl)
{
   compatibility_state &fixed = *gl.compatibility;
   if (fixed.matrix_mode == GL_TEXTURE)
      return active_fixed_unit(gl).matrices;
   return fixed.matrix_mode == GL_MODELVIEW ? fixed.model_view : fixed.projection;
}

template <typename Number>
matrix4 matrix_of(const Number *elements)
{
   matrix4 matrix;
   for (unsigned i = 0; i < 16; i++)
      matrix[i / 4][i % 4] = float(elements[i]);
   return matrix;
}

void load_matrix(context &gl, const matrix4 &matrix)
{
   current_stack(gl).load(matrix);
   gl.invalidate(dirty_state_uniforms);
}

void multiply_matrix(context &gl, const matrix4 &matrix)
{
   load_matrix(gl, product(current_stack(gl).top(), matrix));
}

/// The elements are by row, as the specification prints them.
void multiply_by_rows(context &gl, const std::array<double, 16> &rows)
{
   multiply_matrix(gl, transposed(matrix_of(rows.data())));
}

state_value elements_of(const matrix4 &matrix)
{
   return std::bit_cast<std::array<float, 16>>(matrix);
}

vector4 &clip_plane(context &gl, GLenum name)
{
   if (name - GL_CLIP_PLANE0 >= limits::max_clip_planes)
      fail_enum("clip plane", name);
   return gl.compatibility->clip_planes[name - GL_CLIP_PLANE0];
}

} // namespace

const matrix4 &matrix_stack::inverse() const
{
   if (!known_inverse)
      known_inverse = inverted(top());
   return *known_inverse;
}

void matrix_stack::load(const matrix4 &matrix)
{
   entries.back() = matrix;
   known_inverse.reset();
}

void matrix_stack::push()
{
   if (depth() == max_matrix_stack_depth)
      fail(GL_STACK_OVERFLOW, "the matrix stack is full");
   entries.push_back(top());
}

void matrix_stack::pop()
{
   if (depth() == 1)
      fail(GL_STACK_UNDERFLOW, "the matrix stack has only one matrix");
   entries.pop_back();
   known_inverse.reset();
}

state_value query_matrices(context &gl, GLenum name)
{
   const compatibility_state &fixed = *gl.compatibility;
   switch (name) {
   case GL_MATRIX_MODE: return fixed.matrix_mode;
   case GL_MODELVIEW_MATRIX: return elements_of(fixed.model_view.top());
   case GL_PROJECTION_MATRIX: return elements_of(fixed.projection.top());
   case GL_TEXTURE_MATRIX: return elements_of(active_fixed_unit(gl).matrices.top());
   case GL_TRANSPOSE_MODELVIEW_MATRIX: return elements_of(transposed(fixed.model_view.top()));
   case GL_TRANSPOSE_PROJECTION_MATRIX: return elements_of(transposed(fixed.projection.top()));
   case GL_TRANSPOSE_TEXTURE_MATRIX:
      return elements_of(transposed(active_fixed_unit(gl).matrices.top()));
   case GL_MODELVIEW_STACK_DEPTH: return fixed.model_view.depth();
   case GL_PROJECTION_STACK_DEPTH: return fixed.projection.depth();
   case GL_TEXTURE_STACK_DEPTH: return active_fixed_unit(gl).matrices.depth();
   case GL_MAX_MODELVIEW_STACK_DEPTH:
   case GL_MAX_PROJECTION_STACK_DEPTH:
   case GL_MAX_TEXTURE_STACK_DEPTH: return max_matrix_stack_depth;
   default: return {};
   }
}

void api::MatrixMode(context &gl, GLenum mode)
{
   if (!is_any_of(mode, GL_MODELVIEW, GL_PROJECTION, GL_TEXTURE))
      fail_enum("matrix mode", mode);
   gl.compatibility->matrix_mode = mode;
}

void api::PushMatrix(context &gl)
{
   current_stack(gl).push();
}

void api::PopMatrix(context &gl)
{
   current_stack(gl).pop();
   gl.invalidate(dirty_state_uniforms);
}

void api::LoadIdentity(context &gl)
{
   load_matrix(gl, identity_matrix);
}

// clang-format off
#define MATRIX_CALLS(letter, T) \
   void api::LoadMatrix##letter(context &gl, const T *m) { load_matrix(gl, matrix_of(m)); } \
   void api::MultMatrix##letter(context &gl, const T *m) { multiply_matrix(gl, matrix_of(m)); } \
   void api::LoadTransposeMatrix##letter(context &gl, const T *m) { load_matrix(gl, transposed(matrix_of(m))); } \
   void api::MultTransposeMatrix##letter(context &gl, const T *m) { multiply_matrix(gl, transposed(matrix_of(m))); } \
   void api::Translate##letter(context &gl, T x, T y, T z) { multiply_by_rows(gl, {1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z, 0, 0, 0, 1}); } \
   void api::Scale##letter(context &gl, T x, T y, T z) { multiply_by_rows(gl, {x, 0, 0, 0, 0, y, 0, 0, 0, 0, z, 0, 0, 0, 0, 1}); }

MATRIX_CALLS(f, GLfloat)
MATRIX_CALLS(d, GLdouble)

#undef MATRIX_CALLS

void api::Rotated(context &gl, GLdouble degrees, GLdouble x, GLdouble y, GLdouble z)
{
   const double length = std::hypot(x, y, z);
   if (length == 0)
      return;
   x /= length;
   y /= length;
   z /= length;
   const double s = std::sin(degrees * std::numbers::pi / 180);
   const double c = std::cos(degrees * std::numbers::pi / 180);
   const double k = 1 - c;
   multiply_by_rows(gl, {x * x * k + c,     x * y * k - z * s, x * z * k + y * s, 0,
                         y * x * k + z * s, y * y * k + c,     y * z * k - x * s, 0,
                         z * x * k - y * s, z * y * k + x * s, z * z * k + c,     0,
                         0,                 0,                 0,                 1});
}

void api::Ortho(context &gl, GLdouble left, GLdouble right, GLdouble bottom, GLdouble top,
                GLdouble near, GLdouble far)
{
   const double width = right - left, height = top - bottom, depth = far - near;
   check_value(width != 0 && height != 0 && depth != 0, "the volume is empty");
   multiply_by_rows(gl, {2 / width, 0,          0,          -(right + left) / width,
                         0,         2 / height, 0,          -(top + bottom) / height,
                         0,         0,          -2 / depth, -(far + near) / depth,
                         0,         0,          0,          1});
}

void api::Frustum(context &gl, GLdouble left, GLdouble right, GLdouble bottom, GLdouble top,
                  GLdouble near, GLdouble far)
{
   const double width = right - left, height = top - bottom, depth = far - near;
   check_value(width != 0 && height != 0 && depth != 0, "the volume is empty");
   check_value(near > 0 && far > 0, "a plane is not in front of the eye");
   multiply_by_rows(gl, {2 * near / width, 0,                 (right + left) / width,  0,
                         0,                2 * near / height, (top + bottom) / height, 0,
                         0,                0,                 -(far + near) / depth,   -2 * far * near / depth,
                         0,                0,                 -1,                      0});
}
// clang-format on

void api::Rotatef(context &gl, GLfloat degrees, GLfloat x, GLfloat y, GLfloat z)
{
   Rotated(gl, degrees, x, y, z);
}

void api::ClipPlane(context &gl, GLenum name, const GLdouble *equation)
{
   vector4 &plane = clip_plane(gl, name);
   std::copy_n(equation, 4, plane.begin());
   plane = transformed(transposed(gl.compatibility->model_view.inverse()), plane);
   gl.invalidate(dirty_state_uniforms);
}

void api::GetClipPlane(context &gl, GLenum name, GLdouble *equation)
{
   std::ranges::copy(clip_plane(gl, name), equation);
}

} // namespace tepui::gl
