#include "vulkan/program_cache.h"

#include "vulkan/device.h"

#include <xxhash.h>

#include <cstring>

namespace tepui::vulkan {
namespace {

/// After Vulkan's header, whose UUID stands for the build and so for the format, come entries:
/// this, and then the program.
struct entry_header {
   /// Of all the rest of the entry.
   uint64_t checksum;
   program_key key;
   uint64_t bytes;
};

uint64_t checksum_of(std::string_view entry)
{
   entry.remove_prefix(sizeof(entry_header::checksum));
   return XXH3_64bits(entry.data(), entry.size());
}

void write_entry(char *to, const program_key &key, std::string_view program)
{
   const entry_header entry{0, key, program.size()};
   std::memcpy(to, &entry, sizeof(entry));
   program.copy(to + sizeof(entry), program.size());
   const uint64_t checksum = checksum_of({to, sizeof(entry) + program.size()});
   std::memcpy(to, &checksum, sizeof(checksum));
}

} // namespace

program_key hash_of(std::string_view bytes)
{
   const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
   return {hash.low64, hash.high64};
}

std::shared_ptr<const gallium::program> live_programs::find(const program_key &key)
{
   const std::lock_guard guard(lock);
   const auto found = programs.find(key);
   return found == programs.end() ? nullptr : found->second.lock();
}

std::shared_ptr<const gallium::program>
live_programs::add(const program_key &key, std::unique_ptr<gallium::program> program)
{
   const auto release = [this, key](const gallium::program *unused) {
      delete unused;
      const std::lock_guard guard(lock);
      // Another thread may have compiled the same meanwhile.
      if (const auto found = programs.find(key); found != programs.end() && found->second.expired())
         programs.erase(found);
   };
   const std::shared_ptr<const gallium::program> shared(program.release(), release);
   const std::lock_guard guard(lock);
   programs[key] = shared;
   return shared;
}

pipeline_cache::pipeline_cache(const VkPhysicalDeviceProperties &device, std::string_view data)
   : header{sizeof(header), VK_PIPELINE_CACHE_HEADER_VERSION_ONE, device.vendorID, device.deviceID}
{
   std::memcpy(header.pipelineCacheUUID, device.pipelineCacheUUID, VK_UUID_SIZE);
   if (!data.starts_with({reinterpret_cast<const char *>(&header), sizeof(header)}))
      return;
   data.remove_prefix(sizeof(header));

   for (entry_header entry; data.size() >= sizeof(entry);) {
      std::memcpy(&entry, data.data(), sizeof(entry));
      if (entry.bytes > data.size() - sizeof(entry))
         return;
      const std::string_view whole = data.substr(0, sizeof(entry) + entry.bytes);
      if (checksum_of(whole) != entry.checksum)
         return;
      entries.try_emplace(entry.key, whole.substr(sizeof(entry)));
      data.remove_prefix(whole.size());
   }
}

const std::string *pipeline_cache::find(const program_key &key)
{
   const std::lock_guard guard(lock);
   const auto found = entries.find(key);
   return found == entries.end() ? nullptr : &found->second;
}

void pipeline_cache::add(const program_key &key, std::string bytes)
{
   const std::lock_guard guard(lock);
   entries.try_emplace(key, std::move(bytes));
}

void pipeline_cache::merge(pipeline_cache &other)
{
   const std::scoped_lock guard(lock, other.lock);
   entries.insert(other.entries.begin(), other.entries.end());
}

VkResult pipeline_cache::write(size_t &size, char *data)
{
   const size_t room = data ? size : SIZE_MAX;
   size = 0;
   if (room < sizeof(header))
      return VK_INCOMPLETE;
   if (data)
      std::memcpy(data, &header, sizeof(header));
   size = sizeof(header);

   const std::lock_guard guard(lock);
   for (const auto &[key, program] : entries) {
      const size_t bytes = sizeof(entry_header) + program.size();
      if (bytes > room - size)
         return VK_INCOMPLETE;
      if (data)
         write_entry(data + size, key, program);
      size += bytes;
   }
   return VK_SUCCESS;
}

VkResult create_pipeline_cache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                               const VkAllocationCallbacks *callbacks, VkPipelineCache *cache)
{
   return device->create(
      callbacks, cache, device->physical->properties.properties,
      std::string_view(static_cast<const char *>(info->pInitialData), info->initialDataSize));
}

void destroy_pipeline_cache(VkDevice device, VkPipelineCache cache,
                            const VkAllocationCallbacks *callbacks)
{
   device->destroy(callbacks, cache);
}

VkResult get_pipeline_cache_data(VkDevice, VkPipelineCache cache, size_t *size, void *data)
{
   return cache->write(*size, static_cast<char *>(data));
}

VkResult merge_pipeline_caches(VkDevice, VkPipelineCache merged, uint32_t count,
                               const VkPipelineCache *caches)
{
   for (const VkPipelineCache cache : std::span(caches, count))
      merged->merge(*cache);
   return VK_SUCCESS;
}

} // namespace tepui::vulkan
