// Current attributes, and the vertices between glBegin and glEnd

#include "gallium/frontends/gl/compat/compatibility.h"

#include <bit>

namespace tepui::gl {
namespace {

/// Integer colours and normals are fractions of their range.
template <typename Number>
void set_fixed_attribute(context &gl, unsigned slot, const Number *values, unsigned count)
{
   const bool is_fraction = slot >= normal_slot && slot <= secondary_color_slot;
   attribute_value value;
   for (unsigned i = 0; i < count; i++) {
      value.floats[i] = float(values[i]);
      if (std::is_integral_v<Number> && is_fraction)
         value.floats[i] =
            float(std::max(double(values[i]) / std::numeric_limits<Number>::max(), -1.0));
   }
   set_current_attribute(gl, slot, value);
}

void set_packed_attribute(context &gl, unsigned slot, GLenum type, GLuint packed, unsigned count)
{
   if (!is_any_of(type, GL_INT_2_10_10_10_REV, GL_UNSIGNED_INT_2_10_10_10_REV))
      fail_enum("packed type", type);
   const bool is_fraction = slot >= normal_slot && slot <= secondary_color_slot;
   set_fixed_attribute(gl, slot, unpack_attribute(type, is_fraction, packed).data(), count);
}

unsigned coordinate_slot(GLenum unit)
{
   if (unit - GL_TEXTURE0 >= limits::max_texture_coords)
      fail_enum("texture unit", unit);
   return first_texture_coordinate_slot + unit - GL_TEXTURE0;
}

vertex_array arrays_of(const immediate_vertices &vertices)
{
   const pipeline_summary &wanted = vertices.wanted;
   vertex_array arrays;
   arrays.enabled = wanted.attributes;
   const attribute_value *first = vertices.values.data();
   for (uint32_t slots = wanted.attributes; slots != 0; slots &= slots - 1) {
      const unsigned slot = std::countr_zero(slots);
      attribute_format &format = arrays.attributes[slot].format;
      if (wanted.long_attributes >> slot & 1)
         format = {.type = GL_DOUBLE, .kind = attribute_class::long_float};
      else if (wanted.integer_attributes >> slot & 1)
         format = {.type = GL_INT, .kind = attribute_class::integer};
      arrays.bindings[slot] = {.offset = reinterpret_cast<GLintptr>(first++),
                               .stride = GLsizei(std::popcount(wanted.attributes) * sizeof(*first)),
                               .is_client = true};
   }
   return arrays;
}

} // namespace

void emit_vertex(context &gl)
{
   immediate_vertices &vertices = gl.compatibility->immediate;
   for (uint32_t slots = vertices.wanted.attributes; slots != 0; slots &= slots - 1)
      vertices.values.push_back(gl.current_attributes[std::countr_zero(slots)]);
   vertices.count++;
}

void api::Begin(context &gl, GLenum mode)
{
   check_draw(gl, mode);
   const pipeline_summary *summary = summarize_pipeline(gl);
   immediate_vertices &vertices = gl.compatibility->immediate;
   vertices.mode = mode;
   vertices.wanted = summary ? *summary : pipeline_summary();
   vertices.count = 0;
   vertices.values.clear();
   gl.set_inside_begin(true);
}

void api::End(context &gl)
{
   check_operation(gl.is_inside_begin(), "there was no glBegin");
   gl.set_inside_begin(false);
   const immediate_vertices &vertices = gl.compatibility->immediate;
   draw_vertices(gl, arrays_of(vertices), vertices.mode, vertices.count);
}

void api::ArrayElement(context &gl, GLint element)
{
   check_value(element >= 0, "the index is negative");
   if (gl.is_inside_begin() && gl.assembly.restarts &&
       GLuint(element) == gl.assembly.restart_index) {
      End(gl);
      return Begin(gl, gl.compatibility->immediate.mode);
   }
   const uint32_t enabled = gl.arrays->enabled;
   const auto transfer = [&](unsigned slot) {
      if (enabled >> slot & 1)
         set_current_attribute(gl, slot, read_attribute(gl, *gl.arrays, slot, element));
   };
   for (unsigned slot = 1; slot < attribute_slots; slot++) {
      if (slot != position_slot)
         transfer(slot);
   }
   transfer(enabled & 1 ? 0U : position_slot);
}

// clang-format off
#define SPREAD(...) __VA_ARGS__

/// `first` is the list of parameters before the values, from the context on.
#define SIZED(call, size, letters, T, first, slot, parameters, ...) \
   void api::call##letters(SPREAD first, SPREAD parameters) { set_fixed_attribute(gl, slot, std::array{__VA_ARGS__}.data(), size); } \
   void api::call##letters##v(SPREAD first, const T *values) { set_fixed_attribute(gl, slot, values, size); }
#define SIZE_1(letters, T, call, first, slot) SIZED(call, 1, letters, T, first, slot, (T x), x)
#define SIZE_2(letters, T, call, first, slot) SIZED(call, 2, letters, T, first, slot, (T x, T y), x, y)
#define SIZE_3(letters, T, call, first, slot) SIZED(call, 3, letters, T, first, slot, (T x, T y, T z), x, y, z)
#define SIZE_4(letters, T, call, first, slot) SIZED(call, 4, letters, T, first, slot, (T x, T y, T z, T w), x, y, z, w)

#define COMMON_TYPES(call, size, first, slot) \
   SIZE_##size(s, GLshort, call##size, first, slot) \
   SIZE_##size(i, GLint, call##size, first, slot) \
   SIZE_##size(f, GLfloat, call##size, first, slot) \
   SIZE_##size(d, GLdouble, call##size, first, slot) \
   void api::call##P##size##ui(SPREAD first, GLenum type, GLuint value) { set_packed_attribute(gl, slot, type, value, size); } \
   void api::call##P##size##uiv(SPREAD first, GLenum type, const GLuint *value) { set_packed_attribute(gl, slot, type, *value, size); }
#define COLOR_TYPES(call, size, slot) \
   COMMON_TYPES(call, size, (context &gl), slot) \
   SIZE_##size(b, GLbyte, call##size, (context &gl), slot) \
   SIZE_##size(ub, GLubyte, call##size, (context &gl), slot) \
   SIZE_##size(us, GLushort, call##size, (context &gl), slot) \
   SIZE_##size(ui, GLuint, call##size, (context &gl), slot)
#define COORDINATES(size) \
   COMMON_TYPES(TexCoord, size, (context &gl), first_texture_coordinate_slot) \
   COMMON_TYPES(MultiTexCoord, size, (context &gl, GLenum unit), coordinate_slot(unit))
#define RECTANGLES(letter, T) \
   void api::Rect##letter(context &gl, T x1, T y1, T x2, T y2) \
   { \
      Begin(gl, GL_POLYGON); \
      for (const auto &[x, y] : {std::pair(x1, y1), {x2, y1}, {x2, y2}, {x1, y2}}) \
         Vertex2##letter(gl, x, y); \
      End(gl); \
   } \
   void api::Rect##letter##v(context &gl, const T *from, const T *to) { Rect##letter(gl, from[0], from[1], to[0], to[1]); }

COMMON_TYPES(Vertex, 2, (context &gl), position_slot)
COMMON_TYPES(Vertex, 3, (context &gl), position_slot)
COMMON_TYPES(Vertex, 4, (context &gl), position_slot)
COMMON_TYPES(Normal, 3, (context &gl), normal_slot)
SIZE_3(b, GLbyte, Normal3, (context &gl), normal_slot)
COLOR_TYPES(Color, 3, color_slot)
COLOR_TYPES(Color, 4, color_slot)
COLOR_TYPES(SecondaryColor, 3, secondary_color_slot)
SIZE_1(f, GLfloat, FogCoord, (context &gl), fog_coordinate_slot)
SIZE_1(d, GLdouble, FogCoord, (context &gl), fog_coordinate_slot)
COORDINATES(1)
COORDINATES(2)
COORDINATES(3)
COORDINATES(4)
RECTANGLES(s, GLshort)
RECTANGLES(i, GLint)
RECTANGLES(f, GLfloat)
RECTANGLES(d, GLdouble)

#undef SPREAD
#undef SIZED
#undef SIZE_1
#undef SIZE_2
#undef SIZE_3
#undef SIZE_4
#undef COMMON_TYPES
#undef COLOR_TYPES
#undef COORDINATES
#undef RECTANGLES
// clang-format on

} // namespace tepui::gl
