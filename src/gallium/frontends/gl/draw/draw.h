#pragma once

#include "gallium/frontends/gl/framebuffers/framebuffer.h"
#include "gallium/frontends/gl/program_interface.h"

namespace tepui::gl {

/// What the last draw worked out. The context's dirty bits say which parts still hold.
struct draw_cache {
   framebuffer_layout layout;
   pipeline_summary pipeline;
   draw_inputs inputs;
   gallium::draw_state state;
   /// Whether the host has to copy or convert an array for each draw.
   bool has_host_arrays = false;
};

/// That of the draw framebuffer. It fails unless that is complete.
const framebuffer_layout &draw_layout(context &gl);

/// Brings the parts of `state` up to date that the bits name.
void translate_state(const context &gl, draw_cache &cache, uint32_t dirty);

/// The elements that a draw reads. It matters only for arrays that the host has to copy.
struct element_range {
   int64_t first_vertex = 0;
   int64_t last_vertex = -1;
   uint32_t first_instance = 0;
   uint32_t instances = 1;
};

/// Fails if an array is in a mapped buffer. It sets `has_host_arrays`, and waits for the buffers
/// that those are in.
void examine_arrays(context &gl, draw_cache &cache, const vertex_array &arrays);
/// It sets the attributes of `inputs`, and does not flush.
void bind_arrays(context &gl, draw_cache &cache, const vertex_array &arrays,
                 const element_range &range);

/// Whether the device lacks the mode.
constexpr bool needs_new_indices(GLenum mode)
{
   return is_any_of(mode, GL_LINE_LOOP, GL_QUADS, GL_QUAD_STRIP, GL_POLYGON);
}

/// Appends the triangles, or the line strip, of a run of vertices without restarts.
void split_primitives(GLenum mode, bool last_vertex_provokes, std::span<const uint32_t> vertices,
                      std::vector<uint32_t> &indices);

/// One draw's numbers.
struct draw_range {
   /// A vertex, or the `indices` argument.
   uintptr_t first;
   uint32_t count;
   uint32_t instances = 1;
   int32_t base_vertex = 0;
   uint32_t base_instance = 0;
   uint32_t draw_index = 0;
};

/// The draws of one call.
class draw_command {
public:
   static constexpr GLenum no_indices = GL_INVALID_INDEX;

   /// It fails if the state or the mode forbids drawing.
   draw_command(context &gl, const vertex_array &arrays, GLenum mode, GLenum index_type);

   void draw(const draw_range &range);
   /// From GL_DRAW_INDIRECT_BUFFER, and perhaps as many as GL_PARAMETER_BUFFER says.
   void draw_indirect(uint64_t offset, uint32_t count, uint32_t stride,
                      std::optional<uint64_t> count_offset);
   /// As many vertices as a counter of transform feedback has bytes for.
   void draw_captured(const std::shared_ptr<buffer_storage> &counters, uint32_t offset,
                      uint32_t stride, uint32_t instances);

private:
   bool needs_host() const;
   std::optional<uint32_t> restart_index() const;
   std::vector<uint32_t> read_indices(const draw_range &range) const;
   void draw_with_host(const draw_range &range);
   void draw_from_memory(const std::byte *parameters, uint32_t draw_index);
   gallium::encoder &prepare(const element_range &range, std::optional<uint32_t> restart);

   context &gl;
   draw_cache &cache;
   const vertex_array &arrays;
   const GLenum mode;
   const uint32_t index_bytes;
   bool is_skipped = false;
};

} // namespace tepui::gl
