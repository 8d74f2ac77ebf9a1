#pragma once

#include "gallium/frontends/gl/context.h"

namespace tepui::gl {

/// A limit, or a property of the context or the device.
state_value query_constant(const context &gl, GLenum name);

} // namespace tepui::gl
