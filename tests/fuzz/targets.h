#pragma once

#include <string>
#include <string_view>

/// What the fuzzers run on each input, and the tests on each finding. Bad input is no failure. Each
/// returns the promise that Tepui broke, or nothing; a crash or a hang speaks for itself.
namespace tepui::test {

/// Also checks that the output of `-E` gives the same tokens.
std::string fuzz_preprocessor(std::string_view bytes);

/// GLSL for OpenGL, and for Vulkan to valid SPIR-V with and without -O, which is then given to
/// fuzz_reader. The stage is the file extension that the text ends with, as in "// vert".
std::string fuzz_parser(std::string_view bytes);

/// SPIR-V through the passes to the writer, and through lowering. Valid input must stay valid.
std::string fuzz_reader(std::string_view bytes);

} // namespace tepui::test
