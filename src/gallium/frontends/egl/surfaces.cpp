#include "gallium/frontends/egl/egl.h"
#include "gallium/frontends/gl/driver_limits.h"
#include "gallium/frontends/gl/x11_native_window.h"

#include <algorithm>

namespace tepui::egl {
namespace {

std::shared_ptr<surface> surface_of(EGLDisplay handle, EGLSurface which)
{
   return object_of(display_of(handle).surfaces, which, EGL_BAD_SURFACE);
}

void apply_pbuffer_attribute(surface &made, const attribute &given)
{
   VkExtent2D &extent = made.drawable->extent;
   switch (given.name) {
   case EGL_WIDTH:
   case EGL_HEIGHT:
      check(given.value >= 0, EGL_BAD_PARAMETER);
      (given.name == EGL_WIDTH ? extent.width : extent.height) = uint32_t(given.value);
      break;
   case EGL_LARGEST_PBUFFER: made.is_largest = given.value; break;
   case EGL_TEXTURE_FORMAT:
   case EGL_TEXTURE_TARGET: check(given.value == EGL_NO_TEXTURE, EGL_BAD_ATTRIBUTE); break;
   case EGL_MIPMAP_TEXTURE: break;
   default: throw error{EGL_BAD_ATTRIBUTE};
   }
}

surface make_surface(const config &settings, uintptr_t window,
                     const std::vector<attribute> &attributes)
{
   surface made{{}, &settings, std::make_shared<gl::drawable>(), window};
   made.drawable->config = settings.buffers;
   for (const attribute &given : attributes) {
      if (given.name == EGL_GL_COLORSPACE) {
         check(given.value == EGL_GL_COLORSPACE_LINEAR || given.value == EGL_GL_COLORSPACE_SRGB,
               EGL_BAD_ATTRIBUTE);
         made.drawable->config.is_srgb = given.value == EGL_GL_COLORSPACE_SRGB;
         check(!made.drawable->config.is_srgb || settings.buffers.red_bits == 8, EGL_BAD_MATCH);
      } else if (window && given.name == EGL_RENDER_BUFFER) {
         check(given.value == EGL_BACK_BUFFER || given.value == EGL_SINGLE_BUFFER,
               EGL_BAD_ATTRIBUTE);
         made.render_buffer = EGLint(given.value);
      } else if (given.name != EGL_VG_COLORSPACE && given.name != EGL_VG_ALPHA_FORMAT) {
         check(!window, EGL_BAD_ATTRIBUTE);
         apply_pbuffer_attribute(made, given);
      }
   }
   return made;
}

EGLSurface make_window(display &owner, EGLConfig chosen, uintptr_t window,
                       const std::vector<attribute> &attributes)
{
   const config &settings = owner.config_of(chosen);
   check(owner.connection && window, EGL_BAD_NATIVE_WINDOW);
   const std::optional<VkExtent2D> extent = gallium::drawable_extent(owner.connection, window);
   check(extent.has_value(), EGL_BAD_NATIVE_WINDOW);
   check(settings.visual && gallium::can_show_on_window(owner.connection, window), EGL_BAD_MATCH);
   check(!owner.surfaces.any_of([&](const surface &other) { return other.window == window; }),
         EGL_BAD_ALLOC);

   surface made = make_surface(settings, window, attributes);
   made.drawable->extent = *extent;
   made.drawable->native = std::make_unique<gl::x11_native_window>(owner.connection, window);
   return add_object(owner.surfaces, std::move(made));
}

/// Xlib's ids are wider than XCB's.
uintptr_t window_at(const display &owner, const void *window)
{
   check(owner.connection && window, EGL_BAD_NATIVE_WINDOW);
   return owner.platform == EGL_PLATFORM_XCB_EXT ? *static_cast<const xcb_window_t *>(window)
                                                 : *static_cast<const unsigned long *>(window);
}

/// No configuration has EGL_PIXMAP_BIT.
[[noreturn]] void refuse_pixmap(EGLDisplay handle, EGLConfig settings)
{
   const display &owner = display_of(handle);
   check(owner.connection, EGL_BAD_NATIVE_PIXMAP);
   owner.config_of(settings);
   throw error{EGL_BAD_MATCH};
}

/// Nothing for what a window does not have.
std::optional<EGLint> query_surface(const surface &source, EGLint name)
{
   const gl::drawable &drawable = *source.drawable;
   const auto of_pbuffer = [&](EGLint value) {
      return source.window ? std::nullopt : std::optional(value);
   };
   const auto extent = [&] {
      return source.window ? drawable.native->extent().value_or(drawable.extent) : drawable.extent;
   };
   switch (name) {
   case EGL_WIDTH: return extent().width;
   case EGL_HEIGHT: return extent().height;
   case EGL_CONFIG_ID: return source.settings->id;
   case EGL_GL_COLORSPACE:
      return drawable.config.is_srgb ? EGL_GL_COLORSPACE_SRGB : EGL_GL_COLORSPACE_LINEAR;
   case EGL_RENDER_BUFFER: return source.render_buffer;
   case EGL_SWAP_BEHAVIOR: return source.swap_behavior;
   case EGL_MULTISAMPLE_RESOLVE: return EGL_MULTISAMPLE_RESOLVE_DEFAULT;
   case EGL_HORIZONTAL_RESOLUTION:
   case EGL_VERTICAL_RESOLUTION:
   case EGL_PIXEL_ASPECT_RATIO: return EGL_UNKNOWN;
   case EGL_VG_ALPHA_FORMAT: return EGL_VG_ALPHA_FORMAT_NONPRE;
   case EGL_VG_COLORSPACE: return EGL_VG_COLORSPACE_sRGB;
   case EGL_LARGEST_PBUFFER: return of_pbuffer(source.is_largest);
   case EGL_TEXTURE_FORMAT:
   case EGL_TEXTURE_TARGET: return of_pbuffer(EGL_NO_TEXTURE);
   case EGL_MIPMAP_TEXTURE: return of_pbuffer(EGL_FALSE);
   case EGL_MIPMAP_LEVEL: return of_pbuffer(source.mipmap_level);
   default: throw error{EGL_BAD_ATTRIBUTE};
   }
}

} // namespace

EGLSurface api::CreateWindowSurface(EGLDisplay handle, EGLConfig settings,
                                    EGLNativeWindowType window, const EGLint *list)
{
   return make_window(display_of(handle), settings, window, read_attributes(list));
}

EGLSurface api::CreatePlatformWindowSurface(EGLDisplay handle, EGLConfig settings, void *window,
                                            const EGLAttrib *list)
{
   display &owner = display_of(handle);
   return make_window(owner, settings, window_at(owner, window), read_attributes(list));
}

EGLSurface api::CreatePlatformWindowSurfaceEXT(EGLDisplay handle, EGLConfig settings, void *window,
                                               const EGLint *list)
{
   return CreateWindowSurface(handle, settings, window_at(display_of(handle), window), list);
}

EGLSurface api::CreatePbufferSurface(EGLDisplay handle, EGLConfig settings, const EGLint *list)
{
   display &owner = display_of(handle);
   surface made = make_surface(owner.config_of(settings), 0, read_attributes(list));
   for (uint32_t *size : {&made.drawable->extent.width, &made.drawable->extent.height}) {
      check(made.is_largest || *size <= gl::limits::max_texture_size, EGL_BAD_ALLOC);
      *size = std::min<uint32_t>(*size, gl::limits::max_texture_size);
   }
   return add_object(owner.surfaces, std::move(made));
}

EGLSurface api::CreatePixmapSurface(EGLDisplay handle, EGLConfig settings, EGLNativePixmapType,
                                    const EGLint *)
{
   refuse_pixmap(handle, settings);
}

EGLSurface api::CreatePlatformPixmapSurface(EGLDisplay handle, EGLConfig settings, void *,
                                            const EGLAttrib *)
{
   refuse_pixmap(handle, settings);
}

EGLSurface api::CreatePlatformPixmapSurfaceEXT(EGLDisplay handle, EGLConfig settings, void *,
                                               const EGLint *)
{
   refuse_pixmap(handle, settings);
}

// Its only kind of buffer is OpenVG's.
EGLSurface api::CreatePbufferFromClientBuffer(EGLDisplay handle, EGLenum, EGLClientBuffer,
                                              EGLConfig settings, const EGLint *)
{
   display_of(handle).config_of(settings);
   throw error{EGL_BAD_PARAMETER};
}

EGLBoolean api::CopyBuffers(EGLDisplay handle, EGLSurface which, EGLNativePixmapType)
{
   surface_of(handle, which);
   throw error{EGL_BAD_NATIVE_PIXMAP};
}

// No configuration binds to textures.
EGLBoolean api::BindTexImage(EGLDisplay handle, EGLSurface which, EGLint buffer)
{
   const bool is_window = surface_of(handle, which)->window;
   throw error{is_window                   ? EGL_BAD_SURFACE
               : buffer != EGL_BACK_BUFFER ? EGL_BAD_PARAMETER
                                           : EGL_BAD_MATCH};
}

EGLBoolean api::ReleaseTexImage(EGLDisplay handle, EGLSurface which, EGLint buffer)
{
   return BindTexImage(handle, which, buffer);
}

EGLBoolean api::DestroySurface(EGLDisplay handle, EGLSurface which)
{
   check(display_of(handle).surfaces.remove(which) != nullptr, EGL_BAD_SURFACE);
   return EGL_TRUE;
}

EGLBoolean api::QuerySurface(EGLDisplay handle, EGLSurface which, EGLint name, EGLint *value)
{
   const std::optional<EGLint> found = query_surface(*surface_of(handle, which), name);
   check(value, EGL_BAD_PARAMETER);
   if (found)
      *value = *found;
   return EGL_TRUE;
}

EGLBoolean api::SurfaceAttrib(EGLDisplay handle, EGLSurface which, EGLint name, EGLint value)
{
   const std::shared_ptr<surface> edited = surface_of(handle, which);
   switch (name) {
   case EGL_MIPMAP_LEVEL: edited->mipmap_level = value; break;
   case EGL_MULTISAMPLE_RESOLVE:
      check(value == EGL_MULTISAMPLE_RESOLVE_DEFAULT,
            value == EGL_MULTISAMPLE_RESOLVE_BOX ? EGL_BAD_MATCH : EGL_BAD_PARAMETER);
      break;
   case EGL_SWAP_BEHAVIOR:
      check(value == EGL_BUFFER_PRESERVED || value == EGL_BUFFER_DESTROYED, EGL_BAD_PARAMETER);
      edited->swap_behavior = value;
      break;
   default: throw error{EGL_BAD_ATTRIBUTE};
   }
   return EGL_TRUE;
}

EGLBoolean api::SwapBuffers(EGLDisplay handle, EGLSurface which)
{
   const std::shared_ptr<surface> shown = surface_of(handle, which);
   check(current_binding().drawn == shown, EGL_BAD_SURFACE);
   gl::swap_buffers(*current_binding().current->state, *shown->drawable);
   return EGL_TRUE;
}

// Pictures are put in the window at once, which is all that the core X protocol allows.
EGLBoolean api::SwapInterval(EGLDisplay handle, EGLint)
{
   check(current_binding().owner == &display_of(handle), EGL_BAD_CONTEXT);
   check(current_binding().drawn != nullptr, EGL_BAD_SURFACE);
   return EGL_TRUE;
}

} // namespace tepui::egl
