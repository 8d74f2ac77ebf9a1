#pragma once

#include "gallium/frontends/gl/context.h"

namespace tepui::gl {

/// What glIsEnabled gives, or nothing if it is not a capability.
std::optional<bool> query_switch(context &gl, GLenum name);
/// Likewise for glIsEnabledi. It fails if the index is too high.
std::optional<bool> query_switch(context &gl, GLenum name, GLuint index);

/// Null unless it is a name of glPixelStore.
GLint *find_pixel_store(context &gl, GLenum name);
bool is_hint(const context &gl, GLenum name);

} // namespace tepui::gl
