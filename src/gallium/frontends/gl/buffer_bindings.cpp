// The names of buffers, and where they are bound.

#include "gallium/frontends/gl/draw/feedback.h"

namespace tepui::gl {
namespace {

struct target_row {
   GLenum target;
   GLenum binding;
   std::shared_ptr<buffer> buffer_targets::*member;
};

constexpr target_row buffer_target_rows[] = {
   {GL_ARRAY_BUFFER, GL_ARRAY_BUFFER_BINDING, &buffer_targets::array},
   {GL_UNIFORM_BUFFER, GL_UNIFORM_BUFFER_BINDING, &buffer_targets::uniform},
   {GL_ATOMIC_COUNTER_BUFFER, GL_ATOMIC_COUNTER_BUFFER_BINDING, &buffer_targets::atomic_counter},
   {GL_COPY_READ_BUFFER, GL_COPY_READ_BUFFER_BINDING, &buffer_targets::copy_read},
   {GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER_BINDING, &buffer_targets::copy_write},
   {GL_DISPATCH_INDIRECT_BUFFER, GL_DISPATCH_INDIRECT_BUFFER_BINDING,
    &buffer_targets::dispatch_indirect},
   {GL_DRAW_INDIRECT_BUFFER, GL_DRAW_INDIRECT_BUFFER_BINDING, &buffer_targets::draw_indirect},
   {GL_PARAMETER_BUFFER, GL_PARAMETER_BUFFER_BINDING, &buffer_targets::parameter},
   {GL_PIXEL_PACK_BUFFER, GL_PIXEL_PACK_BUFFER_BINDING, &buffer_targets::pixel_pack},
   {GL_PIXEL_UNPACK_BUFFER, GL_PIXEL_UNPACK_BUFFER_BINDING, &buffer_targets::pixel_unpack},
   {GL_QUERY_BUFFER, GL_QUERY_BUFFER_BINDING, &buffer_targets::query_result},
   {GL_SHADER_STORAGE_BUFFER, GL_SHADER_STORAGE_BUFFER_BINDING, &buffer_targets::storage},
   {GL_TEXTURE_BUFFER, GL_TEXTURE_BUFFER_BINDING, &buffer_targets::texel},
   {GL_TRANSFORM_FEEDBACK_BUFFER, GL_TRANSFORM_FEEDBACK_BUFFER_BINDING, &buffer_targets::feedback},
};

std::shared_ptr<buffer> &buffer_target(context &gl, GLenum target)
{
   if (target == GL_ELEMENT_ARRAY_BUFFER)
      return gl.arrays->indices;
   const auto found = std::ranges::find(buffer_target_rows, gl.known(target), &target_row::target);
   if (found == std::end(buffer_target_rows))
      fail_enum("buffer target", target);
   return gl.buffers.*found->member;
}

void unbind_buffer(context &gl, const std::shared_ptr<buffer> &deleted)
{
   const auto unbind = [&](std::shared_ptr<buffer> &bound) {
      if (bound == deleted)
         bound = nullptr;
   };
   for (const target_row &row : buffer_target_rows) {
      unbind(gl.buffers.*row.member);
      for (buffer_binding &binding : indexed_bindings(gl, row.target)) {
         if (binding.source == deleted)
            binding = {};
      }
   }
   unbind(gl.arrays->indices);
   for (array_binding &binding : gl.arrays->bindings)
      unbind(binding.source);
   gl.invalidate(dirty_vertex_arrays | dirty_buffers);
}

std::span<buffer_binding> bindable_range(context &gl, GLenum target)
{
   const std::span<buffer_binding> bindings = indexed_bindings(gl, target);
   if (bindings.empty())
      fail_enum("target with indices", target);
   check_operation(target != GL_TRANSFORM_FEEDBACK_BUFFER || !gl.feedback->is_active,
                   "transform feedback is active");
   gl.invalidate(dirty_buffers);
   return bindings;
}

/// No size is the whole buffer.
void check_bound_range(GLenum target, GLintptr offset, std::optional<GLsizeiptr> size)
{
   const bool is_feedback = target == GL_TRANSFORM_FEEDBACK_BUFFER;
   const int alignment =
      is_feedback || target == GL_ATOMIC_COUNTER_BUFFER ? 4 : limits::buffer_offset_alignment;
   check_value(offset >= 0 && size.value_or(1) > 0, "the range is negative or empty");
   check_value(offset % alignment == 0 && (!is_feedback || size.value_or(0) % 4 == 0),
               "the range is not aligned");
}

void bind_indexed(context &gl, GLenum target, GLuint index, GLuint name, GLintptr offset,
                  std::optional<GLsizeiptr> size)
{
   const std::span<buffer_binding> bindings = bindable_range(gl, target);
   check_value(index < bindings.size(), "there is no such binding");
   if (name)
      check_bound_range(target, offset, size);
   const std::shared_ptr<buffer> &bound = gl.shared->buffers.realize(name, gl.is_core());
   bindings[index] = bound ? buffer_binding{bound, offset, size.value_or(0)} : buffer_binding();
   buffer_target(gl, target) = bound;
}

void bind_feedback_buffer(context &gl, GLuint owner, GLuint index, GLuint name, GLintptr offset,
                          std::optional<GLsizeiptr> size)
{
   feedback_object &target = named_feedback(gl, owner);
   const std::shared_ptr<buffer> bound =
      name ? gl.shared->buffers.at(name, GL_INVALID_VALUE) : nullptr;
   check_operation(!target.is_active, "transform feedback is active");
   check_value(index < target.buffers.size(), "there is no such binding");
   check_bound_range(GL_TRANSFORM_FEEDBACK_BUFFER, offset, size);
   target.buffers[index] = {bound, offset, size.value_or(0)};
}

} // namespace

const std::shared_ptr<buffer> *find_buffer_binding(const context &gl, GLenum binding)
{
   const auto found = std::ranges::find(buffer_target_rows, binding, &target_row::binding);
   return found == std::end(buffer_target_rows) ? nullptr : &(gl.buffers.*found->member);
}

buffer &bound_buffer(context &gl, GLenum target)
{
   buffer *bound = buffer_target(gl, target).get();
   check_operation(bound, "no buffer is bound to the target");
   return *bound;
}

std::span<buffer_binding> indexed_bindings(context &gl, GLenum target)
{
   switch (gl.known(target)) {
   case GL_UNIFORM_BUFFER: return gl.uniform_buffers;
   case GL_SHADER_STORAGE_BUFFER: return gl.storage_buffers;
   case GL_ATOMIC_COUNTER_BUFFER: return gl.counter_buffers;
   case GL_TRANSFORM_FEEDBACK_BUFFER: return gl.feedback->buffers;
   default: return {};
   }
}

void api::GenBuffers(context &gl, GLsizei count, GLuint *names)
{
   gl.shared->buffers.reserve(count, names);
}

void api::CreateBuffers(context &gl, GLsizei count, GLuint *names)
{
   gl.shared->buffers.create(count, names);
}

void api::DeleteBuffers(context &gl, GLsizei count, const GLuint *names)
{
   for (const GLuint name : counted(count, names)) {
      if (const std::shared_ptr<buffer> deleted = gl.shared->buffers.remove(name)) {
         deleted->mapping = {};
         unbind_buffer(gl, deleted);
      }
   }
}

GLboolean api::IsBuffer(context &gl, GLuint name)
{
   return gl.shared->buffers.find(name) != nullptr;
}

void api::BindBuffer(context &gl, GLenum target, GLuint name)
{
   std::shared_ptr<buffer> &bound = buffer_target(gl, target);
   bound = gl.shared->buffers.realize(name, gl.is_core());
}

void api::BindBufferBase(context &gl, GLenum target, GLuint index, GLuint name)
{
   bind_indexed(gl, target, index, name, 0, {});
}

void api::BindBufferRange(context &gl, GLenum target, GLuint index, GLuint name, GLintptr offset,
                          GLsizeiptr size)
{
   bind_indexed(gl, target, index, name, offset, size);
}

void api::BindBufferOffsetEXT(context &gl, GLenum target, GLuint index, GLuint name,
                              GLintptr offset)
{
   if (target != GL_TRANSFORM_FEEDBACK_BUFFER)
      fail_enum("target", target);
   bind_indexed(gl, target, index, name, offset, {});
}

void api::BindBuffersRange(context &gl, GLenum target, GLuint first, GLsizei count,
                           const GLuint *names, const GLintptr *offsets, const GLsizeiptr *sizes)
{
   const std::span<buffer_binding> bindings = bindable_range(gl, target);
   bind_each(gl, first, count, bindings.size(), [&](unsigned index) {
      buffer_binding binding;
      if (names && names[index]) {
         if (offsets)
            check_bound_range(target, offsets[index], sizes[index]);
         binding = {gl.shared->buffers.at(names[index]), offsets ? offsets[index] : 0,
                    offsets ? sizes[index] : 0};
      }
      bindings[first + index] = binding;
   });
}

void api::BindBuffersBase(context &gl, GLenum target, GLuint first, GLsizei count,
                          const GLuint *names)
{
   BindBuffersRange(gl, target, first, count, names, nullptr, nullptr);
}

void api::TransformFeedbackBufferBase(context &gl, GLuint owner, GLuint index, GLuint name)
{
   bind_feedback_buffer(gl, owner, index, name, 0, {});
}

void api::TransformFeedbackBufferRange(context &gl, GLuint owner, GLuint index, GLuint name,
                                       GLintptr offset, GLsizeiptr size)
{
   bind_feedback_buffer(gl, owner, index, name, offset, size);
}

} // namespace tepui::gl
