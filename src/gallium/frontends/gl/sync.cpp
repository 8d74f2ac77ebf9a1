#include "gallium/frontends/gl/queries.h"

namespace tepui::gl {
namespace {

std::shared_ptr<sync_object> check_sync(const context &gl, GLsync handle)
{
   std::shared_ptr<sync_object> found = find_sync(gl, handle);
   check_value(found != nullptr, "it is not a sync object");
   return found;
}

state_value query_sync(const context &gl, const sync_object &source, GLenum name)
{
   switch (name) {
   case GL_OBJECT_TYPE: return GL_SYNC_FENCE;
   case GL_SYNC_CONDITION: return GL_SYNC_GPU_COMMANDS_COMPLETE;
   case GL_SYNC_FLAGS: return 0;
   case GL_SYNC_STATUS: return gl.display->has_reached(source.point) ? GL_SIGNALED : GL_UNSIGNALED;
   default: return {};
   }
}

} // namespace

std::shared_ptr<sync_object> find_sync(const context &gl, const void *handle)
{
   const auto name = reinterpret_cast<uintptr_t>(handle);
   return name <= UINT32_MAX ? gl.shared->syncs.find(GLuint(name)) : nullptr;
}

// Flushing here means that no wait, in any context, depends on a later flush.
GLsync api::FenceSync(context &gl, GLenum condition, GLbitfield flags)
{
   if (condition != GL_SYNC_GPU_COMMANDS_COMPLETE)
      fail_enum("condition", condition);
   check_value(flags == 0, "there are no flags");
   gl.commands.flush();
   GLuint name = 0;
   gl.shared->syncs.create(1, &name);
   gl.shared->syncs.find(name)->point = gl.display->last_submitted();
   return reinterpret_cast<GLsync>(uintptr_t(name));
}

GLboolean api::IsSync(context &gl, GLsync handle)
{
   return find_sync(gl, handle) != nullptr;
}

void api::DeleteSync(context &gl, GLsync handle)
{
   if (handle)
      gl.shared->syncs.remove(check_sync(gl, handle)->name);
}

GLenum api::ClientWaitSync(context &gl, GLsync handle, GLbitfield flags, GLuint64 nanoseconds)
{
   const std::shared_ptr<sync_object> awaited = find_sync(gl, handle);
   if (!awaited || (flags & ~GL_SYNC_FLUSH_COMMANDS_BIT)) {
      gl.raise(GL_INVALID_VALUE, "the sync object or the flags are not valid");
      return GL_WAIT_FAILED;
   }
   if (gl.display->has_reached(awaited->point))
      return GL_ALREADY_SIGNALED;
   return gl.display->wait(awaited->point, nanoseconds) ? GL_CONDITION_SATISFIED
                                                        : GL_TIMEOUT_EXPIRED;
}

// The fence has been submitted, and the device has one queue.
void api::WaitSync(context &gl, GLsync handle, GLbitfield flags, GLuint64 nanoseconds)
{
   check_sync(gl, handle);
   check_value(flags == 0 && nanoseconds == GL_TIMEOUT_IGNORED,
               "there are no flags and no time-out");
}

void api::GetSynciv(context &gl, GLsync handle, GLenum name, GLsizei room, GLsizei *length,
                    GLint *values)
{
   GLint value = 0;
   query_sync(gl, *check_sync(gl, handle), name).store(name, &value);
   if (!counted(room, values).empty())
      *values = value;
   if (length)
      *length = std::min(room, 1);
}

} // namespace tepui::gl
