// What libglvnd calls.

#include "gallium/frontends/egl/egl.h"

#include <algorithm>
#include <cstring>

namespace tepui::egl {
namespace {

const __EGLapiExports *loader_exports = nullptr;
__EGLvendorInfo *own_vendor = nullptr;
thread_local EGLint last_error = EGL_SUCCESS;

template <auto Function, typename Result, typename... Parameters>
Result guarded(Parameters... arguments)
{
   try {
      const Result result = Function(arguments...);
      last_error = EGL_SUCCESS;
      return result;
   } catch (const error &failure) {
      last_error = failure.code;
   } catch (const gallium::device_error &failure) {
      last_error = failure.result == VK_ERROR_DEVICE_LOST        ? EGL_CONTEXT_LOST
                   : failure.result == VK_ERROR_SURFACE_LOST_KHR ? EGL_BAD_NATIVE_WINDOW
                                                                 : EGL_BAD_ALLOC;
   } catch (const std::bad_alloc &) {
      last_error = EGL_BAD_ALLOC;
   }
   return Result();
}

/// libglvnd routes the calls of EGL 1.5 to their vendors. For an extension's call it takes a
/// function from any one vendor, which must find the vendor of the display or device.
template <auto Function>
int dispatch_index = -1;

template <auto Function, typename Result, typename Handle, typename... Parameters>
Result routed(Handle handle, Parameters... arguments)
{
   constexpr bool takes_device = std::is_same_v<decltype(Function), PFNEGLQUERYDEVICESTRINGEXTPROC>;
   loader().threadInit();
   __EGLvendorInfo *vendor = loader().getVendorFromDisplay(handle);
   vendor = vendor ? vendor : loader().getVendorFromDevice(handle);
   const auto found =
      vendor ? loader().fetchDispatchEntry(vendor, dispatch_index<Function>) : nullptr;
   if (!found) {
      loader().setEGLError(takes_device ? EGL_BAD_DEVICE_EXT : EGL_BAD_DISPLAY);
      return Result();
   }
   loader().setLastVendor(vendor);
   return reinterpret_cast<Result (*)(Handle, Parameters...)>(found)(handle, arguments...);
}

struct call_row {
   const char *name;
   void *function;
   void *router = nullptr;
   int *index = nullptr;
};

template <auto Function, typename Result, typename... Parameters>
call_row core_call(const char *name, Result (*)(Parameters...))
{
   return {name, reinterpret_cast<void *>(guarded<Function, Result, Parameters...>)};
}

template <auto Function, typename Result, typename First, typename... Parameters>
call_row extension_call(const char *name, Result (*function)(First, Parameters...))
{
   call_row row = core_call<Function>(name, function);
   if constexpr (std::is_pointer_v<First>) {
      row.router = reinterpret_cast<void *>(routed<Function, Result, First, Parameters...>);
      row.index = &dispatch_index<Function>;
   }
   return row;
}

const call_row *find_call(const char *name)
{
   static const call_row rows[] = {
#define EGL_CALL(name) core_call<api::name>("egl" #name, api::name),
#define EGL_EXTENSION_CALL(name, Pointer) extension_call<api::name>("egl" #name, api::name),
#include "gallium/frontends/egl/calls.inc"
   };
   const auto found =
      std::ranges::find_if(rows, [&](const call_row &row) { return strcmp(row.name, name) == 0; });
   return found == std::end(rows) ? nullptr : found;
}

void *find_function(const char *name)
{
   if (name[0] == 'g')
      return reinterpret_cast<void *>(gl::find_entry_point(name));
   const call_row *row = find_call(name);
   return row ? row->function : nullptr;
}

} // namespace

const __EGLapiExports &loader()
{
   return *loader_exports;
}

void claim_device(EGLDeviceEXT device)
{
   loader().setVendorForDevice(device, own_vendor);
}

EGLint api::GetError()
{
   return last_error;
}

} // namespace tepui::egl

[[gnu::visibility("default")]] EGLBoolean __egl_Main(uint32_t version,
                                                     const __EGLapiExports *exports,
                                                     __EGLvendorInfo *vendor,
                                                     __EGLapiImports *imports)
{
   using namespace tepui::egl;
   if (EGL_VENDOR_ABI_GET_MAJOR_VERSION(version) != EGL_VENDOR_ABI_MAJOR_VERSION)
      return EGL_FALSE;
   loader_exports = exports;
   own_vendor = vendor;
   imports->getPlatformDisplay =
      guarded<get_display, EGLDisplay, EGLenum, void *, const EGLAttrib *>;
   imports->getSupportsAPI = [](EGLenum kind) -> EGLBoolean {
      return kind == EGL_OPENGL_API || kind == EGL_OPENGL_ES_API;
   };
   imports->getVendorString = [](int name) {
      return name != __EGL_VENDOR_STRING_PLATFORM_EXTENSIONS
                ? nullptr
                : "EGL_EXT_platform_device EGL_EXT_platform_x11 EGL_KHR_platform_x11 "
                  "EGL_EXT_platform_xcb EGL_MESA_platform_surfaceless";
   };
   imports->getProcAddress = find_function;
   imports->getDispatchAddress = [](const char *name) {
      const call_row *row = find_call(name);
      return row ? row->router : nullptr;
   };
   imports->setDispatchIndex = [](const char *name, int index) {
      if (const call_row *row = find_call(name); row && row->index)
         *row->index = index;
   };
   return EGL_TRUE;
}
