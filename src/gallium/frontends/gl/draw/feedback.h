#pragma once

#include "gallium/frontends/gl/context.h"

namespace tepui::gl {

/// From one glBeginTransformFeedback to its end.
struct capture {
   /// A word for each buffer: the bytes written so far.
   std::shared_ptr<buffer_storage> counters;
   std::array<uint32_t, gallium::max_feedback_buffers> strides{};
   std::array<uint8_t, gallium::max_feedback_buffers> streams{};
};

struct feedback_object : object {
   std::array<buffer_binding, gallium::max_feedback_buffers> buffers;
   bool is_active = false;
   bool is_paused = false;
   /// The device is capturing, which it does only within a render scope.
   bool is_running = false;
   GLenum mode = GL_POINTS;
   const object *program = nullptr;
   capture current;
   /// Without counters until one has ended.
   capture last;
};

/// Within a render scope, before a draw that captures.
void resume_capture(context &gl);
/// Before the scope ends.
void suspend_capture(context &gl);

/// The name 0 is the default one.
feedback_object &named_feedback(context &gl, GLuint name, GLenum error = GL_INVALID_OPERATION);

} // namespace tepui::gl
