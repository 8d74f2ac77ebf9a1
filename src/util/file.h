#pragma once

#include <string>
#include <system_error>

namespace tepui {

/// Closes it in the end, unless it is negative.
struct owned_descriptor {
   explicit owned_descriptor(int number) : number(number) {}
   owned_descriptor(const owned_descriptor &) = delete;
   ~owned_descriptor();

   const int number;
};

/// Reads to the end of the file, or until `contents` is longer than `limit`, so that a caller can
/// refuse an endless or enormous file quickly.
std::error_code read_file(const std::string &path, size_t limit, std::string &contents);
std::error_code read_descriptor(int descriptor, size_t limit, std::string &contents);

} // namespace tepui
