#include "util/disk_cache.h"

#include "util/build_key.h"
#include "util/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <vector>

namespace tepui {

namespace {

// Entries are spread over folders that each have an equal part of the size, so that making room
// reads one small folder, and needs no index that a killed process could leave wrong.

constexpr uint64_t shard_count = 256;
constexpr uint64_t default_megabytes = 512;
constexpr uint64_t block_bytes = 4096;
constexpr size_t digest_letters = 32;
constexpr size_t shard_letters = 2;
/// Whoever holds the shard's lock writes here, then renames.
constexpr std::string_view unfinished_name = "unfinished";

std::string digest_of(std::string_view bytes, std::string_view salt)
{
   const XXH128_hash_t hash =
      XXH3_128bits_withSeed(bytes.data(), bytes.size(), XXH3_64bits(salt.data(), salt.size()));
   return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string_view variable(const char *name)
{
   const char *value = secure_getenv(name);
   return value ? value : "";
}

std::string users_folder()
{
   if (const std::string_view chosen = variable("TEPUI_CACHE_DIRECTORY"); !chosen.empty())
      return std::string(chosen);
   if (const std::string_view caches = variable("XDG_CACHE_HOME"); caches.starts_with('/'))
      return fmt::format("{}/tepui", caches);
   const std::string_view home = variable("HOME");
   return home.starts_with('/') ? fmt::format("{}/.cache/tepui", home) : "";
}

uint64_t in_blocks(uint64_t bytes)
{
   return (bytes + block_bytes - 1) / block_bytes * block_bytes;
}

/// Eviction must leave alone whatever else is in a folder that the user named.
bool is_entry_name(std::string_view name)
{
   return name.size() == digest_letters - shard_letters &&
          name.find_first_not_of("0123456789abcdef") == name.npos;
}

} // namespace

disk_cache::disk_cache(std::string_view chosen) : folder(chosen.empty() ? users_folder() : chosen)
{
   const std::string_view limit = variable("TEPUI_CACHE_MEGABYTES");
   uint32_t megabytes = default_megabytes;
   std::from_chars(limit.data(), limit.data() + limit.size(), megabytes);
   shard_bytes = folder.empty() ? 0 : (uint64_t(megabytes) << 20) / shard_count;
}

disk_cache::place disk_cache::place_of(std::string_view key) const
{
   const std::string digest = digest_of(key, build_key());
   return {fmt::format("{}/{}", folder, digest.substr(0, shard_letters)),
           digest.substr(shard_letters)};
}

std::optional<std::string> disk_cache::find(std::string_view key) const
{
   if (!is_on())
      return std::nullopt;
   const place entry = place_of(key);
   std::string contents;
   if (read_file(entry.path(), shard_bytes, contents) || contents.size() < digest_letters ||
       !contents.starts_with(
          digest_of(std::string_view(contents).substr(digest_letters), entry.name)))
      return std::nullopt;
   // Its time is that of its last use.
   utimensat(AT_FDCWD, entry.path().c_str(), nullptr, 0);
   return contents.erase(0, digest_letters);
}

void disk_cache::make_room(const std::string &shard, uint64_t wanted) const
{
   struct old_entry {
      std::pair<time_t, long> used;
      uint64_t bytes;
      std::filesystem::path path;
   };
   std::vector<old_entry> entries;
   uint64_t total = wanted;
   std::error_code error;
   for (std::filesystem::directory_iterator file(shard, error), end; !error && file != end;
        file.increment(error)) {
      struct stat status;
      if (is_entry_name(file->path().filename().native()) &&
          stat(file->path().c_str(), &status) == 0) {
         entries.push_back({{status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                            in_blocks(status.st_size),
                            file->path()});
         total += entries.back().bytes;
      }
   }
   std::ranges::sort(entries, {}, &old_entry::used);
   for (auto oldest = entries.begin(); total > shard_bytes && oldest != entries.end(); ++oldest) {
      unlink(oldest->path.c_str());
      total -= oldest->bytes;
   }
}

void disk_cache::store(std::string_view key, std::string_view value) const
{
   const uint64_t bytes = in_blocks(digest_letters + value.size());
   if (bytes > shard_bytes)
      return;
   const place entry = place_of(key);
   std::error_code ignored;
   std::filesystem::create_directories(entry.shard, ignored);
   // The lock ends with its process. Waiting for one that is stopped would cost more than a miss.
   const owned_descriptor lock(open(entry.shard.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
   if (flock(lock.number, LOCK_EX | LOCK_NB) != 0)
      return;

   make_room(entry.shard, bytes);
   const std::string contents = digest_of(value, entry.name).append(value);
   const std::string unfinished = fmt::format("{}/{}", entry.shard, unfinished_name);
   const owned_descriptor file(
      open(unfinished.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0666));
   if (write(file.number, contents.data(), contents.size()) != ssize_t(contents.size()) ||
       rename(unfinished.c_str(), entry.path().c_str()) != 0)
      unlink(unfinished.c_str());
}

} // namespace tepui
