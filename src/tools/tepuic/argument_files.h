#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tepui::tool {

/// These throw a failure.

/// The bytes of a file, or for "-" of standard input, cut soon after `limit`.
std::string read_input(const std::string &path, size_t limit);

/// The lines of a batch or response file, however they end.
std::vector<std::string> read_lines(const std::string &path);

/// Splits at blanks outside quotes. A word that starts with '#' starts a comment. A backslash
/// protects a blank or a quote, and is otherwise itself.
std::vector<std::string> split_arguments(std::string_view line);

/// Replaces each `@FILE` by the arguments in that file.
std::vector<std::string> expand_response_files(std::vector<std::string> arguments);

} // namespace tepui::tool
