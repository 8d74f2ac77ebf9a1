#pragma once

#include "compiler/ir/shader.h"

namespace tepui {

class diagnostics;

struct spirv_writer_options {
   /// As in the header: 0x00010300 for 1.3.
   uint32_t version = 0x00010000;
   bool is_for_opengl = false;
   /// Locals become SSA values, nothing is computed twice, and what is unused is left out.
   bool optimizes = false;
   /// OpName for variables, functions, types and members.
   bool has_names = true;
   /// -g: file names, source text and lines too.
   bool has_lines = false;
   /// For OpSource; 0 if the source was not GLSL.
   uint32_t source_version = 0;
   bool is_source_es = false;
};

/// Writes a linked shader that is not lowered, and may rewrite it on the way. The result is valid
/// for the environment, or else empty, and an error says what that lacks.
std::vector<uint32_t> write_spirv(ir_shader &shader, const spirv_writer_options &options,
                                  diagnostics &log);

} // namespace tepui
