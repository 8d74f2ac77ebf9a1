#pragma once

#include "gallium/frontends/gl/buffer.h"
#include "gallium/frontends/gl/state_value.h"

namespace tepui::gl {

/// The generic attributes come first. These are the compatibility profile's.
enum attribute_slot : unsigned {
   position_slot = 16,
   normal_slot = 18,
   color_slot,
   secondary_color_slot,
   fog_coordinate_slot,
   first_texture_coordinate_slot = 24,
   attribute_slots = 32,
};

/// What the shader is given: glVertexAttribFormat, glVertexAttribIFormat or glVertexAttribLFormat.
enum class attribute_class : uint8_t { floating, integer, long_float };

struct attribute_format {
   /// 1 to 4, or GL_BGRA.
   GLint size = 4;
   GLenum type = GL_FLOAT;
   bool is_normalized = false;
   attribute_class kind = attribute_class::floating;

   unsigned components() const { return size == GL_BGRA ? 4 : size; }
   unsigned bytes() const;
};

struct attribute_array {
   attribute_format format;
   GLuint relative_offset = 0;
   GLuint binding = 0;
   /// As they were given to gl*Pointer.
   GLsizei given_stride = 0;
   const void *pointer = nullptr;
};

struct array_binding {
   std::shared_ptr<buffer> source;
   /// Without a buffer, a pointer into the client's memory if `is_client` is set.
   GLintptr offset = 0;
   GLsizei stride = 16;
   GLuint divisor = 0;
   bool is_client = false;
};

struct vertex_array : object {
   vertex_array();

   /// A bit for each slot.
   uint32_t enabled = 0;
   std::array<attribute_array, attribute_slots> attributes;
   std::array<array_binding, attribute_slots> bindings;
   std::shared_ptr<buffer> indices;
};

/// What an attribute has while its array is off.
union attribute_value {
   std::array<float, 4> floats{0, 0, 0, 1};
   std::array<int32_t, 4> integers;
   std::array<double, 4> doubles;
};

/// Between glBegin and glEnd, slot 0 and the position emit a vertex.
void set_current_attribute(context &gl, unsigned slot, const attribute_value &value);

/// The four values of a GL_INT_2_10_10_10_REV or its like, as in glVertexAttribP4ui.
std::array<float, 4> unpack_attribute(GLenum type, bool is_normalized, GLuint packed);

/// As glVertexAttribPointer, with its checks, for any slot.
void set_attribute_pointer(context &gl, unsigned slot, const attribute_format &format,
                           GLsizei stride, const void *pointer);
void enable_attribute(context &gl, vertex_array &arrays, unsigned slot, bool is_enabled);

bool is_packed_type(GLenum type);
/// Whether the device can fetch it. If not, it is VK_FORMAT_UNDEFINED.
VkFormat device_format_of(const attribute_format &format);
attribute_value unpack_attribute(const attribute_format &format, const std::byte *source);

/// The bound one, which a core context must have.
vertex_array &bound_arrays(context &gl);

/// For GL_VERTEX_BINDING_OFFSET and its like.
state_value query_array_binding(const vertex_array &arrays, GLuint index, GLenum name);

/// One element of an enabled array, for glArrayElement. It is zeros outside a buffer.
attribute_value read_attribute(context &gl, const vertex_array &arrays, unsigned slot,
                               uint32_t element);

} // namespace tepui::gl
