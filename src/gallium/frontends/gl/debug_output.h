#pragma once

#include "gallium/frontends/gl/api.h"

#include <deque>
#include <optional>
#include <vector>

namespace tepui::gl {

struct debug_message {
   GLenum source;
   GLenum type;
   GLuint id;
   GLenum severity;
   std::string text;
};

/// One glDebugMessageControl. GL_DONT_CARE matches anything.
struct debug_rule {
   GLenum source;
   GLenum type;
   GLenum severity;
   std::optional<GLuint> id;
   bool is_enabled;

   /// Whether it matches all that the other one does.
   bool covers(const debug_rule &other) const;
};

struct debug_group {
   debug_message pushed;
   /// The last that matches decides.
   std::vector<debug_rule> rules;
};

struct debug_output {
   debug_output();

   void send(debug_message message);

   bool is_enabled = false;
   bool is_synchronous = false;
   GLDEBUGPROC callback = nullptr;
   const void *callback_data = nullptr;
   std::deque<debug_message> log;
   std::vector<debug_group> groups;
};

} // namespace tepui::gl
