#pragma once

#include "gallium/frontends/gl/driver.h"

#include <glvnd/libglxabi.h>

namespace tepui::glx {

/// A call throws this to fail. The dispatch gives it to Xlib's error handler, and returns zero.
struct error {
   uint8_t code;
   /// Whether the code is one of GLX's own, and not of the core protocol.
   bool is_of_glx = false;
};

/// What a GLXFBConfig points at. It lasts as long as the process.
struct config {
   gl::surface_config buffers;
   int id;
   int screen;
   /// 0 if it is only for pbuffers.
   VisualID visual;
};

const config &config_of(GLXFBConfig handle);
/// Null if OpenGL cannot draw to the visual.
const config *find_config(Display *display, int screen, VisualID visual);

/// Pairs of a name and a value, up to None. The list may be null.
std::vector<std::pair<int, int>> read_attributes(const int *list);

// The calls, without their prefix.
namespace api {
#define GLX_CALL(name, request) std::remove_pointer_t<decltype(&::glX##name)> name;
#define GLX_EXTENSION_CALL(name, request, Pointer) std::remove_pointer_t<Pointer> name;
#include "gallium/frontends/glx/calls.inc"
} // namespace api

} // namespace tepui::glx
