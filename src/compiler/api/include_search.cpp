#include "compiler/api/include_search.h"

#include "util/byte_stream.h"
#include "util/file.h"
#include "util/limits.h"

#include <xxhash.h>

#include <fmt/core.h>

#include <sys/stat.h>

namespace tepui {
namespace {

std::string join(std::string_view directory, std::string_view name)
{
   const bool needs_slash = !directory.empty() && !directory.ends_with('/');
   return fmt::format("{}{}{}", directory, needs_slash ? "/" : "", name);
}

/// Nothing if the search should go on.
std::optional<glsl::include_result> try_file(const std::string &path)
{
   struct stat status;
   if (stat(path.c_str(), &status) != 0 || S_ISDIR(status.st_mode))
      return std::nullopt;
   // Opening a pipe or a terminal could wait for ever.
   if (!S_ISREG(status.st_mode))
      return {{.text = fmt::format("'{}' is not a regular file", path)}};

   glsl::include_result result{true, path, fmt::format("{}:{}", status.st_dev, status.st_ino)};
   if (const std::error_code error = read_file(path, limits::source_bytes, result.text))
      return {{.text = fmt::format("cannot read '{}': {}", path, error.message())}};
   return result;
}

} // namespace

glsl::include_result include_search::resolve(std::string_view requested, glsl::include_kind kind,
                                             std::string_view requester, uint32_t depth)
{
   const bool reads_files = options.has(TEPUI_FLAG_INCLUDE_FILES);
   if (!options.include_callback && !reads_files)
      return {.text = "the options give neither a callback nor TEPUI_FLAG_INCLUDE_FILES"};
   if (requested.find('\0') != requested.npos)
      return {};

   glsl::include_result result;
   if (options.include_callback)
      result = options.include_callback->resolve(requested, kind, requester, depth);
   if (!result.found && reads_files)
      result = search_files(requested, kind, requester);
   if (result.found && seen.insert(result.name).second)
      dependencies.push_back(result.name);
   if (options.has(TEPUI_FLAG_CACHE)) {
      byte_writer found;
      found(result.found, result.name, result.identity, result.text);
      const XXH128_hash_t digest = XXH3_128bits(found.bytes.data(), found.bytes.size());
      recorded.push_back({std::string(requested),
                          kind,
                          std::string(requester),
                          depth,
                          {digest.low64, digest.high64}});
   }
   return result;
}

glsl::include_result include_search::search_files(std::string_view requested,
                                                  glsl::include_kind kind,
                                                  std::string_view requester) const
{
   if (requested.starts_with('/'))
      return try_file(std::string(requested)).value_or(glsl::include_result{});
   if (kind == glsl::include_kind::quoted) {
      if (auto result = try_file(join(requester.substr(0, requester.rfind('/') + 1), requested)))
         return std::move(*result);
   }
   for (const std::string_view directory : options.include_directories) {
      if (auto result = try_file(join(directory, requested)))
         return std::move(*result);
   }
   return {};
}

} // namespace tepui
