#pragma once

#include "tools/tepuic/command.h"
#include "tools/tepuic/failure.h"

/// What tepuic does when it is called as glslangValidator.
namespace tepui::tool {

bool is_glslang_name(std::string_view program_path);

/// Throws a failure.
command parse_glslang_command(std::span<const std::string> arguments);

/// The module with its entry point renamed, and as text, if the flags ask.
std::string as_glslang_writes(std::string_view spirv, const glslang_manners &asked);

/// In the form that editors' plug-ins for glslangValidator read.
std::string glslang_messages(const tepui_result *result, std::span<const input_file> inputs,
                             const glslang_manners &asked);

int glslang_status(exit_status status);

} // namespace tepui::tool
