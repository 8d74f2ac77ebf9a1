#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace tepui {

/// Files of bytes by key, which any number of threads and processes may share. An entry appears
/// whole or not at all, and only the build that stored it finds it. Nothing here fails: a folder
/// that cannot be used, or an entry that is damaged, is a miss.
class disk_cache {
public:
   /// An empty folder is the user's: $TEPUI_CACHE_DIRECTORY, or else `tepui` in the XDG cache
   /// folder. $TEPUI_CACHE_MEGABYTES bounds the size, and 0 turns the cache off.
   explicit disk_cache(std::string_view folder = {});

   bool is_on() const { return shard_bytes != 0; }
   std::optional<std::string> find(std::string_view key) const;
   void store(std::string_view key, std::string_view value) const;

private:
   struct place {
      std::string shard;
      std::string name;

      std::string path() const { return shard + '/' + name; }
   };

   place place_of(std::string_view key) const;
   void make_room(const std::string &shard, uint64_t wanted) const;

   std::string folder;
   uint64_t shard_bytes = 0;
};

} // namespace tepui
