#pragma once

#include "gallium/frontends/gl/driver.h"
#include "gallium/frontends/gl/handles.h"

#include <glvnd/libeglabi.h>

#include <thread>

struct xcb_connection_t;

namespace tepui::egl {

/// A call throws this to fail. The dispatch records it, and returns zero.
struct error {
   EGLint code;
};

inline void check(bool condition, EGLint code)
{
   if (!condition)
      throw error{code};
}

/// What libglvnd provides.
const __EGLapiExports &loader();
/// Tells libglvnd whose it is.
void claim_device(EGLDeviceEXT device);

struct attribute {
   EGLint name;
   EGLAttrib value;
};

/// Up to its EGL_NONE. The list may be null.
template <typename Element>
std::vector<attribute> read_attributes(const Element *list)
{
   std::vector<attribute> attributes;
   for (; list && list[0] != EGL_NONE; list += 2)
      attributes.push_back({EGLint(list[0]), list[1]});
   return attributes;
}

struct config {
   gl::surface_config buffers;
   EGLint id;
   /// 0 if it is only for pbuffers.
   EGLint visual;
};

/// What may be current in one thread at a time.
struct bindable {
   std::thread::id thread;
};

struct surface : bindable {
   const config *settings;
   std::shared_ptr<gl::drawable> drawable;
   /// 0 for a pbuffer.
   uintptr_t window = 0;
   bool is_largest = false;
   EGLint mipmap_level = 0;
   EGLint render_buffer = EGL_BACK_BUFFER;
   EGLint swap_behavior = EGL_BUFFER_DESTROYED;
};

struct context : bindable {
   /// Null if it was made without one.
   const config *settings;
   gl::context_request request;
   std::shared_ptr<gl::context> state;
};

struct sync {
   uint64_t point;
};

/// It lasts as long as the process.
struct display {
   EGLenum platform;
   void *native;
   /// -1 for the default one.
   EGLAttrib screen_number;
   int default_screen = 0;

   std::atomic<bool> is_initialized = false;
   std::shared_ptr<gl::screen> screen;
   /// Null unless the platform is X11's or XCB's.
   xcb_connection_t *connection = nullptr;
   std::vector<config> configs;
   gl::handle_table<void *, surface> surfaces;
   gl::handle_table<void *, context> contexts;
   gl::handle_table<void *, sync> syncs;

   const config &config_of(EGLConfig handle) const;
};

/// It fails unless the handle is that of an initialized display.
display &display_of(EGLDisplay handle);

template <typename Object>
std::shared_ptr<Object> object_of(const gl::handle_table<void *, Object> &table, void *handle,
                                  EGLint code)
{
   std::shared_ptr<Object> found = table.find(handle);
   check(found != nullptr, code);
   return found;
}

/// Its handle is its address.
template <typename Object>
void *add_object(gl::handle_table<void *, Object> &table, Object made)
{
   const auto kept = std::make_shared<Object>(std::move(made));
   table.insert(kept.get(), kept);
   return kept.get();
}

/// The calling thread's. It keeps what has been destroyed alive.
struct binding {
   display *owner = nullptr;
   std::shared_ptr<context> current;
   std::shared_ptr<surface> drawn;
   std::shared_ptr<surface> read;
};

const binding &current_binding();

// The calls, without their prefix.
namespace api {
#define EGL_CALL(name) std::remove_pointer_t<decltype(&::egl##name)> name;
#define EGL_EXTENSION_CALL(name, Pointer) std::remove_pointer_t<Pointer> name;
#include "gallium/frontends/egl/calls.inc"
} // namespace api

EGLDisplay get_display(EGLenum platform, void *native, const EGLAttrib *attributes);

} // namespace tepui::egl
