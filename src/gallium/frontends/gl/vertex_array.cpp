#include "gallium/frontends/gl/vertex_array.h"

#include "gallium/frontends/gl/context.h"
#include "gallium/frontends/gl/state_value.h"

#include <bit>

namespace tepui::gl {
namespace {

unsigned check_attribute(GLuint index)
{
   check_value(index < limits::max_vertex_attribs, "there is no such attribute or binding");
   return index;
}

bool takes_type(const context &gl, attribute_class kind, GLenum type)
{
   if (kind == attribute_class::long_float)
      return is_any_of(gl.known(type), GL_DOUBLE, GL_INT64_ARB, GL_UNSIGNED_INT64_ARB);
   if (type >= GL_BYTE && type <= GL_UNSIGNED_INT)
      return true;
   return kind == attribute_class::floating &&
          (is_any_of(gl.known(type), GL_FLOAT, GL_HALF_FLOAT, GL_HALF_FLOAT_OES, GL_DOUBLE,
                     GL_FIXED, GL_INT_2_10_10_10_REV, GL_UNSIGNED_INT_2_10_10_10_REV) ||
           (type == GL_UNSIGNED_INT_10F_11F_11F_REV && !gl.is_es()));
}

void check_format(const context &gl, const attribute_format &format)
{
   const bool is_bgra =
      format.size == GL_BGRA && format.kind == attribute_class::floating && !gl.is_es();
   const bool has_four =
      is_any_of(format.type, GL_INT_2_10_10_10_REV, GL_UNSIGNED_INT_2_10_10_10_REV);
   check_value(is_bgra || (format.size >= 1 && format.size <= 4), "the size is not valid");
   if (!takes_type(gl, format.kind, format.type))
      fail_enum("type for this call", format.type);
   check_operation(!is_bgra ||
                      (format.is_normalized && (has_four || format.type == GL_UNSIGNED_BYTE)),
                   "GL_BGRA needs normalized bytes or a packed type");
   check_operation((!has_four || format.components() == 4) &&
                      (format.type != GL_UNSIGNED_INT_10F_11F_11F_REV || format.size == 3),
                   "the packed type has another size");
}

void check_stride(GLsizei stride)
{
   check_value(stride >= 0 && stride <= limits::max_vertex_stride, "the stride is out of range");
}

/// For the calls that OpenGL ES does not allow on the default object.
vertex_array &bound_object(context &gl)
{
   check_operation(gl.arrays != gl.default_arrays || gl.is_compatibility(),
                   "no vertex array object is bound");
   return *gl.arrays;
}

vertex_array &named_arrays(context &gl, GLuint name)
{
   return name == 0 && gl.is_compatibility() ? *gl.default_arrays : *gl.vertex_arrays.at(name);
}

void set_format(context &gl, vertex_array &arrays, GLuint index, const attribute_format &format,
                GLuint offset)
{
   attribute_array &array = arrays.attributes[check_attribute(index)];
   check_format(gl, format);
   check_value(offset <= limits::max_relative_offset, "the relative offset is too large");
   array.format = format;
   array.relative_offset = offset;
   gl.dirty |= dirty_vertex_arrays;
}

void set_binding(context &gl, vertex_array &arrays, GLuint index, GLuint binding)
{
   arrays.attributes[check_attribute(index)].binding = check_attribute(binding);
   gl.dirty |= dirty_vertex_arrays;
}

void set_divisor(context &gl, vertex_array &arrays, GLuint binding, GLuint divisor)
{
   arrays.bindings[check_attribute(binding)].divisor = divisor;
   gl.dirty |= dirty_vertex_arrays;
}

void bind_vertex_buffer(context &gl, vertex_array &arrays, GLuint index, GLuint name,
                        GLintptr offset, GLsizei stride)
{
   array_binding &binding = arrays.bindings[check_attribute(index)];
   check_value(offset >= 0, "the offset is negative");
   check_stride(stride);
   binding = {gl.shared->buffers.realize(name, !gl.is_compatibility()), offset, stride,
              binding.divisor};
   gl.dirty |= dirty_vertex_arrays;
}

void bind_vertex_buffers(context &gl, vertex_array &arrays, GLuint first, GLsizei count,
                         const GLuint *names, const GLintptr *offsets, const GLsizei *strides)
{
   bind_each(gl, first, count, limits::max_vertex_attribs, [&](unsigned index) {
      if (!names)
         return bind_vertex_buffer(gl, arrays, first + index, 0, 0, array_binding().stride);
      if (names[index])
         gl.shared->buffers.at(names[index]);
      bind_vertex_buffer(gl, arrays, first + index, names[index], offsets[index], strides[index]);
   });
}

state_value query_array(const context &gl, const vertex_array &arrays, GLuint index, GLenum name)
{
   const attribute_array &array = arrays.attributes[check_attribute(index)];
   const array_binding &binding = arrays.bindings[array.binding];
   switch (gl.known(name)) {
   case GL_VERTEX_ATTRIB_ARRAY_ENABLED: return arrays.enabled >> index & 1;
   case GL_VERTEX_ATTRIB_ARRAY_SIZE: return array.format.size;
   case GL_VERTEX_ATTRIB_ARRAY_STRIDE: return array.given_stride;
   case GL_VERTEX_ATTRIB_ARRAY_TYPE: return array.format.type;
   case GL_VERTEX_ATTRIB_ARRAY_NORMALIZED: return array.format.is_normalized;
   case GL_VERTEX_ATTRIB_ARRAY_INTEGER: return array.format.kind == attribute_class::integer;
   case GL_VERTEX_ATTRIB_ARRAY_LONG: return array.format.kind == attribute_class::long_float;
   case GL_VERTEX_ATTRIB_ARRAY_DIVISOR: return binding.divisor;
   case GL_VERTEX_ATTRIB_ARRAY_BUFFER_BINDING: return name_of(binding.source);
   case GL_VERTEX_ATTRIB_BINDING: return array.binding;
   case GL_VERTEX_ATTRIB_RELATIVE_OFFSET: return array.relative_offset;
   default: return {};
   }
}

/// The current value is read as `Stored`.
template <typename Stored, typename Result>
void get_attribute(context &gl, GLuint index, GLenum name, Stored attribute_value::*member,
                   Result *values)
{
   if (name != GL_CURRENT_VERTEX_ATTRIB)
      return query_array(gl, *gl.arrays, index, name).store(name, values);
   check_operation(index != 0 || !gl.is_compatibility(), "attribute 0 has no current value");
   state_value(gl.current_attributes[check_attribute(index)].*member).store(name, values);
}

} // namespace

vertex_array::vertex_array()
{
   for (unsigned slot = 0; slot < attribute_slots; slot++)
      attributes[slot].binding = slot;
   attributes[normal_slot].format.size = attributes[secondary_color_slot].format.size = 3;
   attributes[fog_coordinate_slot].format.size = 1;
}

vertex_array &bound_arrays(context &gl)
{
   return gl.is_core() ? bound_object(gl) : *gl.arrays;
}

void set_attribute_pointer(context &gl, unsigned slot, const attribute_format &format,
                           GLsizei stride, const void *pointer)
{
   vertex_array &arrays = bound_arrays(gl);
   check_stride(stride);
   check_format(gl, format);
   const std::shared_ptr<buffer> &source = gl.buffers.array;
   check_operation(source || !pointer || gl.arrays == gl.default_arrays,
                   "a vertex array object cannot have client arrays");
   arrays.attributes[slot] = {format, 0, slot, stride, pointer};
   array_binding &binding = arrays.bindings[slot];
   binding = {source, reinterpret_cast<GLintptr>(pointer),
              stride ? stride : GLsizei(format.bytes()), binding.divisor, !source && pointer};
   gl.dirty |= dirty_vertex_arrays;
}

void enable_attribute(context &gl, vertex_array &arrays, unsigned slot, bool is_enabled)
{
   arrays.enabled = (arrays.enabled & ~(1U << slot)) | uint32_t(is_enabled) << slot;
   gl.dirty |= dirty_vertex_arrays;
}

void api::GenVertexArrays(context &gl, GLsizei count, GLuint *names)
{
   gl.vertex_arrays.reserve(count, names);
}

void api::CreateVertexArrays(context &gl, GLsizei count, GLuint *names)
{
   gl.vertex_arrays.create(count, names);
}

void api::DeleteVertexArrays(context &gl, GLsizei count, const GLuint *names)
{
   for (const GLuint name : counted(count, names)) {
      if (gl.vertex_arrays.remove(name) == gl.arrays)
         BindVertexArray(gl, 0);
   }
}

GLboolean api::IsVertexArray(context &gl, GLuint name)
{
   return gl.vertex_arrays.find(name) != nullptr;
}

void api::BindVertexArray(context &gl, GLuint name)
{
   gl.arrays = name ? gl.vertex_arrays.realize(name, true) : gl.default_arrays;
   gl.dirty |= dirty_vertex_arrays;
}

void api::VertexAttribDivisor(context &gl, GLuint index, GLuint divisor)
{
   set_binding(gl, bound_arrays(gl), index, index);
   set_divisor(gl, *gl.arrays, index, divisor);
}

void api::VertexArrayElementBuffer(context &gl, GLuint name, GLuint source)
{
   vertex_array &arrays = named_arrays(gl, name);
   arrays.indices = source ? gl.shared->buffers.at(source) : nullptr;
}

void api::GetVertexAttribPointerv(context &gl, GLuint index, GLenum name, void **pointer)
{
   const attribute_array &array = gl.arrays->attributes[check_attribute(index)];
   if (name != GL_VERTEX_ATTRIB_ARRAY_POINTER)
      fail_enum("parameter name", name);
   *pointer = const_cast<void *>(array.pointer);
}

void api::GetVertexArrayiv(context &gl, GLuint name, GLenum parameter, GLint *value)
{
   const vertex_array &arrays = named_arrays(gl, name);
   if (parameter != GL_ELEMENT_ARRAY_BUFFER_BINDING)
      fail_enum("parameter name", parameter);
   *value = GLint(name_of(arrays.indices));
}

void api::GetVertexArrayIndexediv(context &gl, GLuint name, GLuint index, GLenum parameter,
                                  GLint *value)
{
   const vertex_array &arrays = named_arrays(gl, name);
   const state_value of_array = query_array(gl, arrays, index, parameter);
   (of_array ? of_array : query_array_binding(arrays, index, parameter)).store(parameter, value);
}

void api::GetVertexArrayIndexed64iv(context &gl, GLuint name, GLuint index, GLenum parameter,
                                    GLint64 *value)
{
   const vertex_array &arrays = named_arrays(gl, name);
   if (parameter != GL_VERTEX_BINDING_OFFSET)
      fail_enum("parameter name", parameter);
   *value = arrays.bindings[check_attribute(index)].offset;
}

state_value query_array_binding(const vertex_array &arrays, GLuint index, GLenum name)
{
   const auto binding = [&]() -> const array_binding & {
      return arrays.bindings[check_attribute(index)];
   };
   switch (name) {
   case GL_VERTEX_BINDING_BUFFER: return name_of(binding().source);
   case GL_VERTEX_BINDING_OFFSET: return binding().offset;
   case GL_VERTEX_BINDING_STRIDE: return binding().stride;
   case GL_VERTEX_BINDING_DIVISOR: return binding().divisor;
   default: return {};
   }
}

void api::VertexAttribPointer(context &gl, GLuint index, GLint size, GLenum type,
                              GLboolean is_normalized, GLsizei stride, const void *pointer)
{
   set_attribute_pointer(gl, check_attribute(index), {size, type, bool(is_normalized)}, stride,
                         pointer);
}

void api::VertexAttribIPointer(context &gl, GLuint index, GLint size, GLenum type, GLsizei stride,
                               const void *pointer)
{
   set_attribute_pointer(gl, check_attribute(index), {size, type, false, attribute_class::integer},
                         stride, pointer);
}

void api::VertexAttribLPointer(context &gl, GLuint index, GLint size, GLenum type, GLsizei stride,
                               const void *pointer)
{
   set_attribute_pointer(gl, check_attribute(index),
                         {size, type, false, attribute_class::long_float}, stride, pointer);
}

void api::EnableVertexAttribArray(context &gl, GLuint index)
{
   enable_attribute(gl, bound_arrays(gl), check_attribute(index), true);
}

void api::EnableVertexArrayAttrib(context &gl, GLuint name, GLuint index)
{
   enable_attribute(gl, named_arrays(gl, name), check_attribute(index), true);
}

void api::DisableVertexAttribArray(context &gl, GLuint index)
{
   // Applications tidy up like this after they unbind their object, and it changes nothing.
   enable_attribute(gl, *gl.arrays, check_attribute(index), false);
}

void api::DisableVertexArrayAttrib(context &gl, GLuint name, GLuint index)
{
   enable_attribute(gl, named_arrays(gl, name), check_attribute(index), false);
}

void api::VertexAttribFormat(context &gl, GLuint index, GLint size, GLenum type,
                             GLboolean is_normalized, GLuint offset)
{
   set_format(gl, bound_object(gl), index, {size, type, bool(is_normalized)}, offset);
}

void api::VertexAttribIFormat(context &gl, GLuint index, GLint size, GLenum type, GLuint offset)
{
   set_format(gl, bound_object(gl), index, {size, type, false, attribute_class::integer}, offset);
}

void api::VertexAttribLFormat(context &gl, GLuint index, GLint size, GLenum type, GLuint offset)
{
   set_format(gl, bound_object(gl), index, {size, type, false, attribute_class::long_float},
              offset);
}

void api::VertexAttribBinding(context &gl, GLuint index, GLuint binding)
{
   set_binding(gl, bound_object(gl), index, binding);
}

void api::VertexBindingDivisor(context &gl, GLuint binding, GLuint divisor)
{
   set_divisor(gl, bound_object(gl), binding, divisor);
}

void api::BindVertexBuffer(context &gl, GLuint binding, GLuint source, GLintptr offset,
                           GLsizei stride)
{
   bind_vertex_buffer(gl, bound_object(gl), binding, source, offset, stride);
}

void api::BindVertexBuffers(context &gl, GLuint first, GLsizei count, const GLuint *sources,
                            const GLintptr *offsets, const GLsizei *strides)
{
   bind_vertex_buffers(gl, bound_object(gl), first, count, sources, offsets, strides);
}

void api::VertexArrayAttribFormat(context &gl, GLuint name, GLuint index, GLint size, GLenum type,
                                  GLboolean is_normalized, GLuint offset)
{
   set_format(gl, named_arrays(gl, name), index, {size, type, bool(is_normalized)}, offset);
}

void api::VertexArrayAttribIFormat(context &gl, GLuint name, GLuint index, GLint size, GLenum type,
                                   GLuint offset)
{
   set_format(gl, named_arrays(gl, name), index, {size, type, false, attribute_class::integer},
              offset);
}

void api::VertexArrayAttribLFormat(context &gl, GLuint name, GLuint index, GLint size, GLenum type,
                                   GLuint offset)
{
   set_format(gl, named_arrays(gl, name), index, {size, type, false, attribute_class::long_float},
              offset);
}

void api::VertexArrayAttribBinding(context &gl, GLuint name, GLuint index, GLuint binding)
{
   set_binding(gl, named_arrays(gl, name), index, binding);
}

void api::VertexArrayBindingDivisor(context &gl, GLuint name, GLuint binding, GLuint divisor)
{
   set_divisor(gl, named_arrays(gl, name), binding, divisor);
}

void api::VertexArrayVertexBuffer(context &gl, GLuint name, GLuint binding, GLuint source,
                                  GLintptr offset, GLsizei stride)
{
   bind_vertex_buffer(gl, named_arrays(gl, name), binding, source, offset, stride);
}

void api::VertexArrayVertexBuffers(context &gl, GLuint name, GLuint first, GLsizei count,
                                   const GLuint *sources, const GLintptr *offsets,
                                   const GLsizei *strides)
{
   bind_vertex_buffers(gl, named_arrays(gl, name), first, count, sources, offsets, strides);
}

void api::GetVertexAttribfv(context &gl, GLuint index, GLenum name, GLfloat *values)
{
   get_attribute(gl, index, name, &attribute_value::floats, values);
}

void api::GetVertexAttribdv(context &gl, GLuint index, GLenum name, GLdouble *values)
{
   get_attribute(gl, index, name, &attribute_value::floats, values);
}

void api::GetVertexAttribiv(context &gl, GLuint index, GLenum name, GLint *values)
{
   get_attribute(gl, index, name, &attribute_value::floats, values);
}

void api::GetVertexAttribIiv(context &gl, GLuint index, GLenum name, GLint *values)
{
   get_attribute(gl, index, name, &attribute_value::integers, values);
}

void api::GetVertexAttribIuiv(context &gl, GLuint index, GLenum name, GLuint *values)
{
   get_attribute(gl, index, name, &attribute_value::integers, values);
}

void api::GetVertexAttribLdv(context &gl, GLuint index, GLenum name, GLdouble *values)
{
   get_attribute(gl, index, name, &attribute_value::doubles, values);
}

} // namespace tepui::gl
