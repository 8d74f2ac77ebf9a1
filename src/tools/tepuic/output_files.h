#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace tepui::tool {

struct output_file {
   /// "-" is standard output.
   std::string path;
   std::string bytes;
};

/// What is the same under all of a file's names.
struct file_identity {
   uint64_t device;
   uint64_t inode;

   auto operator<=>(const file_identity &) const = default;
};

/// Nothing, unless there is a regular file at `path`.
std::optional<file_identity> identify_file(const std::string &path);

bool is_directory(const std::string &path);
bool is_standard_output(std::string_view path);

/// Regular files appear whole, and only once every one of them is written; until then the old
/// ones stay. Links are followed. Devices and pipes are written in place. Throws a failure.
void write_files(std::span<const output_file> files);

/// A message that cannot be written has nowhere else to go, so this never fails.
void write_standard_error(std::string_view text);

} // namespace tepui::tool
