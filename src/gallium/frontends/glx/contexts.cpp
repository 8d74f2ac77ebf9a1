// Contexts and drawables.

#include "gallium/frontends/gl/driver_limits.h"
#include "gallium/frontends/gl/handles.h"
#include "gallium/frontends/gl/x11_native_window.h"
#include "gallium/frontends/glx/glx.h"

#include <X11/Xlib-xcb.h>
#include <X11/Xproto.h>

#include <GL/glxproto.h>

#include <thread>

namespace tepui::glx {
namespace {

struct surface {
   Display *display;
   const config *settings;
   std::shared_ptr<gl::drawable> drawable;
   unsigned long event_mask = 0;
};

struct context {
   const config *settings;
   std::shared_ptr<gl::context> state;
   /// Where it is current.
   std::atomic<std::thread::id> thread;
};

// Neither these nor a thread's context are destroyed at exit, when their display may be closed.
auto &surfaces = *new gl::handle_table<XID, surface>;
auto &contexts = *new gl::handle_table<GLXContext, context>;
thread_local std::shared_ptr<context> *thread_context = nullptr;

void require(bool condition, error failure)
{
   if (!condition)
      throw failure;
}

std::shared_ptr<context> context_of(GLXContext handle)
{
   std::shared_ptr<context> found = contexts.find(handle);
   require(found != nullptr, {GLXBadContext, true});
   return found;
}

const config &config_of_visual(Display *display, const XVisualInfo *visual)
{
   const config *found = visual ? find_config(display, visual->screen, visual->visualid) : nullptr;
   require(found, {BadValue});
   return *found;
}

GLXContext make_context(const config &settings, GLXContext other,
                        const gl::context_request &request)
{
   const auto made = std::make_shared<context>();
   made->settings = &settings;
   made->state = gl::create_context(gl::open_screen(), request,
                                    other ? context_of(other)->state.get() : nullptr);
   require(made->state != nullptr, {BadMatch});
   const auto handle = reinterpret_cast<GLXContext>(made.get());
   contexts.insert(handle, made);
   return handle;
}

void apply_attribute(gl::context_request &request, int name, int value)
{
   gl::context_flags &flags = request.flags;
   switch (name) {
   case GLX_CONTEXT_MAJOR_VERSION_ARB: request.major = value; break;
   case GLX_CONTEXT_MINOR_VERSION_ARB: request.minor = value; break;
   case GLX_RENDER_TYPE: require(value == GLX_RGBA_TYPE, {BadMatch}); break;
   case GLX_CONTEXT_PROFILE_MASK_ARB:
      require(value == GLX_CONTEXT_CORE_PROFILE_BIT_ARB ||
                 value == GLX_CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB ||
                 value == GLX_CONTEXT_ES_PROFILE_BIT_EXT,
              {GLXBadProfileARB, true});
      // The bits are in the order of the enumeration.
      request.profile = gl::api_profile(std::countr_zero(unsigned(value)));
      break;
   case GLX_CONTEXT_FLAGS_ARB:
      require(value >= 0 && value < 2 * GLX_CONTEXT_ROBUST_ACCESS_BIT_ARB, {BadValue});
      flags.is_debug = value & GLX_CONTEXT_DEBUG_BIT_ARB;
      flags.is_forward_compatible = value & GLX_CONTEXT_FORWARD_COMPATIBLE_BIT_ARB;
      flags.is_robust = value & GLX_CONTEXT_ROBUST_ACCESS_BIT_ARB;
      break;
   case GLX_CONTEXT_RESET_NOTIFICATION_STRATEGY_ARB:
      require(value == GLX_LOSE_CONTEXT_ON_RESET_ARB || value == GLX_NO_RESET_NOTIFICATION_ARB,
              {BadValue});
      flags.notifies_of_reset = value == GLX_LOSE_CONTEXT_ON_RESET_ARB;
      break;
   case GLX_CONTEXT_RELEASE_BEHAVIOR_ARB:
      require(value == GLX_CONTEXT_RELEASE_BEHAVIOR_FLUSH_ARB ||
                 value == GLX_CONTEXT_RELEASE_BEHAVIOR_NONE_ARB,
              {BadValue});
      flags.flushes_on_release = value == GLX_CONTEXT_RELEASE_BEHAVIOR_FLUSH_ARB;
      break;
   default: throw error{BadValue};
   }
}

/// An id of 0 asks for a new one.
XID add_surface(Display *display, const config &settings, XID id,
                std::shared_ptr<gl::drawable> drawable)
{
   id = id ? id : xcb_generate_id(XGetXCBConnection(display));
   surfaces.insert(id, std::make_shared<surface>(surface{display, &settings, std::move(drawable)}));
   return id;
}

std::shared_ptr<gl::drawable> wrap_native(Display *display, gl::surface_config buffers,
                                          Drawable native, error if_missing)
{
   xcb_connection_t *connection = XGetXCBConnection(display);
   XFlush(display);
   const std::optional<VkExtent2D> extent = gallium::drawable_extent(connection, native);
   require(extent.has_value(), if_missing);
   return std::make_shared<gl::drawable>(
      gl::drawable{buffers, *extent, std::make_unique<gl::x11_native_window>(connection, native)});
}

/// GLX 1.2 takes a plain window, which then gets the configuration of its first context.
std::shared_ptr<surface> surface_of(Display *display, GLXDrawable id, const config *fallback)
{
   const std::shared_ptr<surface> found = surfaces.find(id);
   if (found && found->display == display)
      return found;
   constexpr error missing{GLXBadDrawable, true};
   require(fallback, missing);
   return surfaces.find(
      add_surface(display, *fallback, id, wrap_native(display, fallback->buffers, id, missing)));
}

GLXPixmap make_pixmap(Display *display, const config &settings, Pixmap pixmap)
{
   require(settings.visual, {BadMatch});
   gl::surface_config buffers = settings.buffers;
   buffers.is_double_buffered = false;
   return add_surface(display, settings, 0, wrap_native(display, buffers, pixmap, {BadPixmap}));
}

const config *default_config(Display *display)
{
   const int screen = DefaultScreen(display);
   return find_config(display, screen, XVisualIDFromVisual(DefaultVisual(display, screen)));
}

} // namespace

GLXContext api::CreateContext(Display *display, XVisualInfo *visual, GLXContext shared, Bool)
{
   return make_context(config_of_visual(display, visual), shared, {});
}

GLXContext api::CreateNewContext(Display *, GLXFBConfig settings, int kind, GLXContext shared, Bool)
{
   require(kind == GLX_RGBA_TYPE, {BadValue});
   return make_context(config_of(settings), shared, {});
}

GLXContext api::CreateContextAttribsARB(Display *, GLXFBConfig settings, GLXContext shared, Bool,
                                        const int *list)
{
   require(settings, {GLXBadFBConfig, true});
   gl::context_request request{gl::api_profile::core};
   for (const auto &[name, value] : read_attributes(list))
      apply_attribute(request, name, value);
   return make_context(config_of(settings), shared, request);
}

void api::DestroyContext(Display *, GLXContext handle)
{
   require(contexts.remove(handle) != nullptr, {GLXBadContext, true});
}

Bool api::IsDirect(Display *, GLXContext handle)
{
   return context_of(handle) != nullptr;
}

int api::QueryContext(Display *, GLXContext handle, int name, int *value)
{
   const config &settings = *context_of(handle)->settings;
   if (name != GLX_FBCONFIG_ID && name != GLX_SCREEN && name != GLX_RENDER_TYPE)
      return GLX_BAD_ATTRIBUTE;
   *value = name == GLX_FBCONFIG_ID ? settings.id
            : name == GLX_SCREEN    ? settings.screen
                                    : GLX_RGBA_TYPE;
   return Success;
}

Bool api::MakeContextCurrent(Display *display, GLXDrawable drawn, GLXDrawable read,
                             GLXContext handle)
{
   require(!drawn == !read && (handle || !drawn), {BadMatch});
   const std::shared_ptr<context> next = handle ? context_of(handle) : nullptr;
   const auto drawable_of = [&](GLXDrawable id) {
      return id ? surface_of(display, id, next->settings)->drawable : nullptr;
   };
   const std::shared_ptr<gl::drawable> drawables[] = {drawable_of(drawn), drawable_of(read)};
   const std::thread::id self = std::this_thread::get_id();
   std::thread::id owner;
   require(!next || next->thread.compare_exchange_strong(owner, self) || owner == self,
           {BadAccess});

   gl::make_current(next ? next->state.get() : nullptr, drawables[0], drawables[1]);
   if (thread_context && *thread_context != next)
      (*thread_context)->thread = std::thread::id();
   delete std::exchange(thread_context, next ? new std::shared_ptr(next) : nullptr);
   return True;
}

Bool api::MakeCurrent(Display *display, GLXDrawable drawable, GLXContext handle)
{
   return MakeContextCurrent(display, drawable, drawable, handle);
}

GLXWindow api::CreateWindow(Display *display, GLXFBConfig handle, Window window, const int *)
{
   const config &settings = config_of(handle);
   require(settings.visual, {BadMatch});
   return add_surface(display, settings, 0,
                      wrap_native(display, settings.buffers, window, {BadWindow}));
}

GLXPixmap api::CreatePixmap(Display *display, GLXFBConfig handle, Pixmap pixmap, const int *)
{
   return make_pixmap(display, config_of(handle), pixmap);
}

GLXPixmap api::CreateGLXPixmap(Display *display, XVisualInfo *visual, Pixmap pixmap)
{
   return make_pixmap(display, config_of_visual(display, visual), pixmap);
}

GLXPbuffer api::CreatePbuffer(Display *display, GLXFBConfig handle, const int *list)
{
   const auto drawable = std::make_shared<gl::drawable>(gl::drawable{config_of(handle).buffers});
   for (const auto &[name, value] : read_attributes(list)) {
      if (name == GLX_PBUFFER_WIDTH || name == GLX_PBUFFER_HEIGHT) {
         require(value >= 0 && value <= gl::limits::max_texture_size, {BadAlloc});
         (name == GLX_PBUFFER_WIDTH ? drawable->extent.width : drawable->extent.height) = value;
      }
   }
   return add_surface(display, config_of(handle), 0, drawable);
}

void api::DestroyWindow(Display *, GLXWindow id)
{
   require(surfaces.remove(id) != nullptr, {GLXBadWindow, true});
}

void api::DestroyPixmap(Display *, GLXPixmap id)
{
   require(surfaces.remove(id) != nullptr, {GLXBadPixmap, true});
}

void api::DestroyGLXPixmap(Display *display, GLXPixmap id)
{
   DestroyPixmap(display, id);
}

void api::DestroyPbuffer(Display *, GLXPbuffer id)
{
   require(surfaces.remove(id) != nullptr, {GLXBadPbuffer, true});
}

void api::QueryDrawable(Display *display, GLXDrawable id, int name, unsigned *value)
{
   const std::shared_ptr<surface> source = surface_of(display, id, default_config(display));
   const gl::drawable &drawable = *source->drawable;
   const VkExtent2D extent =
      drawable.native ? drawable.native->extent().value_or(drawable.extent) : drawable.extent;
   switch (name) {
   case GLX_WIDTH: *value = extent.width; break;
   case GLX_HEIGHT: *value = extent.height; break;
   case GLX_FBCONFIG_ID: *value = source->settings->id; break;
   case GLX_PRESERVED_CONTENTS: *value = True; break;
   case GLX_LARGEST_PBUFFER: *value = False; break;
   default: break;
   }
}

// Buffers are never clobbered, so the one event that there is never comes.
void api::SelectEvent(Display *display, GLXDrawable id, unsigned long mask)
{
   surface_of(display, id, default_config(display))->event_mask = mask;
}

void api::GetSelectedEvent(Display *display, GLXDrawable id, unsigned long *mask)
{
   *mask = surface_of(display, id, default_config(display))->event_mask;
}

void api::SwapBuffers(Display *display, GLXDrawable id)
{
   const std::shared_ptr<surface> shown = surface_of(display, id, default_config(display));
   XFlush(display);
   // Without a current context, a passing one does the copy.
   gl::swap_buffers(thread_context ? *(*thread_context)->state
                                   : *gl::create_context(gl::open_screen(), {}, nullptr),
                    *shown->drawable);
}

void api::WaitGL()
{
   if (thread_context)
      gl::flush(*(*thread_context)->state, true);
}

// X never draws to the buffers, and pictures are sent in order with its requests.
void api::WaitX() {}

// This needs the attribute groups, which are outside the subset of the compatibility profile.
void api::CopyContext(Display *, GLXContext, GLXContext, unsigned long)
{
   throw error{BadImplementation};
}

void api::UseXFont(Font, int, int, int)
{
   // It is made of display lists, so this raises the error that they do.
   reinterpret_cast<void (*)()>(gl::find_entry_point("glEndList"))();
}

} // namespace tepui::glx
