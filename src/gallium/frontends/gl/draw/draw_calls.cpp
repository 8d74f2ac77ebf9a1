// The calls that draw and dispatch, and those that order them.

#include "gallium/frontends/gl/draw/draw.h"
#include "gallium/frontends/gl/draw/feedback.h"

namespace tepui::gl {
namespace {

draw_command start_draw(context &gl, GLenum mode, GLenum type = draw_command::no_indices)
{
   return {gl, bound_arrays(gl), mode, type};
}

uint32_t check_count(GLsizei count)
{
   check_value(count >= 0, "a count is negative");
   return count;
}

void check_indirect_buffer(const std::shared_ptr<buffer> &source, GLintptr offset, uint64_t size)
{
   check_value(offset >= 0 && offset % 4 == 0, "the offset is negative or not a multiple of four");
   check_operation(source != nullptr, "no buffer has the parameters");
   check_operation(!source->is_locked(), "the parameters' buffer is mapped");
   check_operation(uint64_t(offset) + size <= uint64_t(source->size),
                   "the parameters are outside their buffer");
}

void draw_indirect(context &gl, GLenum mode, GLenum type, const void *indirect, GLsizei count,
                   GLsizei stride, std::optional<GLintptr> count_offset = {})
{
   const bool is_indexed = type != draw_command::no_indices;
   const auto offset = reinterpret_cast<GLintptr>(indirect);
   const uint32_t bytes =
      is_indexed ? sizeof(VkDrawIndexedIndirectCommand) : sizeof(VkDrawIndirectCommand);
   check_count(count);
   check_value(stride >= 0 && stride % 4 == 0, "the stride is negative or not a multiple of four");
   const uint32_t step = stride ? stride : bytes;
   draw_command command = start_draw(gl, mode, type);
   check_operation(!is_indexed || gl.arrays->indices, "there is no index buffer");
   if (gl.is_es()) {
      check_operation(gl.arrays != gl.default_arrays, "no vertex array object is bound");
      for (unsigned slot = 0; slot < limits::max_vertex_attribs; slot++)
         check_operation(!(gl.arrays->enabled >> slot & 1) ||
                            gl.arrays->bindings[gl.arrays->attributes[slot].binding].source,
                         "an enabled array has no buffer");
   }
   if (gl.buffers.draw_indirect || !gl.is_compatibility() || count_offset || !indirect)
      check_indirect_buffer(gl.buffers.draw_indirect, offset,
                            count ? uint64_t(count - 1) * step + bytes : 0);
   if (count_offset)
      check_indirect_buffer(gl.buffers.parameter, *count_offset, sizeof(uint32_t));
   command.draw_indirect(offset, count, step, count_offset);
}

gallium::encoder &prepare_dispatch(context &gl)
{
   gl.commands.flush_if_large();
   bind_compute_pipeline(gl);
   gl.dirty_for_compute = 0;
   return gl.commands.outside_scope();
}

/// Outside a scope the command stream orders everything.
void order_draws(context &gl)
{
   if (gl.commands.is_rendering())
      gl.commands.encoder().barrier({});
}

} // namespace

void api::DrawArraysInstancedBaseInstance(context &gl, GLenum mode, GLint first, GLsizei count,
                                          GLsizei instances, GLuint base_instance)
{
   const draw_range range{check_count(first), check_count(count), check_count(instances), 0,
                          base_instance};
   start_draw(gl, mode).draw(range);
}

void api::DrawArraysInstanced(context &gl, GLenum mode, GLint first, GLsizei count,
                              GLsizei instances)
{
   DrawArraysInstancedBaseInstance(gl, mode, first, count, instances, 0);
}

void api::DrawArrays(context &gl, GLenum mode, GLint first, GLsizei count)
{
   DrawArraysInstancedBaseInstance(gl, mode, first, count, 1, 0);
}

void api::MultiDrawArrays(context &gl, GLenum mode, const GLint *firsts, const GLsizei *counts,
                          GLsizei draws)
{
   for (uint32_t index = 0; index < check_count(draws); index++)
      check_count(std::min(firsts[index], counts[index]));
   draw_command command = start_draw(gl, mode);
   for (uint32_t index = 0; index < uint32_t(draws); index++)
      command.draw({uint32_t(firsts[index]), uint32_t(counts[index]), 1, 0, 0, index});
}

void api::DrawElementsInstancedBaseVertexBaseInstance(context &gl, GLenum mode, GLsizei count,
                                                      GLenum type, const void *indices,
                                                      GLsizei instances, GLint base_vertex,
                                                      GLuint base_instance)
{
   const draw_range range{reinterpret_cast<uintptr_t>(indices), check_count(count),
                          check_count(instances), base_vertex, base_instance};
   start_draw(gl, mode, type).draw(range);
}

void api::DrawElementsInstancedBaseVertex(context &gl, GLenum mode, GLsizei count, GLenum type,
                                          const void *indices, GLsizei instances, GLint base_vertex)
{
   DrawElementsInstancedBaseVertexBaseInstance(gl, mode, count, type, indices, instances,
                                               base_vertex, 0);
}

void api::DrawElementsInstancedBaseInstance(context &gl, GLenum mode, GLsizei count, GLenum type,
                                            const void *indices, GLsizei instances,
                                            GLuint base_instance)
{
   DrawElementsInstancedBaseVertexBaseInstance(gl, mode, count, type, indices, instances, 0,
                                               base_instance);
}

void api::DrawElementsInstanced(context &gl, GLenum mode, GLsizei count, GLenum type,
                                const void *indices, GLsizei instances)
{
   DrawElementsInstancedBaseVertex(gl, mode, count, type, indices, instances, 0);
}

void api::DrawElementsBaseVertex(context &gl, GLenum mode, GLsizei count, GLenum type,
                                 const void *indices, GLint base_vertex)
{
   DrawElementsInstancedBaseVertex(gl, mode, count, type, indices, 1, base_vertex);
}

void api::DrawElements(context &gl, GLenum mode, GLsizei count, GLenum type, const void *indices)
{
   DrawElementsBaseVertex(gl, mode, count, type, indices, 0);
}

void api::DrawRangeElementsBaseVertex(context &gl, GLenum mode, GLuint start, GLuint end,
                                      GLsizei count, GLenum type, const void *indices,
                                      GLint base_vertex)
{
   check_value(start <= end, "the range ends before it starts");
   DrawElementsBaseVertex(gl, mode, count, type, indices, base_vertex);
}

void api::DrawRangeElements(context &gl, GLenum mode, GLuint start, GLuint end, GLsizei count,
                            GLenum type, const void *indices)
{
   DrawRangeElementsBaseVertex(gl, mode, start, end, count, type, indices, 0);
}

void api::MultiDrawElementsBaseVertex(context &gl, GLenum mode, const GLsizei *counts, GLenum type,
                                      const void *const *indices, GLsizei draws,
                                      const GLint *base_vertices)
{
   std::ranges::for_each(counted(draws, counts), check_count);
   draw_command command = start_draw(gl, mode, type);
   for (uint32_t index = 0; index < uint32_t(draws); index++)
      command.draw({reinterpret_cast<uintptr_t>(indices[index]), uint32_t(counts[index]), 1,
                    base_vertices ? base_vertices[index] : 0, 0, index});
}

void api::MultiDrawElements(context &gl, GLenum mode, const GLsizei *counts, GLenum type,
                            const void *const *indices, GLsizei draws)
{
   MultiDrawElementsBaseVertex(gl, mode, counts, type, indices, draws, nullptr);
}

void api::DrawArraysIndirect(context &gl, GLenum mode, const void *indirect)
{
   draw_indirect(gl, mode, draw_command::no_indices, indirect, 1, 0);
}

void api::DrawElementsIndirect(context &gl, GLenum mode, GLenum type, const void *indirect)
{
   draw_indirect(gl, mode, type, indirect, 1, 0);
}

void api::MultiDrawArraysIndirect(context &gl, GLenum mode, const void *indirect, GLsizei count,
                                  GLsizei stride)
{
   draw_indirect(gl, mode, draw_command::no_indices, indirect, count, stride);
}

void api::MultiDrawElementsIndirect(context &gl, GLenum mode, GLenum type, const void *indirect,
                                    GLsizei count, GLsizei stride)
{
   draw_indirect(gl, mode, type, indirect, count, stride);
}

void api::MultiDrawArraysIndirectCount(context &gl, GLenum mode, const void *indirect,
                                       GLintptr count_offset, GLsizei count, GLsizei stride)
{
   draw_indirect(gl, mode, draw_command::no_indices, indirect, count, stride, count_offset);
}

void api::MultiDrawElementsIndirectCount(context &gl, GLenum mode, GLenum type,
                                         const void *indirect, GLintptr count_offset, GLsizei count,
                                         GLsizei stride)
{
   draw_indirect(gl, mode, type, indirect, count, stride, count_offset);
}

void api::DrawTransformFeedbackStreamInstanced(context &gl, GLenum mode, GLuint name, GLuint stream,
                                               GLsizei instances)
{
   const capture &source = named_feedback(gl, name, GL_INVALID_VALUE).last;
   check_value(stream < limits::max_vertex_streams, "there is no such stream");
   check_count(instances);
   draw_command command = start_draw(gl, mode);
   check_operation(source.counters != nullptr, "the object has never ended a capture");
   for (uint32_t index = 0; index < source.strides.size(); index++) {
      if (source.strides[index] && source.streams[index] == stream)
         return command.draw_captured(source.counters, index * sizeof(uint32_t),
                                      source.strides[index], instances);
   }
}

void api::DrawTransformFeedbackStream(context &gl, GLenum mode, GLuint name, GLuint stream)
{
   DrawTransformFeedbackStreamInstanced(gl, mode, name, stream, 1);
}

void api::DrawTransformFeedbackInstanced(context &gl, GLenum mode, GLuint name, GLsizei instances)
{
   DrawTransformFeedbackStreamInstanced(gl, mode, name, 0, instances);
}

void api::DrawTransformFeedback(context &gl, GLenum mode, GLuint name)
{
   DrawTransformFeedbackStreamInstanced(gl, mode, name, 0, 1);
}

void api::DispatchCompute(context &gl, GLuint x, GLuint y, GLuint z)
{
   const std::array<uint32_t, 3> groups{x, y, z};
   for (unsigned axis = 0; axis < 3; axis++)
      check_value(groups[axis] <= uint32_t(limits::max_compute_work_group_count[axis]),
                  "there are too many work groups");
   gallium::encoder &encoder = prepare_dispatch(gl);
   if (gl.condition_passed && x && y && z)
      encoder.dispatch({}, groups);
}

void api::DispatchComputeIndirect(context &gl, GLintptr offset)
{
   check_indirect_buffer(gl.buffers.dispatch_indirect, offset, sizeof(VkDispatchIndirectCommand));
   gallium::encoder &encoder = prepare_dispatch(gl);
   if (gl.condition_passed)
      encoder.dispatch_indirect(
         use_buffer(gl, *gl.buffers.dispatch_indirect, offset, access::read).address);
}

void api::MemoryBarrier(context &gl, GLbitfield barriers)
{
   constexpr GLbitfield unused = 0x10;
   check_value(barriers == GL_ALL_BARRIER_BITS ||
                  (barriers < 2 * GL_QUERY_BUFFER_BARRIER_BIT && !(barriers & unused)),
               "the mask has unknown bits");
   order_draws(gl);
}

void api::MemoryBarrierByRegion(context &gl, GLbitfield barriers)
{
   constexpr GLbitfield allowed = GL_ATOMIC_COUNTER_BARRIER_BIT | GL_FRAMEBUFFER_BARRIER_BIT |
                                  GL_SHADER_IMAGE_ACCESS_BARRIER_BIT |
                                  GL_SHADER_STORAGE_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT |
                                  GL_UNIFORM_BARRIER_BIT;
   check_value(barriers == GL_ALL_BARRIER_BITS || !(barriers & ~allowed),
               "the mask has unknown bits");
   order_draws(gl);
}

void api::TextureBarrier(context &gl)
{
   gl.commands.end_scope();
}

// A device that fetches from the framebuffer does so coherently.

void api::BlendBarrier(context &) {}

void api::FramebufferFetchBarrierEXT(context &) {}

} // namespace tepui::gl
