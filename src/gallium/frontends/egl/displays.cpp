#include "gallium/frontends/egl/egl.h"
#include "gallium/winsys/x11/window.h"

#include <X11/Xlib-xcb.h>

#include <algorithm>
#include <list>

namespace tepui::egl {
namespace {

std::mutex displays_mutex;

/// Never destroyed, as a thread may use one while the process exits.
std::list<display> &all_displays()
{
   static auto *displays = new std::list<display>;
   return *displays;
}

/// There is one: the adapter that OpenGL uses.
EGLDeviceEXT the_device()
{
   return &displays_mutex;
}

display &known_display(EGLDisplay handle)
{
   const std::lock_guard lock(displays_mutex);
   const auto found =
      std::ranges::find_if(all_displays(), [&](const display &other) { return &other == handle; });
   check(found != all_displays().end(), EGL_BAD_DISPLAY);
   return *found;
}

/// Without a platform, it is X if there is a server.
void connect(display &opened)
{
   if (opened.connection || opened.platform == EGL_PLATFORM_SURFACELESS_MESA ||
       opened.platform == EGL_PLATFORM_DEVICE_EXT)
      return;
   int number = 0;
   if (!opened.native) {
      xcb_connection_t *connection = xcb_connect(nullptr, &number);
      if (xcb_connection_has_error(connection)) {
         xcb_disconnect(connection);
         return check(opened.platform == EGL_NONE, EGL_NOT_INITIALIZED);
      }
      opened.connection = connection;
   } else if (opened.platform == EGL_PLATFORM_XCB_EXT) {
      opened.connection = static_cast<xcb_connection_t *>(opened.native);
   } else {
      opened.connection = XGetXCBConnection(static_cast<Display *>(opened.native));
      number = XDefaultScreen(static_cast<Display *>(opened.native));
   }
   opened.default_screen = number;
}

/// 0 if windows of the screen's own visual cannot be shown in.
EGLint window_visual(const display &opened)
{
   if (!opened.connection)
      return 0;
   const EGLAttrib number = opened.screen_number < 0 ? opened.default_screen : opened.screen_number;
   xcb_screen_iterator_t screens = xcb_setup_roots_iterator(xcb_get_setup(opened.connection));
   check(number < screens.rem, EGL_NOT_INITIALIZED);
   for (EGLAttrib skipped = 0; skipped < number; skipped++)
      xcb_screen_next(&screens);
   const xcb_visualid_t visual = screens.data->root_visual;
   return gallium::can_show_on_visual(opened.connection, visual) ? EGLint(visual) : 0;
}

} // namespace

display &display_of(EGLDisplay handle)
{
   display &found = known_display(handle);
   check(found.is_initialized, EGL_NOT_INITIALIZED);
   return found;
}

EGLDisplay get_display(EGLenum platform, void *native, const EGLAttrib *attributes)
{
   const bool is_x =
      platform == EGL_NONE || platform == EGL_PLATFORM_X11_KHR || platform == EGL_PLATFORM_XCB_EXT;
   check(is_x || (platform == EGL_PLATFORM_SURFACELESS_MESA && !native) ||
            (platform == EGL_PLATFORM_DEVICE_EXT && native == the_device()),
         EGL_BAD_PARAMETER);
   EGLAttrib screen_number = -1;
   for (const auto &[name, value] : read_attributes(attributes)) {
      check(is_x && (name == EGL_PLATFORM_X11_SCREEN_KHR || name == EGL_PLATFORM_XCB_SCREEN_EXT),
            EGL_BAD_ATTRIBUTE);
      screen_number = value;
   }

   const std::lock_guard lock(displays_mutex);
   for (display &other : all_displays()) {
      if (other.platform == platform && other.native == native &&
          other.screen_number == screen_number)
         return &other;
   }
   display &made = all_displays().emplace_back();
   made.platform = platform;
   made.native = native;
   made.screen_number = screen_number;
   return &made;
}

EGLBoolean api::Initialize(EGLDisplay handle, EGLint *major, EGLint *minor)
{
   display &opened = known_display(handle);
   const std::lock_guard lock(displays_mutex);
   if (!opened.is_initialized) {
      connect(opened);
      const EGLint visual = window_visual(opened);
      opened.screen = gl::open_screen();
      check(opened.screen != nullptr, EGL_NOT_INITIALIZED);
      for (const gl::surface_config &buffers :
           opened.configs.empty() ? gl::surface_configs() : std::vector<gl::surface_config>())
         opened.configs.push_back(
            {buffers, EGLint(opened.configs.size() + 1), buffers.red_bits == 8 ? visual : 0});
      opened.is_initialized = true;
   }
   if (major)
      *major = 1;
   if (minor)
      *minor = 5;
   return EGL_TRUE;
}

EGLBoolean api::Terminate(EGLDisplay handle)
{
   display &closed = known_display(handle);
   const std::lock_guard lock(displays_mutex);
   closed.is_initialized = false;
   closed.syncs.clear();
   closed.contexts.clear();
   closed.surfaces.clear();
   // The application may close its own connection now.
   if (closed.native)
      closed.connection = nullptr;
   return EGL_TRUE;
}

const char *api::QueryString(EGLDisplay handle, EGLint name)
{
   if (handle == EGL_NO_DISPLAY && name == EGL_EXTENSIONS)
      return "EGL_EXT_client_extensions EGL_EXT_device_base EGL_EXT_device_enumeration "
             "EGL_EXT_device_query EGL_EXT_platform_base EGL_KHR_client_get_all_proc_addresses";
   display_of(handle);
   switch (name) {
   case EGL_VENDOR: return "Tepui";
   case EGL_VERSION: return "1.5";
   case EGL_CLIENT_APIS: return "OpenGL OpenGL_ES";
   case EGL_EXTENSIONS:
      return "EGL_EXT_create_context_robustness EGL_KHR_context_flush_control "
             "EGL_KHR_create_context EGL_KHR_fence_sync EGL_KHR_get_all_proc_addresses "
             "EGL_KHR_gl_colorspace EGL_KHR_no_config_context EGL_KHR_surfaceless_context "
             "EGL_KHR_wait_sync";
   default: throw error{EGL_BAD_PARAMETER};
   }
}

EGLBoolean api::QueryDevicesEXT(EGLint room, EGLDeviceEXT *devices, EGLint *count)
{
   check(count && (!devices || room > 0), EGL_BAD_PARAMETER);
   *count = 1;
   if (devices)
      *devices = the_device();
   return EGL_TRUE;
}

EGLBoolean api::QueryDeviceAttribEXT(EGLDeviceEXT device, EGLint, EGLAttrib *)
{
   throw error{device == the_device() ? EGL_BAD_ATTRIBUTE : EGL_BAD_DEVICE_EXT};
}

const char *api::QueryDeviceStringEXT(EGLDeviceEXT device, EGLint name)
{
   check(device == the_device(), EGL_BAD_DEVICE_EXT);
   check(name == EGL_EXTENSIONS, EGL_BAD_PARAMETER);
   return "";
}

EGLBoolean api::QueryDisplayAttribEXT(EGLDisplay handle, EGLint name, EGLAttrib *value)
{
   display_of(handle);
   check(name == EGL_DEVICE_EXT, EGL_BAD_ATTRIBUTE);
   claim_device(the_device());
   *value = reinterpret_cast<EGLAttrib>(the_device());
   return EGL_TRUE;
}

} // namespace tepui::egl
