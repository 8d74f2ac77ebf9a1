#pragma once

#include "tools/tepuic/command.h"

#include <stdexcept>

/// The files of piglit and shader-db, each of which holds the shaders of one OpenGL program.
namespace tepui::tool {

/// The file has errors. Its text is a whole message.
struct unusable_input : std::runtime_error {
   using std::runtime_error::runtime_error;
};

bool is_shader_test(const std::string &path);

/// Replaces each folder by the .shader_test files under it, in order of name.
void expand_folders(std::vector<input_file> &inputs);

/// The command that links the file's shaders, with the flags of `asked`.
command open_shader_test(const command_flags &asked, const std::string &path);

} // namespace tepui::tool
