#include "gallium/frontends/egl/egl.h"

namespace tepui::egl {
namespace {

EGLSync create_fence(EGLDisplay handle, EGLenum type, bool has_attributes, EGLint wrong_type)
{
   display &owner = display_of(handle);
   check(type == EGL_SYNC_FENCE, wrong_type);
   check(!has_attributes, EGL_BAD_ATTRIBUTE);
   check(current_binding().owner == &owner, EGL_BAD_MATCH);
   return add_object(owner.syncs, {gl::flush_to_fence(*current_binding().current->state)});
}

template <typename Value>
EGLBoolean query_fence(EGLDisplay handle, EGLSync which, EGLint name, Value *value)
{
   const display &owner = display_of(handle);
   const uint64_t point = object_of(owner.syncs, which, EGL_BAD_PARAMETER)->point;
   check(value, EGL_BAD_PARAMETER);
   switch (name) {
   case EGL_SYNC_TYPE: *value = EGL_SYNC_FENCE; break;
   case EGL_SYNC_CONDITION: *value = EGL_SYNC_PRIOR_COMMANDS_COMPLETE; break;
   case EGL_SYNC_STATUS:
      *value = owner.screen->has_reached(point) ? EGL_SIGNALED : EGL_UNSIGNALED;
      break;
   default: throw error{EGL_BAD_ATTRIBUTE};
   }
   return EGL_TRUE;
}

} // namespace

EGLSync api::CreateSync(EGLDisplay handle, EGLenum type, const EGLAttrib *list)
{
   return create_fence(handle, type, !read_attributes(list).empty(), EGL_BAD_PARAMETER);
}

EGLSyncKHR api::CreateSyncKHR(EGLDisplay handle, EGLenum type, const EGLint *list)
{
   return create_fence(handle, type, !read_attributes(list).empty(), EGL_BAD_ATTRIBUTE);
}

EGLBoolean api::DestroySync(EGLDisplay handle, EGLSync which)
{
   check(display_of(handle).syncs.remove(which) != nullptr, EGL_BAD_PARAMETER);
   return EGL_TRUE;
}

EGLBoolean api::DestroySyncKHR(EGLDisplay handle, EGLSyncKHR which)
{
   return DestroySync(handle, which);
}

EGLint api::ClientWaitSync(EGLDisplay handle, EGLSync which, EGLint, EGLTime nanoseconds)
{
   const display &owner = display_of(handle);
   const uint64_t point = object_of(owner.syncs, which, EGL_BAD_PARAMETER)->point;
   return owner.screen->wait(point, nanoseconds) ? EGL_CONDITION_SATISFIED : EGL_TIMEOUT_EXPIRED;
}

EGLint api::ClientWaitSyncKHR(EGLDisplay handle, EGLSyncKHR which, EGLint flags,
                              EGLTimeKHR nanoseconds)
{
   return ClientWaitSync(handle, which, flags, nanoseconds);
}

// The fence has been submitted, and the device has one queue.
EGLBoolean api::WaitSync(EGLDisplay handle, EGLSync which, EGLint flags)
{
   const display &owner = display_of(handle);
   check(owner.syncs.find(which) && flags == 0, EGL_BAD_PARAMETER);
   check(current_binding().owner == &owner, EGL_BAD_MATCH);
   return EGL_TRUE;
}

EGLint api::WaitSyncKHR(EGLDisplay handle, EGLSyncKHR which, EGLint flags)
{
   return EGLint(WaitSync(handle, which, flags));
}

EGLBoolean api::GetSyncAttrib(EGLDisplay handle, EGLSync which, EGLint name, EGLAttrib *value)
{
   return query_fence(handle, which, name, value);
}

EGLBoolean api::GetSyncAttribKHR(EGLDisplay handle, EGLSyncKHR which, EGLint name, EGLint *value)
{
   return query_fence(handle, which, name, value);
}

// No context has an extension that takes an image, so no target is supported.

EGLImage api::CreateImage(EGLDisplay handle, EGLContext, EGLenum, EGLClientBuffer,
                          const EGLAttrib *)
{
   display_of(handle);
   throw error{EGL_BAD_PARAMETER};
}

EGLBoolean api::DestroyImage(EGLDisplay handle, EGLImage)
{
   display_of(handle);
   throw error{EGL_BAD_PARAMETER};
}

} // namespace tepui::egl
