#pragma once

#include "compiler/ir/stage.h"
#include "gallium/frontends/gl/context.h"
#include "gallium/frontends/gl/state_value.h"

// Where the rest of OpenGL meets `programs/` and `compat/`.

namespace tepui::gl {

/// What a draw needs to know of the current executables, whatever their variant.
struct pipeline_summary {
   /// Bits for the attribute slots that are read, and for those of them that are not floats.
   uint32_t attributes = 0;
   uint32_t integer_attributes = 0;
   uint32_t long_attributes = 0;
   bool has_tessellation = false;
   /// GL_POINTS, GL_LINES, GL_TRIANGLES or one with adjacency; GL_INVALID_INDEX without the stage.
   GLenum geometry_input = GL_INVALID_INDEX;
   /// GL_POINTS, GL_LINES or GL_TRIANGLES; GL_INVALID_INDEX without either stage.
   GLenum tessellation_output = GL_INVALID_INDEX;
   GLenum geometry_output = GL_INVALID_INDEX;
   bool writes_point_size = false;
   /// The fixed-function stage computes it, so GL_PROGRAM_POINT_SIZE does not matter.
   bool has_fixed_point_size = false;
   /// A bit for each draw buffer that the fragment stage writes. The others are left as they are.
   uint32_t color_outputs = 0;
   /// In bytes; 0 for a buffer that captures nothing.
   std::array<uint32_t, gallium::max_feedback_buffers> feedback_strides{};
   /// The vertex stream that each buffer captures.
   std::array<uint8_t, gallium::max_feedback_buffers> feedback_streams{};
   /// The program that captures, which must not change while transform feedback is active.
   const object *feedback_program = nullptr;

   bool operator==(const pipeline_summary &) const = default;
};

struct vertex_input {
   VkFormat format = VK_FORMAT_UNDEFINED;
   /// 0 for an element for each vertex.
   uint32_t divisor = 0;
   /// 1 or 4. It divides the address and the stride.
   uint32_t alignment = 4;

   bool operator==(const vertex_input &) const = default;
};

/// What a variant depends on, beside the context's plain state.
struct draw_inputs {
   /// For the slots that are read. Each is at offset 0 of the vertex buffer with its number.
   std::array<vertex_input, attribute_slots> attributes;
   /// By draw buffer, which is the fragment output's location.
   std::array<VkFormat, gallium::max_color_attachments> color_formats{};
   /// Whether any is not normalized: what GL_FIXED_ONLY depends on.
   bool has_float_color = false;
   /// 1 without multisample buffers.
   uint32_t samples = 1;
   uint32_t width = 0;
   uint32_t height = 0;
   /// What is rasterized: GL_POINTS, GL_LINES or GL_TRIANGLES.
   GLenum primitive = GL_TRIANGLES;
   /// As the draw call gave it.
   GLenum mode = GL_TRIANGLES;
   /// Transform feedback is active and not paused.
   bool captures = false;
   bool is_indexed = false;
};

// Defined by `programs/` and `compat/`

/// Sets `programs` and `compatibility`, and the share group's `programs` if it is null.
void create_program_state(context &gl);

/// Fails as a draw must if the current programs are not valid. Null means that nothing is drawn.
/// The result is good until dirty_program or dirty_fixed_function is set.
const pipeline_summary *summarize_pipeline(context &gl);
/// Binds the variant, its sets and its constants, as far as `gl.dirty` calls for it: a change of
/// the inputs sets dirty_vertex_arrays, dirty_framebuffer or dirty_assembly. It must not flush.
void bind_graphics_pipeline(context &gl, const draw_inputs &inputs);
/// Likewise by `gl.dirty_for_compute`. It fails if there is no valid compute program.
void bind_compute_pipeline(context &gl);

/// For the names that glGet* does not find itself. It knows all the GL_MAX_* of resource_limits.
state_value query_program_state(context &gl, GLenum name);
/// For those that glEnable, glIsEnabled and glGet* do not find. A change sets dirty_fixed_function.
bool *find_fixed_function_switch(context &gl, GLenum name);
/// For glGetPointerv. Returns whether it knows the name.
bool query_array_pointer(context &gl, GLenum name, void **pointer);
/// For labels: a GL_SHADER, GL_PROGRAM or GL_PROGRAM_PIPELINE, or null.
object *find_program_object(context &gl, GLenum identifier, GLuint name);
/// Between glBegin and glEnd, once `current_attributes` has the vertex.
void emit_vertex(context &gl);

// Defined for them

/// Whether transform feedback is active and not paused.
bool is_capturing(const context &gl);
/// Whether any of the context's transform feedback objects is active with the program.
bool is_captured_from(const context &gl, const object &program);

/// Fails as a draw would.
void check_draw(context &gl, GLenum mode);
/// As glDrawArrays from 0, with other arrays than the bound ones.
void draw_vertices(context &gl, const vertex_array &arrays, GLenum mode, uint32_t count);

} // namespace tepui::gl
