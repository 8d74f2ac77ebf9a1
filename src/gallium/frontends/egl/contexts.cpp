#include "gallium/frontends/egl/egl.h"

namespace tepui::egl {
namespace {

/// Guards every bindable::thread.
std::mutex binding_mutex;

/// Never destroyed: at exit a context may still be current, with the device's threads gone.
thread_local binding *thread_binding = nullptr;

bool read_boolean(EGLAttrib value)
{
   check(value == EGL_TRUE || value == EGL_FALSE, EGL_BAD_ATTRIBUTE);
   return value;
}

void apply_context_attribute(gl::context_request &request, const attribute &given)
{
   gl::context_flags &flags = request.flags;
   const bool is_es = request.profile == gl::api_profile::es;
   const EGLAttrib value = given.value;
   switch (given.name) {
   case EGL_CONTEXT_MAJOR_VERSION: request.major = unsigned(value); break;
   case EGL_CONTEXT_MINOR_VERSION: request.minor = unsigned(value); break;
   case EGL_CONTEXT_OPENGL_PROFILE_MASK:
      check(!is_es, EGL_BAD_ATTRIBUTE);
      check(value == EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT ||
               value == EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT,
            EGL_BAD_MATCH);
      request.profile = value == EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT
                           ? gl::api_profile::core
                           : gl::api_profile::compatibility;
      break;
   case EGL_CONTEXT_FLAGS_KHR:
      check(value >= 0 && value < 2 * EGL_CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR, EGL_BAD_ATTRIBUTE);
      flags.is_debug |= bool(value & EGL_CONTEXT_OPENGL_DEBUG_BIT_KHR);
      flags.is_forward_compatible |= bool(value & EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE_BIT_KHR);
      flags.is_robust |= bool(value & EGL_CONTEXT_OPENGL_ROBUST_ACCESS_BIT_KHR);
      break;
   case EGL_CONTEXT_OPENGL_DEBUG: flags.is_debug = read_boolean(value); break;
   case EGL_CONTEXT_OPENGL_FORWARD_COMPATIBLE:
      flags.is_forward_compatible = read_boolean(value);
      break;
   case EGL_CONTEXT_OPENGL_ROBUST_ACCESS:
   case EGL_CONTEXT_OPENGL_ROBUST_ACCESS_EXT: flags.is_robust = read_boolean(value); break;
   case EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY:
   case EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT:
      check(value == EGL_LOSE_CONTEXT_ON_RESET || value == EGL_NO_RESET_NOTIFICATION,
            EGL_BAD_ATTRIBUTE);
      flags.notifies_of_reset = value == EGL_LOSE_CONTEXT_ON_RESET;
      break;
   case EGL_CONTEXT_RELEASE_BEHAVIOR_KHR:
      check(value == EGL_CONTEXT_RELEASE_BEHAVIOR_FLUSH_KHR ||
               value == EGL_CONTEXT_RELEASE_BEHAVIOR_NONE_KHR,
            EGL_BAD_ATTRIBUTE);
      flags.flushes_on_release = value == EGL_CONTEXT_RELEASE_BEHAVIOR_FLUSH_KHR;
      break;
   default: throw error{EGL_BAD_ATTRIBUTE};
   }
   check(!is_es || !flags.is_forward_compatible, EGL_BAD_ATTRIBUTE);
}

std::array<bindable *, 3> parts_of(const binding &bound)
{
   return {bound.current.get(), bound.drawn.get(), bound.read.get()};
}

void assign_thread(const binding &bound, std::thread::id thread)
{
   for (bindable *part : parts_of(bound)) {
      if (part)
         part->thread = thread;
   }
}

void rebind(const binding &next)
{
   const std::lock_guard lock(binding_mutex);
   const std::thread::id self = std::this_thread::get_id();
   for (const bindable *part : parts_of(next))
      check(!part || part->thread == self || part->thread == std::thread::id(), EGL_BAD_ACCESS);

   const auto drawable_of = [](const std::shared_ptr<surface> &bound) {
      return bound ? bound->drawable : nullptr;
   };
   gl::make_current(next.current ? next.current->state.get() : nullptr, drawable_of(next.drawn),
                    drawable_of(next.read));
   assign_thread(current_binding(), {});
   assign_thread(next, self);
   delete std::exchange(thread_binding, next.current ? new binding(next) : nullptr);
}

EGLint query_context(const context &source, EGLint name)
{
   const binding &bound = current_binding();
   switch (name) {
   case EGL_CONFIG_ID: return source.settings ? source.settings->id : 0;
   case EGL_CONTEXT_CLIENT_TYPE:
      return source.request.profile == gl::api_profile::es ? EGL_OPENGL_ES_API : EGL_OPENGL_API;
   case EGL_CONTEXT_CLIENT_VERSION: return EGLint(source.request.major);
   case EGL_RENDER_BUFFER:
      return bound.current.get() == &source && bound.drawn ? EGL_BACK_BUFFER : EGL_NONE;
   default: throw error{EGL_BAD_ATTRIBUTE};
   }
}

} // namespace

const binding &current_binding()
{
   static const binding none;
   return thread_binding ? *thread_binding : none;
}

EGLContext api::CreateContext(EGLDisplay handle, EGLConfig chosen, EGLContext other,
                              const EGLint *list)
{
   display &owner = display_of(handle);
   context made{{}, chosen ? &owner.config_of(chosen) : nullptr};
   const std::shared_ptr<context> shared =
      other ? object_of(owner.contexts, other, EGL_BAD_CONTEXT) : nullptr;
   made.request.profile =
      loader().getCurrentApi() == EGL_OPENGL_API ? gl::api_profile::core : gl::api_profile::es;
   for (const attribute &given : read_attributes(list))
      apply_context_attribute(made.request, given);
   made.state =
      gl::create_context(owner.screen, made.request, shared ? shared->state.get() : nullptr);
   check(made.state != nullptr, EGL_BAD_MATCH);
   return add_object(owner.contexts, std::move(made));
}

EGLBoolean api::DestroyContext(EGLDisplay handle, EGLContext which)
{
   check(display_of(handle).contexts.remove(which) != nullptr, EGL_BAD_CONTEXT);
   return EGL_TRUE;
}

EGLBoolean api::QueryContext(EGLDisplay handle, EGLContext which, EGLint name, EGLint *value)
{
   const EGLint found =
      query_context(*object_of(display_of(handle).contexts, which, EGL_BAD_CONTEXT), name);
   check(value, EGL_BAD_PARAMETER);
   *value = found;
   return EGL_TRUE;
}

EGLBoolean api::MakeCurrent(EGLDisplay handle, EGLSurface drawn, EGLSurface read, EGLContext which)
{
   binding next;
   if (which || drawn || read) {
      display &owner = display_of(handle);
      check(which && !drawn == !read, EGL_BAD_MATCH);
      next = {&owner, object_of(owner.contexts, which, EGL_BAD_CONTEXT)};
      if (drawn) {
         next.drawn = object_of(owner.surfaces, drawn, EGL_BAD_SURFACE);
         next.read = object_of(owner.surfaces, read, EGL_BAD_SURFACE);
      }
   }
   rebind(next);
   return EGL_TRUE;
}

EGLBoolean api::ReleaseThread()
{
   rebind({});
   return EGL_TRUE;
}

EGLBoolean api::WaitClient()
{
   if (const context *current = current_binding().current.get())
      gl::flush(*current->state, true);
   return EGL_TRUE;
}

EGLBoolean api::WaitGL()
{
   return WaitClient();
}

// Nothing native draws to the buffers.
EGLBoolean api::WaitNative(EGLint engine)
{
   check(engine == EGL_CORE_NATIVE_ENGINE, EGL_BAD_PARAMETER);
   return EGL_TRUE;
}

} // namespace tepui::egl
