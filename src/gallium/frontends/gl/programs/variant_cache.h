#pragma once

#include "gallium/frontends/gl/program_interface.h"
#include "gallium/frontends/gl/programs/variants/variant.h"

namespace tepui::gl {

/// A key without padding, as a hash table can take it.
template <typename Key>
std::string_view bytes_of(const Key &key)
{
   static_assert(std::has_unique_object_representations_v<Key>);
   return {reinterpret_cast<const char *>(&key), sizeof(key)};
}

/// All that machine code depends on.
struct variant_key {
   /// executable_stage::serial, or 0.
   std::array<uint64_t, stage_count> stages{};
   /// As they are at first for those that are not read.
   std::array<vertex_input, attribute_slots> attributes;
   std::array<VkFormat, gallium::max_color_attachments> color_formats{};
   shader_switches switches;
   bool shades_samples = false;
   uint16_t padding = 0;

   bool operator==(const variant_key &other) const { return bytes_of(*this) == bytes_of(other); }
};

struct program_variant : resource {
   /// Where the descriptors of a stage_binding are in the stage's set.
   struct placement {
      uint32_t offset;
      uint32_t stride;
   };

   std::unique_ptr<gallium::program> code;
   std::array<std::vector<placement>, stage_count> placements;
   std::array<uint32_t, stage_count> set_bytes{};
   /// The dirty bits after which a stage's set must be written again.
   std::array<uint32_t, stage_count> set_dependencies{};

   std::vector<state_entry> state;
   uint32_t state_bytes = 0;
   /// The same for the state block.
   uint32_t state_dependencies = 0;
};

class variant_cache {
public:
   /// Compiles it if need be, and fails if the device cannot run it.
   const std::shared_ptr<program_variant> &find(context &gl, const variant_key &key,
                                                const stage_array &stages,
                                                std::span<const placed_attribute> attributes);

private:
   struct key_hash {
      size_t operator()(const variant_key &key) const
      {
         return std::hash<std::string_view>()(bytes_of(key));
      }
   };

   hash_map<variant_key, std::shared_ptr<program_variant>, key_hash> variants;
};

} // namespace tepui::gl
