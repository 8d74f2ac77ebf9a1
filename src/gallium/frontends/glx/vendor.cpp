// What libglvnd calls.

#include "gallium/frontends/glx/glx.h"

#include <algorithm>
#include <cstring>

// Last, for its macros.
#include <X11/Xlibint.h>

#include <GL/glxproto.h>

#undef min
#undef max

namespace tepui::glx {
namespace {

/// As if the server had sent it.
void report(Display *display, error failure, uint8_t request)
{
   int opcode = 0;
   int first_event = 0;
   int first_error = 0;
   XQueryExtension(display, GLX_EXTENSION_NAME, &opcode, &first_event, &first_error);
   LockDisplay(display);
   xError sent{};
   sent.type = X_Error;
   sent.errorCode = failure.code + (failure.is_of_glx ? first_error : 0);
   sent.sequenceNumber = display->request;
   sent.majorCode = opcode;
   sent.minorCode = request;
   _XError(display, &sent);
   UnlockDisplay(display);
}

template <auto Function, uint8_t Request, typename Result, typename... Parameters>
Result guarded(Display *display, Parameters... arguments)
{
   try {
      return Function(display, arguments...);
   } catch (const error &failure) {
      report(display, failure, Request);
   } catch (const gallium::device_error &) {
      report(display, {BadAlloc}, Request);
   } catch (const std::bad_alloc &) {
      report(display, {BadAlloc}, Request);
   }
   return Result();
}

template <auto Function, uint8_t Request, typename Result, typename... Parameters>
void *entry_of(Result (*)(Display *, Parameters...))
{
   return reinterpret_cast<void *>(guarded<Function, Request, Result, Parameters...>);
}

/// Those that take no display cannot fail.
template <auto Function, uint8_t Request>
void *entry_of(...)
{
   return reinterpret_cast<void *>(Function);
}

void *find_function(const GLubyte *text)
{
   static const std::pair<std::string_view, void *> calls[] = {
#define GLX_CALL(name, request) {"glX" #name, entry_of<api::name, request>(api::name)},
#define GLX_EXTENSION_CALL(name, request, Pointer) GLX_CALL(name, request)
#include "gallium/frontends/glx/calls.inc"
   };
   const auto *name = reinterpret_cast<const char *>(text);
   if (strncmp(name, "glX", 3) != 0)
      return reinterpret_cast<void *>(gl::find_entry_point(name));
   const auto found = std::ranges::find(calls, name, &std::pair<std::string_view, void *>::first);
   return found == std::end(calls) ? nullptr : found->second;
}

} // namespace

const char *api::GetClientString(Display *, int name)
{
   switch (name) {
   case GLX_VENDOR: return "Tepui";
   case GLX_VERSION: return "1.4";
   case GLX_EXTENSIONS:
      return "GLX_ARB_context_flush_control GLX_ARB_create_context GLX_ARB_create_context_profile "
             "GLX_ARB_create_context_robustness GLX_ARB_framebuffer_sRGB GLX_ARB_get_proc_address "
             "GLX_ARB_multisample GLX_EXT_create_context_es2_profile "
             "GLX_EXT_create_context_es_profile GLX_EXT_framebuffer_sRGB";
   default: return nullptr;
   }
}

// All of GLX is on the client's side.
const char *api::QueryServerString(Display *display, int, int name)
{
   return GetClientString(display, name);
}

const char *api::QueryExtensionsString(Display *display, int)
{
   return GetClientString(display, GLX_EXTENSIONS);
}

} // namespace tepui::glx

// libglvnd routes every call that there is, glXCreateContextAttribsARB included.
extern "C" [[gnu::visibility("default")]] Bool
__glx_Main(uint32_t version, const __GLXapiExports *, __GLXvendorInfo *, __GLXapiImports *imports)
{
   if (GLX_VENDOR_ABI_GET_MAJOR_VERSION(version) != GLX_VENDOR_ABI_MAJOR_VERSION)
      return False;
   imports->isScreenSupported = [](Display *, int) -> Bool { return True; };
   imports->getProcAddress = tepui::glx::find_function;
   imports->getDispatchAddress = [](const GLubyte *) -> void * { return nullptr; };
   imports->setDispatchIndex = [](const GLubyte *, int) {};
   return True;
}
