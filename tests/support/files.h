#pragma once

#include <string>
#include <vector>

namespace tepui::test {

/// A path under the root of the checkout, or of the build folder.
std::string source_path(const std::string &relative);
std::string build_path(const std::string &relative);

/// Throws if the file cannot be read.
std::string read_file(const std::string &path);

/// The paths of the files in a folder of the checkout, sorted. Throws if there is none.
std::vector<std::string> files_in(const std::string &relative);

/// A file's name in the letters that GoogleTest allows in the name of a test.
std::string test_name_of(const std::string &path);

} // namespace tepui::test
