#pragma once

#include "compiler/ir/shader.h"
#include "util/diagnostics.h"
#include "util/source_map.h"

namespace tepui::gallium {

/// A shader that a driver writes for its own use, in Vulkan GLSL, ready for device::compile.
struct internal_shader {
   internal_shader(shader_stage stage, const std::string &glsl);

   source_map sources;
   diagnostics log{sources};
   ir_shader shader;
};

} // namespace tepui::gallium
