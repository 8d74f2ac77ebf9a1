#pragma once

#include "gallium/frontends/gl/command_stream.h"
#include "gallium/frontends/gl/objects.h"

namespace tepui::gl {

struct buffer_storage : resource {
   std::unique_ptr<gallium::memory> memory;
};

std::shared_ptr<buffer_storage> allocate_storage(context &gl, uint64_t bytes);

struct buffer_mapping {
   /// 0 while it is not mapped.
   GLbitfield access = 0;
   GLintptr offset = 0;
   GLsizeiptr length = 0;
};

struct buffer : object {
   /// Null while it is empty. A write that would have to wait may replace it.
   std::shared_ptr<buffer_storage> storage;
   GLsizeiptr size = 0;
   GLenum usage = GL_STATIC_DRAW;
   bool is_immutable = false;
   GLbitfield flags = 0;
   buffer_mapping mapping;

   bool is_mapped() const { return mapping.access != 0; }
   /// A mapping that is not persistent keeps OpenGL from using it.
   bool is_locked() const { return is_mapped() && !(mapping.access & GL_MAP_PERSISTENT_BIT); }
   std::byte *data() const { return storage ? storage->memory->data : nullptr; }
};

struct buffer_binding {
   std::shared_ptr<buffer> source;
   GLintptr offset = 0;
   /// 0 for all that there is.
   GLsizeiptr size = 0;

   /// As much of the range as the buffer has now.
   GLsizeiptr available() const;
};

/// For the commands of this batch. It is empty if nothing is bound.
gallium::buffer_range use_buffer(context &gl, const buffer_binding &binding, access how);
/// From the offset to the end.
gallium::buffer_range use_buffer(context &gl, const buffer &source, uint64_t offset, access how);

/// Its bytes, once the device is done with them. This may flush.
std::byte *host_access(context &gl, const buffer &source, access how);

/// Takes GL_ARRAY_BUFFER_BINDING or the like. It is null for any other name.
const std::shared_ptr<buffer> *find_buffer_binding(const context &gl, GLenum binding);
/// The buffer that is bound to a target, which there must be.
buffer &bound_buffer(context &gl, GLenum target);
/// Empty if the target has no indexed bindings.
std::span<buffer_binding> indexed_bindings(context &gl, GLenum target);

/// Fails unless it is not mapped, and the range is within it.
void check_buffer_access(const buffer &source, uint64_t offset, uint64_t size);

} // namespace tepui::gl
