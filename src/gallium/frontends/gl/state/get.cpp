// glGet*.

#include "gallium/frontends/gl/draw/feedback.h"
#include "gallium/frontends/gl/framebuffers/framebuffer.h"
#include "gallium/frontends/gl/program_interface.h"
#include "gallium/frontends/gl/state/constants.h"
#include "gallium/frontends/gl/state/switches.h"

namespace tepui::gl {
namespace {

/// It fails if the index is too high.
template <typename Array>
const auto &element_at(const Array &elements, GLuint index)
{
   check_value(index < std::size(elements), "the state has no such index");
   return elements[index];
}

/// What may also be asked for without an index, which is then 0.
state_value query_per_target(const context &gl, GLenum name, GLuint index)
{
   const auto blend = [&]() -> auto & { return element_at(gl.color.buffers, index); };
   const auto viewport = [&]() -> auto & { return element_at(gl.viewports, index); };
   switch (name) {
   case GL_VIEWPORT: return viewport().box;
   case GL_SCISSOR_BOX: return viewport().scissor;
   case GL_DEPTH_RANGE: return state_value(viewport().depth_range).normalized();
   case GL_BLEND_EQUATION_RGB: return blend().color_equation;
   case GL_BLEND_EQUATION_ALPHA: return blend().alpha_equation;
   case GL_BLEND_SRC:
   case GL_BLEND_SRC_RGB: return blend().source_color;
   case GL_BLEND_DST:
   case GL_BLEND_DST_RGB: return blend().destination_color;
   case GL_BLEND_SRC_ALPHA: return blend().source_alpha;
   case GL_BLEND_DST_ALPHA: return blend().destination_alpha;
   case GL_COLOR_WRITEMASK: {
      const unsigned mask = blend().write_mask;
      return state_value::of(mask & 1, mask >> 1 & 1, mask >> 2 & 1, mask >> 3);
   }
   default: return {};
   }
}

state_value query_texture_unit(const context &gl, GLenum name, GLuint index)
{
   if (name == GL_SAMPLER_BINDING)
      return name_of(element_at(gl.texture_units, index).sampler_object);
   for (unsigned target = 0; target < texture_target_count; target++) {
      if (info_of(texture_target(target)).binding == name)
         return name_of(element_at(gl.texture_units, index).textures[target]);
   }
   return {};
}

state_value query_indexed_buffer(context &gl, GLenum name, GLuint index)
{
   constexpr GLenum names[][4] = {
      {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START,
       GL_UNIFORM_BUFFER_SIZE},
      {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
       GL_SHADER_STORAGE_BUFFER_SIZE},
      {GL_ATOMIC_COUNTER_BUFFER, GL_ATOMIC_COUNTER_BUFFER_BINDING, GL_ATOMIC_COUNTER_BUFFER_START,
       GL_ATOMIC_COUNTER_BUFFER_SIZE},
      {GL_TRANSFORM_FEEDBACK_BUFFER, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING,
       GL_TRANSFORM_FEEDBACK_BUFFER_START, GL_TRANSFORM_FEEDBACK_BUFFER_SIZE},
   };
   for (const auto &[target, binding, start, size] : names) {
      if (is_any_of(name, binding, start, size)) {
         const buffer_binding &bound = element_at(indexed_bindings(gl, target), index);
         return name == binding ? GLintptr(name_of(bound.source))
                : name == start ? bound.offset
                                : bound.size;
      }
   }
   return {};
}

state_value query_indexed(context &gl, GLenum given, GLuint index)
{
   const GLenum name = gl.known(given);
   const auto image = [&]() -> auto & { return element_at(gl.image_units, index); };
   switch (name) {
   case GL_IMAGE_BINDING_NAME: return name_of(image().source);
   case GL_IMAGE_BINDING_LEVEL: return image().level;
   case GL_IMAGE_BINDING_LAYERED: return image().is_layered;
   case GL_IMAGE_BINDING_LAYER: return image().layer;
   case GL_IMAGE_BINDING_ACCESS: return image().access;
   case GL_IMAGE_BINDING_FORMAT: return image().format;
   case GL_SAMPLE_MASK_VALUE: return element_at(std::span(&gl.multisample.mask, 1), index);
   case GL_MAX_COMPUTE_WORK_GROUP_COUNT:
      return element_at(limits::max_compute_work_group_count, index);
   case GL_MAX_COMPUTE_WORK_GROUP_SIZE:
      return element_at(limits::max_compute_work_group_size, index);
   default: break;
   }
   if (const std::optional<bool> is_on = query_switch(gl, name, index))
      return *is_on;
   state_value value = query_per_target(gl, name, index);
   value = value ? value : query_indexed_buffer(gl, name, index);
   value = value ? value : query_array_binding(*gl.arrays, index, name);
   return value ? value : query_texture_unit(gl, name, index);
}

state_value query_rasterization(const context &gl, GLenum name)
{
   const raster_settings &raster = gl.raster;
   switch (name) {
   case GL_PRIMITIVE_RESTART_INDEX: return gl.assembly.restart_index;
   case GL_PROVOKING_VERTEX: return gl.assembly.provoking_vertex;
   case GL_PATCH_VERTICES: return gl.assembly.patch_vertices;
   case GL_PATCH_DEFAULT_OUTER_LEVEL: return gl.assembly.outer_levels;
   case GL_PATCH_DEFAULT_INNER_LEVEL: return gl.assembly.inner_levels;
   case GL_PRIMITIVE_BOUNDING_BOX: return gl.assembly.bounding_box;
   case GL_CULL_FACE_MODE: return raster.culled_face;
   case GL_FRONT_FACE: return raster.front_face;
   case GL_POLYGON_MODE: return raster.polygon_modes;
   case GL_CLIP_ORIGIN: return raster.clip_origin;
   case GL_CLIP_DEPTH_MODE: return raster.clip_depth;
   case GL_POLYGON_OFFSET_FACTOR: return raster.offset_factor;
   case GL_POLYGON_OFFSET_UNITS: return raster.offset_units;
   case GL_POLYGON_OFFSET_CLAMP: return raster.offset_clamp;
   case GL_LINE_WIDTH: return raster.line_width;
   case GL_LINE_STIPPLE_REPEAT: return raster.stipple_factor;
   case GL_LINE_STIPPLE_PATTERN: return raster.stipple_pattern;
   case GL_POINT_SIZE: return raster.point_size;
   case GL_POINT_FADE_THRESHOLD_SIZE: return raster.point_fade_threshold;
   case GL_POINT_SPRITE_COORD_ORIGIN: return raster.sprite_origin;
   case GL_SAMPLE_COVERAGE_VALUE: return gl.multisample.coverage;
   case GL_SAMPLE_COVERAGE_INVERT: return gl.multisample.inverts_coverage;
   case GL_MIN_SAMPLE_SHADING_VALUE: return gl.multisample.min_shading;
   default: return {};
   }
}

GLint stencil_reference(const context &gl, const stencil_settings &face)
{
   const bool has_stencil = gl.draw_framebuffer->attachments[stencil_attachment].source();
   return std::clamp(face.reference, 0, has_stencil ? 0xff : 0);
}

state_value query_fragment_operations(const context &gl, GLenum name)
{
   const auto &[front, back] = gl.depth_stencil.faces;
   switch (name) {
   case GL_DEPTH_FUNC: return gl.depth_stencil.depth_comparison;
   case GL_DEPTH_WRITEMASK: return gl.depth_stencil.writes_depth;
   case GL_STENCIL_FUNC: return front.comparison;
   case GL_STENCIL_REF: return stencil_reference(gl, front);
   case GL_STENCIL_VALUE_MASK: return front.value_mask;
   case GL_STENCIL_WRITEMASK: return front.write_mask;
   case GL_STENCIL_FAIL: return front.on_fail;
   case GL_STENCIL_PASS_DEPTH_FAIL: return front.on_depth_fail;
   case GL_STENCIL_PASS_DEPTH_PASS: return front.on_pass;
   case GL_STENCIL_BACK_FUNC: return back.comparison;
   case GL_STENCIL_BACK_REF: return stencil_reference(gl, back);
   case GL_STENCIL_BACK_VALUE_MASK: return back.value_mask;
   case GL_STENCIL_BACK_WRITEMASK: return back.write_mask;
   case GL_STENCIL_BACK_FAIL: return back.on_fail;
   case GL_STENCIL_BACK_PASS_DEPTH_FAIL: return back.on_depth_fail;
   case GL_STENCIL_BACK_PASS_DEPTH_PASS: return back.on_pass;
   case GL_BLEND_COLOR: return query_color(gl, gl.color.constant);
   case GL_LOGIC_OP_MODE: return gl.color.logic_operation;
   case GL_CLAMP_READ_COLOR: return gl.color.clamps_reads;
   case GL_CLAMP_VERTEX_COLOR: return gl.color.clamps_vertices;
   case GL_CLAMP_FRAGMENT_COLOR: return gl.color.clamps_fragments;
   case GL_COLOR_CLEAR_VALUE: return query_color(gl, std::to_array(gl.clear.color.float32));
   case GL_DEPTH_CLEAR_VALUE: return state_value(gl.clear.depth).normalized();
   case GL_STENCIL_CLEAR_VALUE: return gl.clear.stencil;
   default: return {};
   }
}

state_value query_bindings(context &gl, GLenum name)
{
   switch (name) {
   case GL_ACTIVE_TEXTURE: return GL_TEXTURE0 + gl.active_texture;
   case GL_VERTEX_ARRAY_BINDING: return gl.arrays->name;
   case GL_ELEMENT_ARRAY_BUFFER_BINDING: return name_of(gl.arrays->indices);
   case GL_DRAW_FRAMEBUFFER_BINDING: return gl.draw_framebuffer->name;
   case GL_READ_FRAMEBUFFER_BINDING: return gl.read_framebuffer->name;
   case GL_RENDERBUFFER_BINDING: return name_of(gl.bound_renderbuffer);
   case GL_TRANSFORM_FEEDBACK_BINDING: return gl.feedback->name;
   case GL_TRANSFORM_FEEDBACK_ACTIVE: return gl.feedback->is_active;
   case GL_TRANSFORM_FEEDBACK_PAUSED: return gl.feedback->is_paused;
   case GL_DEBUG_LOGGED_MESSAGES: return gl.debug.log.size();
   case GL_DEBUG_NEXT_LOGGED_MESSAGE_LENGTH:
      return gl.debug.log.empty() ? 0 : gl.debug.log.front().text.size() + 1;
   case GL_DEBUG_GROUP_STACK_DEPTH: return gl.debug.groups.size();
   case GL_TEXTURE_BUFFER_FORMAT_ARB:
      return bound_texture(gl, {texture_target::buffer}).buffer_format->name;
   case GL_TEXTURE_BUFFER_DATA_STORE_BINDING:
      return name_of(bound_texture(gl, {texture_target::buffer}).texel_buffer.source);
   case GL_TIMESTAMP: return gl.device.timestamp();
   default: break;
   }
   if (const std::shared_ptr<buffer> *bound = find_buffer_binding(gl, name))
      return name_of(*bound);
   if (const GLint *stored = find_pixel_store(gl, name))
      return *stored;
   if (is_hint(gl, name))
      return gl.hints.contains(name) ? gl.hints.at(name) : GL_DONT_CARE;
   return query_texture_unit(gl, name, gl.active_texture);
}

state_value query_state(context &gl, GLenum given)
{
   if (const std::optional<bool> is_on = query_switch(gl, given))
      return *is_on;
   const GLenum name = gl.known(given);
   state_value value = query_per_target(gl, name, 0);
   value = value ? value : query_bindings(gl, name);
   value = value ? value : query_rasterization(gl, name);
   value = value ? value : query_fragment_operations(gl, name);
   value =
      value ? value : query_framebuffer_state(gl, *gl.draw_framebuffer, *gl.read_framebuffer, name);
   value = value ? value : query_program_state(gl, name);
   return value ? value : query_constant(gl, name);
}

} // namespace

#define GET_CALLS(kind, Value)                                                                     \
   void api::Get##kind##v(context &gl, GLenum name, Value *values)                                 \
   {                                                                                               \
      query_state(gl, name).store(name, values);                                                   \
   }                                                                                               \
   void api::Get##kind##i_v(context &gl, GLenum name, GLuint index, Value *values)                 \
   {                                                                                               \
      query_indexed(gl, name, index).store(name, values);                                          \
   }

GET_CALLS(Boolean, GLboolean)
GET_CALLS(Integer, GLint)
GET_CALLS(Integer64, GLint64)
GET_CALLS(Float, GLfloat)
GET_CALLS(Double, GLdouble)

void api::GetPointerv(context &gl, GLenum name, void **pointer)
{
   if (name == GL_DEBUG_CALLBACK_FUNCTION)
      *pointer = reinterpret_cast<void *>(gl.debug.callback);
   else if (name == GL_DEBUG_CALLBACK_USER_PARAM)
      *pointer = const_cast<void *>(gl.debug.callback_data);
   else if (!query_array_pointer(gl, name, pointer))
      fail_enum("pointer", name);
}

} // namespace tepui::gl
