// The arrays of the conventional attributes

#include "gallium/frontends/gl/compat/compatibility.h"

namespace tepui::gl {
namespace {

struct conventional_array {
   attribute_slot slot;
   GLint least_size;
   /// The enumerants of its state; 0 where there is none.
   GLenum enabled, size, type, stride, buffer, pointer, current;
};

#define ARRAY_STATE(NAME, size)                                                                    \
   GL_##NAME##_ARRAY, size, GL_##NAME##_ARRAY_TYPE, GL_##NAME##_ARRAY_STRIDE,                      \
      GL_##NAME##_ARRAY_BUFFER_BINDING, GL_##NAME##_ARRAY_POINTER

constexpr conventional_array conventional_arrays[] = {
   {position_slot, 2, ARRAY_STATE(VERTEX, GL_VERTEX_ARRAY_SIZE), 0},
   {normal_slot, 3, ARRAY_STATE(NORMAL, 0), GL_CURRENT_NORMAL},
   {color_slot, 3, ARRAY_STATE(COLOR, GL_COLOR_ARRAY_SIZE), GL_CURRENT_COLOR},
   {secondary_color_slot, 3, ARRAY_STATE(SECONDARY_COLOR, GL_SECONDARY_COLOR_ARRAY_SIZE),
    GL_CURRENT_SECONDARY_COLOR},
   {fog_coordinate_slot, 1, ARRAY_STATE(FOG_COORD, 0), GL_CURRENT_FOG_COORD},
   {first_texture_coordinate_slot, 1, ARRAY_STATE(TEXTURE_COORD, GL_TEXTURE_COORD_ARRAY_SIZE),
    GL_CURRENT_TEXTURE_COORDS},
};

#undef ARRAY_STATE

unsigned slot_of(const context &gl, attribute_slot first)
{
   return first + (first == first_texture_coordinate_slot ? gl.compatibility->client_unit : 0);
}

void set_array(context &gl, attribute_slot first, GLint size, GLenum type, GLsizei stride,
               const void *pointer)
{
   const bool is_color = first == color_slot || first == secondary_color_slot;
   const bool is_unsigned = is_any_of(type, GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_UNSIGNED_INT);
   const bool is_float = is_any_of(type, GL_HALF_FLOAT, GL_FLOAT, GL_DOUBLE);
   const bool is_packed = is_any_of(type, GL_INT_2_10_10_10_REV, GL_UNSIGNED_INT_2_10_10_10_REV);
   const bool is_fraction = is_color || first == normal_slot;
   const bool is_integer = is_any_of(type, GL_SHORT, GL_INT) || (type == GL_BYTE && is_fraction) ||
                           (is_unsigned && is_color);
   if (!is_float && (first == fog_coordinate_slot || !(is_integer || is_packed)))
      fail_enum("type for this array", type);
   const GLint least =
      std::ranges::find(conventional_arrays, first, &conventional_array::slot)->least_size;
   check_value(size == GL_BGRA ? is_color : size >= least, "the array cannot have that size");
   set_attribute_pointer(gl, slot_of(gl, first),
                         {.size = first == normal_slot && is_packed ? 4 : size,
                          .type = type,
                          .is_normalized = is_fraction},
                         stride, pointer);
}

void enable_array(context &gl, GLenum name, bool is_enabled)
{
   const auto *found = std::ranges::find(conventional_arrays, name, &conventional_array::enabled);
   if (is_any_of(name, GL_INDEX_ARRAY, GL_EDGE_FLAG_ARRAY))
      return check_operation(!is_enabled,
                             "the array is outside Tepui's subset of the compatibility profile");
   if (found == std::end(conventional_arrays))
      fail_enum("client array", name);
   enable_attribute(gl, *gl.arrays, slot_of(gl, found->slot), is_enabled);
}

state_value current_value(context &gl, attribute_slot first)
{
   if (first == first_texture_coordinate_slot) {
      active_fixed_unit(gl);
      return gl.current_attributes[first + gl.active_texture].floats;
   }
   const std::span<const float> values = gl.current_attributes[first].floats;
   if (first == fog_coordinate_slot)
      return values[0];
   return state_value(values.first(first == normal_slot ? 3 : 4)).normalized();
}

/// The sizes are those of the arrays in their order in memory; 0 for one that is absent.
struct interleaved_format {
   GLenum name;
   GLint coordinates, colors, normals, positions;
   GLenum color_type = GL_FLOAT;
};

constexpr interleaved_format interleaved_formats[] = {
   {GL_V2F, 0, 0, 0, 2},
   {GL_V3F, 0, 0, 0, 3},
   {GL_C4UB_V2F, 0, 4, 0, 2, GL_UNSIGNED_BYTE},
   {GL_C4UB_V3F, 0, 4, 0, 3, GL_UNSIGNED_BYTE},
   {GL_C3F_V3F, 0, 3, 0, 3},
   {GL_N3F_V3F, 0, 0, 3, 3},
   {GL_C4F_N3F_V3F, 0, 4, 3, 3},
   {GL_T2F_V3F, 2, 0, 0, 3},
   {GL_T4F_V4F, 4, 0, 0, 4},
   {GL_T2F_C4UB_V3F, 2, 4, 0, 3, GL_UNSIGNED_BYTE},
   {GL_T2F_C3F_V3F, 2, 3, 0, 3},
   {GL_T2F_N3F_V3F, 2, 0, 3, 3},
   {GL_T2F_C4F_N3F_V3F, 2, 4, 3, 3},
   {GL_T4F_C4F_N3F_V4F, 4, 4, 3, 4},
};

} // namespace

state_value query_client_state(context &gl, GLenum name)
{
   if (name == 0)
      return {};
   if (name == GL_CLIENT_ACTIVE_TEXTURE)
      return GL_TEXTURE0 + gl.compatibility->client_unit;
   for (const conventional_array &array : conventional_arrays) {
      const unsigned slot = slot_of(gl, array.slot);
      const attribute_array &attribute = gl.arrays->attributes[slot];
      if (name == array.enabled)
         return bool(gl.arrays->enabled >> slot & 1);
      if (name == array.size)
         return attribute.format.size;
      if (name == array.type)
         return attribute.format.type;
      if (name == array.stride)
         return attribute.given_stride;
      if (name == array.buffer)
         return name_of(gl.arrays->bindings[slot].source);
      if (name == array.current)
         return current_value(gl, array.slot);
   }
   return {};
}

bool query_array_pointer(context &gl, GLenum name, void **pointer)
{
   const auto *found = std::ranges::find(conventional_arrays, name, &conventional_array::pointer);
   if (!gl.compatibility || found == std::end(conventional_arrays))
      return false;
   *pointer = const_cast<void *>(gl.arrays->attributes[slot_of(gl, found->slot)].pointer);
   return true;
}

void api::ClientActiveTexture(context &gl, GLenum unit)
{
   if (unit - GL_TEXTURE0 >= limits::max_texture_coords)
      fail_enum("texture unit", unit);
   gl.compatibility->client_unit = unit - GL_TEXTURE0;
}

void api::EnableClientState(context &gl, GLenum name)
{
   enable_array(gl, name, true);
}

void api::DisableClientState(context &gl, GLenum name)
{
   enable_array(gl, name, false);
}

void api::VertexPointer(context &gl, GLint size, GLenum type, GLsizei stride, const void *pointer)
{
   set_array(gl, position_slot, size, type, stride, pointer);
}

void api::NormalPointer(context &gl, GLenum type, GLsizei stride, const void *pointer)
{
   set_array(gl, normal_slot, 3, type, stride, pointer);
}

void api::ColorPointer(context &gl, GLint size, GLenum type, GLsizei stride, const void *pointer)
{
   set_array(gl, color_slot, size, type, stride, pointer);
}

void api::SecondaryColorPointer(context &gl, GLint size, GLenum type, GLsizei stride,
                                const void *pointer)
{
   set_array(gl, secondary_color_slot, size, type, stride, pointer);
}

void api::FogCoordPointer(context &gl, GLenum type, GLsizei stride, const void *pointer)
{
   set_array(gl, fog_coordinate_slot, 1, type, stride, pointer);
}

void api::TexCoordPointer(context &gl, GLint size, GLenum type, GLsizei stride, const void *pointer)
{
   set_array(gl, first_texture_coordinate_slot, size, type, stride, pointer);
}

void api::InterleavedArrays(context &gl, GLenum name, GLsizei stride, const void *pointer)
{
   const auto *format = std::ranges::find(interleaved_formats, name, &interleaved_format::name);
   if (format == std::end(interleaved_formats))
      fail_enum("interleaved format", name);
   check_value(stride >= 0, "the stride is negative");
   const GLsizei color_bytes = format->colors * (format->color_type == GL_FLOAT ? 4 : 1);
   if (stride == 0)
      stride = color_bytes + 4 * (format->coordinates + format->normals + format->positions);

   auto address = reinterpret_cast<uintptr_t>(pointer);
   const auto place = [&](attribute_slot first, GLint size, GLenum type = GL_FLOAT) {
      if (size != 0)
         set_array(gl, first, size, type, stride, reinterpret_cast<const void *>(address));
      enable_attribute(gl, *gl.arrays, slot_of(gl, first), size != 0);
      address += first == color_slot ? color_bytes : 4 * size;
   };
   place(first_texture_coordinate_slot, format->coordinates);
   place(color_slot, format->colors, format->color_type);
   place(normal_slot, format->normals);
   place(position_slot, format->positions);
   place(secondary_color_slot, 0);
   place(fog_coordinate_slot, 0);
}

} // namespace tepui::gl
