#pragma once

#include "gallium/frontends/gl/command_stream.h"
#include "gallium/frontends/gl/versions.h"

#include <optional>

/// What EGL and GLX see of OpenGL. It names none of OpenGL's own types.
namespace tepui::gl {

class context;
struct renderbuffer;

struct surface_config {
   /// 8 for red, green and blue alike, or else 5, 6 and 5.
   uint8_t red_bits;
   uint8_t alpha_bits;
   uint8_t depth_bits;
   uint8_t stencil_bits;
   /// 0 unless it is multisample.
   uint8_t samples;
   bool is_double_buffered = true;
   bool is_srgb = false;

   unsigned green_bits() const { return red_bits == 5 ? 6 : 8; }
   unsigned color_bits() const { return 2 * red_bits + green_bits() + alpha_bits; }
};

/// Each is double-buffered and linear.
std::vector<surface_config> surface_configs();

/// Where a drawable's pixels are shown.
class native_window {
public:
   virtual ~native_window() = default;

   /// Nothing once it is gone.
   virtual std::optional<VkExtent2D> extent() = 0;
   /// B8G8R8A8, from the bottom row up. Returns extent().
   virtual std::optional<VkExtent2D> show(const std::byte *pixels, ptrdiff_t pitch,
                                          VkExtent2D size) = 0;
};

/// A window's or pbuffer's buffers. They are allocated when a context first needs them.
class drawable {
public:
   surface_config config;
   VkExtent2D extent;
   /// Null for a pbuffer.
   std::unique_ptr<native_window> native;
   std::shared_ptr<renderbuffer> front, back, depth_stencil;
   /// The last write to the front buffer that has been shown.
   std::shared_ptr<const fence> shown_write;
};

struct context_flags {
   bool is_debug = false;
   bool is_forward_compatible = false;
   bool is_robust = false;
   bool notifies_of_reset = false;
   bool flushes_on_release = true;
};

struct context_request {
   api_profile profile = api_profile::compatibility;
   /// The lowest version that will do.
   unsigned major = 1;
   unsigned minor = 0;
   context_flags flags;
};

/// The process's, on the first adapter that can draw. It is null if there is none.
std::shared_ptr<screen> open_screen();

/// Null if there is no such version, the device is too weak for it, or it cannot share with the
/// other. A desktop profile counts only from 3.2.
std::shared_ptr<context> create_context(std::shared_ptr<screen> display, context_request request,
                                        const context *shared);

/// For the calling thread. Any may be null.
void make_current(context *current, std::shared_ptr<drawable> drawn,
                  std::shared_ptr<drawable> read);

// These take the thread's current context. A failure of the device is recorded in it as an error.

/// As glFlush, or glFinish.
void flush(context &gl, bool waits);
/// Shows the back buffer, and leaves it as it is.
void swap_buffers(context &gl, drawable &shown);
/// Flushes, and returns the value of the screen's timeline that follows the commands so far.
uint64_t flush_to_fence(context &gl);

using entry_point = void (*)();

/// Null if gl.xml has no such call.
entry_point find_entry_point(const char *name);

} // namespace tepui::gl
