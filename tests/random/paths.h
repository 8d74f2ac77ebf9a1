#pragma once

#include "random/buffers.h"

#include <optional>

namespace tepui::test {

/// One way from GLSL to results. A target joins the comparison by adding a row to the table.
struct execution_path {
   const char *name;
   const char *description;
   /// Throws std::exception if the shader cannot be taken that way.
   void (*run)(const std::string &source, const interpreter_resources &resources);
   bool is_default = true;
   bool needs_lavapipe = false;
   /// Gives another's driver the same module after spirv-opt. If only this agrees with the
   /// reference, the driver has contradicted itself.
   void (*run_rearranged)(const std::string &source, const interpreter_resources &resources) = {};
};

/// The first is the reference.
std::span<const execution_path> execution_paths();

enum class fault : uint8_t { wrong_result, no_result, of_driver };

struct disagreement {
   const execution_path *path;
   fault kind;
   std::string message;
};

/// The first of the paths that fails, or whose results are not those of the reference. A driver's
/// fault is returned only if there is no other.
std::optional<disagreement> compare_paths(const std::string &source,
                                          std::span<const execution_path *const> paths);

bool glslang_accepts(const std::string &source);

} // namespace tepui::test
