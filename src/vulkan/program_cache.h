#pragma once

#include "gallium/device/program.h"
#include "vulkan/object.h"

#include <array>
#include <map>
#include <memory>
#include <mutex>

namespace tepui::vulkan {

/// A 128-bit hash of all that a program is compiled from.
using program_key = std::array<uint64_t, 2>;

program_key hash_of(std::string_view bytes);

/// The programs that a device's pipelines hold. Many pipelines differ only in state that the code
/// does not depend on, and share one.
class live_programs {
public:
   std::shared_ptr<const gallium::program> find(const program_key &key);
   /// It is forgotten, and its code freed, when the last pointer goes.
   std::shared_ptr<const gallium::program> add(const program_key &key,
                                               std::unique_ptr<gallium::program> program);

private:
   std::mutex lock;
   std::map<program_key, std::weak_ptr<const gallium::program>> programs;
};

/// Serialized programs. Any thread may call it.
struct pipeline_cache : object {
   /// Takes what is whole in the data, if this build wrote it for this device.
   pipeline_cache(const VkPhysicalDeviceProperties &device, std::string_view data);

   /// Null if there is none. Entries last as long as the cache.
   const std::string *find(const program_key &key);
   void add(const program_key &key, std::string bytes);
   void merge(pipeline_cache &other);
   /// As vkGetPipelineCacheData.
   VkResult write(size_t &size, char *data);

private:
   VkPipelineCacheHeaderVersionOne header;
   std::mutex lock;
   std::map<program_key, std::string> entries;
};

} // namespace tepui::vulkan

TEPUI_HANDLE(VkPipelineCache, pipeline_cache);
