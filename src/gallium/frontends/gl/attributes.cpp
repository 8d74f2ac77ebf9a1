// The formats of vertex attributes, and their current values.

#include "gallium/frontends/gl/program_interface.h"
#include "gallium/frontends/gl/textures/conversion.h"

#include <bit>
#include <cstring>

namespace tepui::gl {
namespace {

unsigned bytes_of_type(GLenum type)
{
   switch (type) {
   case GL_BYTE:
   case GL_UNSIGNED_BYTE: return 1;
   case GL_SHORT:
   case GL_UNSIGNED_SHORT:
   case GL_HALF_FLOAT:
   case GL_HALF_FLOAT_OES: return 2;
   case GL_DOUBLE:
   case GL_INT64_ARB:
   case GL_UNSIGNED_INT64_ARB: return 8;
   default: return 4;
   }
}

number_format number_of(const attribute_format &format)
{
   if (format.kind == attribute_class::long_float ||
       is_any_of(format.type, GL_FLOAT, GL_HALF_FLOAT, GL_HALF_FLOAT_OES, GL_DOUBLE,
                 GL_UNSIGNED_INT_10F_11F_11F_REV))
      return number_format::floating;
   const bool is_signed =
      is_any_of(format.type, GL_BYTE, GL_SHORT, GL_INT, GL_FIXED, GL_INT_2_10_10_10_REV);
   if (format.kind == attribute_class::integer)
      return is_signed ? number_format::signed_integer : number_format::unsigned_integer;
   if (format.is_normalized && format.type != GL_FIXED)
      return is_signed ? number_format::snorm : number_format::unorm;
   return is_signed ? number_format::sscaled : number_format::uscaled;
}

unsigned generic_slot(GLuint index)
{
   check_value(index < limits::max_vertex_attribs, "there is no such attribute");
   return index;
}

template <typename Value>
void set_floats(context &gl, GLuint index, std::span<const Value> values,
                bool is_normalized = false)
{
   attribute_value current;
   for (size_t place = 0; place < values.size(); place++) {
      const auto value = double(values[place]);
      current.floats[place] = float(
         is_normalized ? std::max(value / double(std::numeric_limits<Value>::max()), -1.0) : value);
   }
   set_current_attribute(gl, generic_slot(index), current);
}

template <typename Value>
void set_normalized(context &gl, GLuint index, std::span<const Value> values)
{
   set_floats(gl, index, values, true);
}

template <typename Value>
void set_integers(context &gl, GLuint index, std::span<const Value> values)
{
   attribute_value current{.integers = {0, 0, 0, 1}};
   std::ranges::copy(values, current.integers.begin());
   set_current_attribute(gl, generic_slot(index), current);
}

void set_doubles(context &gl, GLuint index, std::span<const double> values)
{
   attribute_value current{.doubles = {0, 0, 0, 1}};
   std::ranges::copy(values, current.doubles.begin());
   set_current_attribute(gl, generic_slot(index), current);
}

void set_packed(context &gl, GLuint index, unsigned count, GLenum type, bool is_normalized,
                GLuint packed)
{
   if (count == 4 && type == GL_UNSIGNED_INT_10F_11F_11F_REV)
      fail_enum("type with four components", type);
   const std::array<float, 4> values = unpack_attribute(type, is_normalized, packed);
   set_floats(gl, index, std::span(values.data(), count));
}

} // namespace

bool is_packed_type(GLenum type)
{
   return is_any_of(type, GL_INT_2_10_10_10_REV, GL_UNSIGNED_INT_2_10_10_10_REV,
                    GL_UNSIGNED_INT_10F_11F_11F_REV);
}

unsigned attribute_format::bytes() const
{
   return is_packed_type(type) ? 4 : components() * bytes_of_type(type);
}

// VkFormat lists the formats of one shape in the order of number_format, and shapes by channels.
VkFormat device_format_of(const attribute_format &format)
{
   const number_format number = number_of(format);
   const bool is_float = number == number_format::floating;
   const unsigned later_channels = format.components() - 1;
   if (format.type == GL_UNSIGNED_INT_10F_11F_11F_REV)
      return VK_FORMAT_B10G11R11_UFLOAT_PACK32;
   if (is_packed_type(format.type))
      return VkFormat((format.size == GL_BGRA ? VK_FORMAT_A2R10G10B10_UNORM_PACK32
                                              : VK_FORMAT_A2B10G10R10_UNORM_PACK32) +
                      int(number));
   if (format.size == GL_BGRA)
      return VK_FORMAT_B8G8R8A8_UNORM;

   switch (bytes_of_type(format.type)) {
   case 1: {
      constexpr VkFormat shapes[] = {VK_FORMAT_R8_UNORM, VK_FORMAT_R8G8_UNORM,
                                     VK_FORMAT_R8G8B8_UNORM, VK_FORMAT_R8G8B8A8_UNORM};
      return VkFormat(shapes[later_channels] + int(number));
   }
   case 2:
      return VkFormat((is_float ? VK_FORMAT_R16_SFLOAT : VK_FORMAT_R16_UNORM + int(number)) +
                      7 * later_channels);
   case 4:
      if (!is_float && format.kind != attribute_class::integer)
         return VK_FORMAT_UNDEFINED;
      return VkFormat((is_float                ? VK_FORMAT_R32_SFLOAT
                       : format.type == GL_INT ? VK_FORMAT_R32_SINT
                                               : VK_FORMAT_R32_UINT) +
                      3 * later_channels);
   default:
      return format.kind == attribute_class::long_float
                ? VkFormat(VK_FORMAT_R64_SFLOAT + 3 * later_channels)
                : VK_FORMAT_UNDEFINED;
   }
}

attribute_value unpack_attribute(const attribute_format &format, const std::byte *source)
{
   if (format.kind == attribute_class::long_float) {
      attribute_value value{.doubles = {0, 0, 0, 1}};
      memcpy(value.doubles.data(), source, format.bytes());
      return value;
   }
   const VkFormat named = device_format_of(format);
   const texel_value texel = unpack_texel(
      named ? info_of(named)
            : array_format(number_of(format), bytes_of_type(format.type), format.components()),
      source);
   attribute_value value{std::bit_cast<std::array<float, 4>>(texel)};
   for (unsigned index = 0; format.type == GL_FIXED && index < format.components(); index++)
      value.floats[index] /= 0x10000;
   return value;
}

std::array<float, 4> unpack_attribute(GLenum type, bool is_normalized, GLuint packed)
{
   if (!is_packed_type(type))
      fail_enum("packed type", type);
   return unpack_attribute({4, type, is_normalized}, reinterpret_cast<const std::byte *>(&packed))
      .floats;
}

attribute_value read_attribute(context &gl, const vertex_array &arrays, unsigned slot,
                               uint32_t element)
{
   const attribute_array &array = arrays.attributes[slot];
   const array_binding &binding = arrays.bindings[array.binding];
   const uint64_t offset =
      binding.offset + array.relative_offset + uint64_t(element) * binding.stride;
   if (!binding.source && binding.is_client)
      return unpack_attribute(array.format, reinterpret_cast<const std::byte *>(offset));
   const uint64_t size = binding.source ? binding.source->size : 0;
   if (offset >= size || array.format.bytes() > size - offset)
      return {.doubles = {}};
   return unpack_attribute(array.format, host_access(gl, *binding.source, access::read) + offset);
}

void set_current_attribute(context &gl, unsigned slot, const attribute_value &value)
{
   gl.current_attributes[slot] = value;
   gl.dirty |= dirty_vertex_arrays;
   if (slot != 0 && slot != position_slot)
      return;
   gl.current_attributes[0] = gl.current_attributes[position_slot] = value;
   if (gl.is_inside_begin())
      emit_vertex(gl);
}

#define PARAMETERS_1(Value) Value x
#define PARAMETERS_2(Value) Value x, Value y
#define PARAMETERS_3(Value) Value x, Value y, Value z
#define PARAMETERS_4(Value) Value x, Value y, Value z, Value w

#define VECTOR_CALL(name, count, Value, set)                                                       \
   void api::VertexAttrib##name##v(context &gl, GLuint index, const Value *values)                 \
   {                                                                                               \
      set(gl, index, std::span<const Value>(values, count));                                       \
   }

#define BOTH_CALLS(name, count, Value, set)                                                        \
   VECTOR_CALL(name, count, Value, set)                                                            \
   void api::VertexAttrib##name(context &gl, GLuint index, PARAMETERS_##count(Value))              \
   {                                                                                               \
      VertexAttrib##name##v(gl, index, std::array{PARAMETERS_##count()}.data());                   \
   }

#define CALLS_OF_SIZE(count)                                                                       \
   BOTH_CALLS(count##s, count, GLshort, set_floats)                                                \
   BOTH_CALLS(count##f, count, GLfloat, set_floats)                                                \
   BOTH_CALLS(count##d, count, GLdouble, set_floats)                                               \
   BOTH_CALLS(I##count##i, count, GLint, set_integers)                                             \
   BOTH_CALLS(I##count##ui, count, GLuint, set_integers)                                           \
   BOTH_CALLS(L##count##d, count, GLdouble, set_doubles)                                           \
   void api::VertexAttribP##count##ui(context &gl, GLuint index, GLenum type,                      \
                                      GLboolean is_normalized, GLuint value)                       \
   {                                                                                               \
      set_packed(gl, index, count, type, is_normalized, value);                                    \
   }                                                                                               \
   void api::VertexAttribP##count##uiv(context &gl, GLuint index, GLenum type,                     \
                                       GLboolean is_normalized, const GLuint *value)               \
   {                                                                                               \
      set_packed(gl, index, count, type, is_normalized, *value);                                   \
   }

CALLS_OF_SIZE(1)
CALLS_OF_SIZE(2)
CALLS_OF_SIZE(3)
CALLS_OF_SIZE(4)
VECTOR_CALL(4b, 4, GLbyte, set_floats)
VECTOR_CALL(4i, 4, GLint, set_floats)
VECTOR_CALL(4ub, 4, GLubyte, set_floats)
VECTOR_CALL(4us, 4, GLushort, set_floats)
VECTOR_CALL(4ui, 4, GLuint, set_floats)
VECTOR_CALL(4Nb, 4, GLbyte, set_normalized)
VECTOR_CALL(4Ns, 4, GLshort, set_normalized)
VECTOR_CALL(4Ni, 4, GLint, set_normalized)
BOTH_CALLS(4Nub, 4, GLubyte, set_normalized)
VECTOR_CALL(4Nus, 4, GLushort, set_normalized)
VECTOR_CALL(4Nui, 4, GLuint, set_normalized)
VECTOR_CALL(I4b, 4, GLbyte, set_integers)
VECTOR_CALL(I4s, 4, GLshort, set_integers)
VECTOR_CALL(I4ub, 4, GLubyte, set_integers)
VECTOR_CALL(I4us, 4, GLushort, set_integers)

} // namespace tepui::gl
