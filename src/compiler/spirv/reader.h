#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

class diagnostics;

struct spirv_reader_options {
   /// Either may be left out if the rest leaves one entry point.
   std::string_view entry_point;
   std::optional<shader_stage> stage;
   bool keeps_names = false;
   /// Takes what GL_ARB_gl_spirv allows and Vulkan does not.
   bool is_for_opengl = false;
   /// Vulkan forbids variables that share a location, but Mesa's Zink declares them for aliased
   /// attributes and for transform feedback. Which of two outputs the next stage reads is
   /// undefined.
   bool allows_overlapping_locations = false;
};

struct spirv_input {
   ir_shader shader;
   /// As in the header. Writing the shader back may need as much.
   uint32_t version;
};

/// Whether the bytes start with SPIR-V's magic number, in either byte order.
bool is_spirv(std::string_view bytes);

/// Reads one entry point. A malformed or unsupported module is a fatal error with its word offset.
spirv_input read_spirv(std::string_view file_name, std::string_view bytes,
                       const spirv_reader_options &options, diagnostics &log);

} // namespace tepui
