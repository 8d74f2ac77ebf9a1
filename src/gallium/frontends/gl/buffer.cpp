// The storage of buffers, and the calls that write, read and map it.

#include "gallium/frontends/gl/buffer.h"

#include "gallium/frontends/gl/context.h"
#include "gallium/frontends/gl/state_value.h"
#include "gallium/frontends/gl/textures/pixels.h"

#include <cstring>

namespace tepui::gl {
namespace {

constexpr GLbitfield read_or_write = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT;
constexpr GLbitfield mapping_flags = read_or_write | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
/// Up to this size, copying a buffer is cheaper than ending the render scope to update it.
constexpr GLsizeiptr copied_buffer_bytes = 64 << 10;

void replace_storage(context &gl, buffer &target, GLsizeiptr size)
{
   target.storage = size ? allocate_storage(gl, size) : nullptr;
   target.size = size;
   gl.invalidate(dirty_vertex_arrays | dirty_buffers | dirty_textures);
}

/// Gives a buffer that the device is using new storage, so that the host can write a range at once.
/// Returns whether the host now can.
bool avoid_waiting(context &gl, buffer &target, GLsizeiptr length, bool keeps_range)
{
   if (!gl.commands.is_busy(*target.storage, access::write))
      return true;
   const bool keeps_any = keeps_range || length < target.size;
   if (target.is_mapped() || gl.commands.is_busy(*target.storage, access::read) ||
       (keeps_any && target.size > copied_buffer_bytes))
      return false;
   const std::shared_ptr<buffer_storage> old = target.storage;
   replace_storage(gl, target, target.size);
   if (keeps_any)
      memcpy(target.data(), old->memory->data, target.size);
   return true;
}

/// Lets `write` fill a range, without waiting for the device.
template <typename Write>
void write_range(context &gl, buffer &target, GLintptr offset, GLsizeiptr size, const Write &write)
{
   if (size == 0)
      return;
   gl.commands.flush_if_large();
   if (avoid_waiting(gl, target, size, false))
      return write(target.data() + offset);
   const gallium::upload_space staged = gl.commands.upload(size);
   write(staged.data);
   gl.commands.outside_scope().copy(staged.address,
                                    use_buffer(gl, target, offset, access::write).address, size);
}

void define_buffer(context &gl, buffer &target, GLsizeiptr size, const void *data)
{
   check_operation(!target.is_immutable, "the buffer is immutable");
   gl.commands.flush_if_large();
   if (size != target.size || target.is_mapped() ||
       (size && gl.commands.is_busy(*target.storage, access::write)))
      replace_storage(gl, target, size);
   target.mapping = {};
   if (data && size)
      memcpy(target.data(), data, size);
}

void set_data(context &gl, buffer &target, GLsizeiptr size, const void *data, GLenum usage)
{
   check_value(size >= 0, "the size is negative");
   if (usage < GL_STREAM_DRAW || usage > GL_DYNAMIC_COPY || !gl.knows(usage))
      fail_enum("usage", usage);
   define_buffer(gl, target, size, data);
   target.usage = usage;
   target.flags = read_or_write | GL_DYNAMIC_STORAGE_BIT;
}

void set_storage(context &gl, buffer &target, GLsizeiptr size, const void *data, GLbitfield flags)
{
   check_value(size > 0, "the size is not positive");
   check_value(!(flags & ~(mapping_flags | GL_DYNAMIC_STORAGE_BIT | GL_CLIENT_STORAGE_BIT)),
               "the flags have unknown bits");
   check_value(!(flags & GL_MAP_PERSISTENT_BIT) || (flags & read_or_write),
               "a persistent buffer must be readable or writable");
   check_value(!(flags & GL_MAP_COHERENT_BIT) || (flags & GL_MAP_PERSISTENT_BIT),
               "a coherent buffer must be persistent");
   define_buffer(gl, target, size, data);
   target.usage = GL_DYNAMIC_DRAW;
   target.flags = flags;
   target.is_immutable = true;
}

void check_range(GLintptr offset, GLsizeiptr size, GLsizeiptr whole)
{
   check_value(offset >= 0 && size >= 0 && size <= whole - offset,
               "the range is outside the buffer");
}

/// Only the mapped part of a buffer is out of bounds.
void check_unmapped_range(const buffer &target, GLintptr offset, GLsizeiptr size)
{
   check_range(offset, size, target.size);
   const buffer_mapping &mapping = target.mapping;
   check_operation(!target.is_locked() || offset >= mapping.offset + mapping.length ||
                      offset + size <= mapping.offset,
                   "the range is mapped");
}

void set_sub_data(context &gl, buffer &target, GLintptr offset, GLsizeiptr size, const void *data)
{
   check_unmapped_range(target, offset, size);
   check_operation(!target.is_immutable || (target.flags & GL_DYNAMIC_STORAGE_BIT),
                   "the buffer's storage is not dynamic");
   if (data)
      write_range(gl, target, offset, size, [&](std::byte *bytes) { memcpy(bytes, data, size); });
}

void get_sub_data(context &gl, const buffer &source, GLintptr offset, GLsizeiptr size, void *data)
{
   check_range(offset, size, source.size);
   check_operation(!source.is_locked(), "the buffer is mapped");
   if (size)
      memcpy(data, host_access(gl, source, access::read) + offset, size);
}

void copy_sub_data(context &gl, const buffer &source, const buffer &target, GLintptr from,
                   GLintptr to, GLsizeiptr size)
{
   check_operation(!source.is_locked() && !target.is_locked(), "a buffer is mapped");
   check_range(from, size, source.size);
   check_range(to, size, target.size);
   check_value(&source != &target || std::abs(from - to) >= size, "the ranges overlap");
   if (size)
      gl.commands.outside_scope().copy(use_buffer(gl, source, from, access::read).address,
                                       use_buffer(gl, target, to, access::write).address, size);
}

pixel_format check_clear_value(const context &gl, GLenum format, GLenum type)
{
   try {
      const pixel_format pixels(gl, format, type);
      check_value(pixels.is_color(), "the value is not a colour");
      return pixels;
   } catch (const call_error &error) {
      throw call_error{GL_INVALID_VALUE, error.message};
   }
}

/// No size is all of it.
void clear_sub_data(context &gl, buffer &target, GLenum name, GLintptr offset,
                    std::optional<GLsizeiptr> given_size, GLenum format, GLenum type,
                    const void *data)
{
   const GLsizeiptr size = given_size.value_or(target.size);
   const internal_format *stored = find_sized_format(gl, name);
   if (!stored || !(stored->uses & internal_format::buffer))
      fail_enum("format of a buffer", name);
   const pixel_format pixels = check_clear_value(gl, format, type);
   check_operation(pixels.is_integer == stored->is_integer(), "only one of the formats is integer");
   check_unmapped_range(target, offset, size);
   const unsigned bytes = stored->bytes();
   check_value(offset % bytes == 0 && size % bytes == 0, "the range is not whole texels");

   packed_texel texel{};
   if (data) {
      const format_info &info = stored->info();
      unpack_pixels(pixels, {static_cast<std::byte *>(const_cast<void *>(data))},
                    VK_IMAGE_ASPECT_COLOR_BIT, {texel.data(), 0, &info}, 1, 1);
      // In a buffer, alpha follows the format's other channels.
      if (const unsigned alpha_bytes = stored->bits(GL_ALPHA) / 8)
         memmove(&texel[bytes - alpha_bytes], &texel[info.bytes - alpha_bytes], alpha_bytes);
   }
   write_range(gl, target, offset, size, [&](std::byte *first) {
      for (GLsizeiptr done = 0; done < size; done += bytes)
         memcpy(first + done, texel.data(), bytes);
   });
}

void *map_range(context &gl, buffer &target, GLintptr offset, GLsizeiptr length, GLbitfield how)
{
   constexpr GLbitfield invalidating = GL_MAP_INVALIDATE_RANGE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT;
   check_range(offset, length, target.size);
   check_value(!(how & ~(mapping_flags | invalidating | GL_MAP_FLUSH_EXPLICIT_BIT |
                         GL_MAP_UNSYNCHRONIZED_BIT)),
               "the access has unknown bits");
   check_operation(length > 0, "the range is empty");
   check_operation(!target.is_mapped(), "the buffer is mapped already");
   check_operation(how & read_or_write, "the access is neither reading nor writing");
   check_operation(!(how & GL_MAP_READ_BIT) || !(how & (invalidating | GL_MAP_UNSYNCHRONIZED_BIT)),
                   "reading cannot invalidate or be unsynchronized");
   check_operation(!(how & GL_MAP_FLUSH_EXPLICIT_BIT) || (how & GL_MAP_WRITE_BIT),
                   "only writes are flushed");
   check_operation(!(how & mapping_flags & ~target.flags),
                   "the buffer's storage does not allow the access");

   const bool writes = how & GL_MAP_WRITE_BIT;
   const GLsizeiptr replaced = how & GL_MAP_INVALIDATE_BUFFER_BIT ? target.size : length;
   // A transfer that is still to run stands for a write that the application thinks is done.
   const bool is_free = (how & GL_MAP_UNSYNCHRONIZED_BIT) && !(how & GL_MAP_INVALIDATE_BUFFER_BIT);
   if (is_free)
      host_access(gl, target, access::read);
   else if (!writes || !avoid_waiting(gl, target, replaced, !(how & invalidating)))
      host_access(gl, target, writes ? access::write : access::read);
   target.mapping = {how, offset, length};
   gl.invalidate(dirty_vertex_arrays);
   return target.data() + offset;
}

void *map_whole(context &gl, buffer &target, GLenum how)
{
   if (!is_any_of(how, GL_READ_ONLY, GL_WRITE_ONLY, GL_READ_WRITE) ||
       (gl.is_es() && how != GL_WRITE_ONLY))
      fail_enum("access", how);
   return map_range(gl, target, 0, target.size,
                    (how != GL_WRITE_ONLY ? GL_MAP_READ_BIT : 0) |
                       (how != GL_READ_ONLY ? GL_MAP_WRITE_BIT : 0));
}

GLboolean unmap(context &, buffer &target)
{
   check_operation(target.is_mapped(), "the buffer is not mapped");
   target.mapping = {};
   return GL_TRUE;
}

/// Memory is coherent, so there is only this to do.
void check_flushed_range(context &, const buffer &target, GLintptr offset, GLsizeiptr length)
{
   check_value(offset >= 0 && length >= 0, "the range is negative");
   check_operation(target.mapping.access & GL_MAP_FLUSH_EXPLICIT_BIT,
                   "the buffer is not mapped for explicit flushes");
   check_range(offset, length, target.mapping.length);
}

GLenum legacy_access(const context &gl, GLbitfield how)
{
   if (gl.is_es() || (how & read_or_write) == GL_MAP_WRITE_BIT)
      return GL_WRITE_ONLY;
   return (how & read_or_write) == GL_MAP_READ_BIT ? GL_READ_ONLY : GL_READ_WRITE;
}

state_value query_buffer(const context &gl, const buffer &source, GLenum name)
{
   switch (gl.known(name)) {
   case GL_BUFFER_SIZE: return source.size;
   case GL_BUFFER_USAGE: return source.usage;
   case GL_BUFFER_IMMUTABLE_STORAGE: return source.is_immutable;
   case GL_BUFFER_STORAGE_FLAGS: return source.flags;
   case GL_BUFFER_MAPPED: return source.is_mapped();
   case GL_BUFFER_ACCESS: return legacy_access(gl, source.mapping.access);
   case GL_BUFFER_ACCESS_FLAGS: return source.mapping.access;
   case GL_BUFFER_MAP_OFFSET: return source.mapping.offset;
   case GL_BUFFER_MAP_LENGTH: return source.mapping.length;
   default: return {};
   }
}

template <typename Integer>
void get_parameter(context &gl, const buffer &source, GLenum name, Integer *value)
{
   query_buffer(gl, source, name).store(name, value);
}

void get_pointer(context &, const buffer &source, GLenum name, void **pointer)
{
   if (name != GL_BUFFER_MAP_POINTER)
      fail_enum("parameter name", name);
   *pointer = source.is_mapped() ? source.data() + source.mapping.offset : nullptr;
}

buffer &named_buffer(context &gl, GLuint name)
{
   return *gl.shared->buffers.at(name);
}

} // namespace

std::shared_ptr<buffer_storage> allocate_storage(context &gl, uint64_t bytes)
{
   auto storage = std::make_shared<buffer_storage>();
   storage->memory = gl.device.allocate(bytes);
   gl.commands.count_garbage(bytes);
   return storage;
}

GLsizeiptr buffer_binding::available() const
{
   const GLsizeiptr rest = source ? std::max<GLsizeiptr>(source->size - offset, 0) : 0;
   return size ? std::min(size, rest) : rest;
}

gallium::buffer_range use_buffer(context &gl, const buffer &source, uint64_t offset, access how)
{
   if (offset >= uint64_t(source.size))
      return {};
   gl.commands.use(source.storage, how);
   return {source.storage->memory->address + offset, source.size - offset};
}

gallium::buffer_range use_buffer(context &gl, const buffer_binding &binding, access how)
{
   const uint64_t size = binding.available();
   return {size ? use_buffer(gl, *binding.source, binding.offset, how).address : 0, size};
}

std::byte *host_access(context &gl, const buffer &source, access how)
{
   if (source.storage)
      gl.commands.wait_for(*source.storage, how);
   return source.data();
}

void check_buffer_access(const buffer &source, uint64_t offset, uint64_t size)
{
   check_operation(!source.is_locked(), "the buffer is mapped");
   check_operation(offset <= uint64_t(source.size) && size <= source.size - offset,
                   "the range is outside the buffer");
}

// Each call has a form for a target and one for a name. `before` and `after` are the parts of its
// name on either side of "Named".
#define UNPARENTHESIZED(...) __VA_ARGS__
#define BUFFER_CALL(Result, before, after, function, parameters, arguments)                        \
   Result api::before##after(context &gl, GLenum target UNPARENTHESIZED parameters)                \
   {                                                                                               \
      return function(gl, bound_buffer(gl, target) UNPARENTHESIZED arguments);                     \
   }                                                                                               \
   Result api::before##Named##after(context &gl, GLuint name UNPARENTHESIZED parameters)           \
   {                                                                                               \
      return function(gl, named_buffer(gl, name) UNPARENTHESIZED arguments);                       \
   }

// clang-format off
BUFFER_CALL(void, , BufferData, set_data,
            (, GLsizeiptr size, const void *data, GLenum usage), (, size, data, usage))
BUFFER_CALL(void, , BufferStorage, set_storage,
            (, GLsizeiptr size, const void *data, GLbitfield flags), (, size, data, flags))
BUFFER_CALL(void, , BufferSubData, set_sub_data,
            (, GLintptr offset, GLsizeiptr size, const void *data), (, offset, size, data))
BUFFER_CALL(void, Get, BufferSubData, get_sub_data,
            (, GLintptr offset, GLsizeiptr size, void *data), (, offset, size, data))
BUFFER_CALL(void, Clear, BufferData, clear_sub_data,
            (, GLenum stored, GLenum format, GLenum type, const void *data),
            (, stored, 0, {}, format, type, data))
BUFFER_CALL(void, Clear, BufferSubData, clear_sub_data,
            (, GLenum stored, GLintptr offset, GLsizeiptr size, GLenum format, GLenum type,
             const void *data),
            (, stored, offset, size, format, type, data))
BUFFER_CALL(void *, Map, Buffer, map_whole, (, GLenum how), (, how))
BUFFER_CALL(void *, Map, BufferRange, map_range,
            (, GLintptr offset, GLsizeiptr length, GLbitfield how), (, offset, length, how))
BUFFER_CALL(GLboolean, Unmap, Buffer, unmap, (), ())
BUFFER_CALL(void, FlushMapped, BufferRange, check_flushed_range,
            (, GLintptr offset, GLsizeiptr length), (, offset, length))
BUFFER_CALL(void, Get, BufferParameteriv, get_parameter,
            (, GLenum parameter, GLint *value), (, parameter, value))
BUFFER_CALL(void, Get, BufferParameteri64v, get_parameter,
            (, GLenum parameter, GLint64 *value), (, parameter, value))
BUFFER_CALL(void, Get, BufferPointerv, get_pointer,
            (, GLenum parameter, void **pointer), (, parameter, pointer))
// clang-format on

void api::CopyBufferSubData(context &gl, GLenum source, GLenum target, GLintptr from, GLintptr to,
                            GLsizeiptr size)
{
   copy_sub_data(gl, bound_buffer(gl, source), bound_buffer(gl, target), from, to, size);
}

void api::CopyNamedBufferSubData(context &gl, GLuint source, GLuint target, GLintptr from,
                                 GLintptr to, GLsizeiptr size)
{
   copy_sub_data(gl, named_buffer(gl, source), named_buffer(gl, target), from, to, size);
}

void api::InvalidateBufferSubData(context &gl, GLuint name, GLintptr offset, GLsizeiptr size)
{
   buffer &target = *gl.shared->buffers.at(name, GL_INVALID_VALUE);
   check_unmapped_range(target, offset, size);
   if (size > 0 && size == target.size)
      avoid_waiting(gl, target, size, false);
}

void api::InvalidateBufferData(context &gl, GLuint name)
{
   InvalidateBufferSubData(gl, name, 0, gl.shared->buffers.at(name, GL_INVALID_VALUE)->size);
}

} // namespace tepui::gl
