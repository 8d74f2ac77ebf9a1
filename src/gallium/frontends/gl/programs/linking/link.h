#pragma once

#include "compiler/glsl/preprocessor.h"
#include "gallium/frontends/gl/programs/linking/executable.h"

/// Compiling and linking, which need no context. Each function leaves its messages in `log`.
namespace tepui::gl {

/// Checks GLSL or SPIR-V, and replaces GLSL's `#include` lines by their text. No IR is kept: a link
/// uses up its files, and parsing one again costs about as much as copying it would.
bool compile_shader(shader_source &source, const glsl::driver_profile &profile,
                    glsl::include_resolver *includes, std::string &log);

/// What glSpecializeShader must know of a module. Nothing if it has no such entry point, or is
/// malformed.
std::optional<std::vector<uint32_t>> specialization_ids(const shader_source &source,
                                                        std::string &log);

/// Returns false if the link fails, and `linked` is then of no use.
bool link_executable(executable &linked, const glsl::driver_profile &profile, std::string &log);

} // namespace tepui::gl
