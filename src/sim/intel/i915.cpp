// The ioctls of the i915 kernel driver, for Tiger Lake GT2.

#include "sim/drm/kernel_device.h"
#include "sim/intel/command_streamer.h"

#include <i915_drm.h>

#include <atomic>
#include <cerrno>
#include <memory>

namespace tepui::sim::xe {
namespace {

struct kernel_context {
   command_streamer streamer;
   std::atomic<bool> is_lost = false;
};

template <class T>
void append_bytes(std::vector<std::byte> &bytes, const T &value)
{
   const std::span added = std::as_bytes(std::span(&value, 1));
   bytes.insert(bytes.end(), added.begin(), added.end());
}

/// Empty if the query is not known.
std::vector<std::byte> answer_query(uint64_t query)
{
   std::vector<std::byte> answer;
   if (query == DRM_I915_QUERY_TOPOLOGY_INFO) {
      append_bytes(answer, drm_i915_query_topology_info{.max_slices = 1,
                                                        .max_subslices = tiger_lake::subslices,
                                                        .max_eus_per_subslice =
                                                           tiger_lake::units_per_subslice,
                                                        .subslice_offset = 1,
                                                        .subslice_stride = 1,
                                                        .eu_offset = 2,
                                                        .eu_stride = 2});
      append_bytes(answer, uint8_t(1));
      append_bytes(answer, uint8_t(low_bits(tiger_lake::subslices)));
      for (uint32_t i = 0; i < tiger_lake::subslices; i++)
         append_bytes(answer, uint16_t(low_bits(tiger_lake::units_per_subslice)));
   } else if (query == DRM_I915_QUERY_ENGINE_INFO) {
      append_bytes(answer, drm_i915_query_engine_info{.num_engines = 1});
      append_bytes(answer, drm_i915_engine_info{.engine = {I915_ENGINE_CLASS_RENDER, 0}});
   }
   return answer;
}

class i915_device final : public kernel_device {
public:
   i915_device() : kernel_device({"i915", 1, 6, 0x8086, 0x9a49, 1})
   {
      contexts[0] = std::make_shared<kernel_context>();
   }

private:
   void control_driver(unsigned number, void *argument) override
   {
      switch (number) {
      case DRM_I915_GETPARAM: {
         const auto &query = *static_cast<drm_i915_getparam *>(argument);
         *query.value = parameter(query.param);
         break;
      }
      case DRM_I915_QUERY: return query(*static_cast<drm_i915_query *>(argument));
      case DRM_I915_GEM_GET_APERTURE:
         *static_cast<drm_i915_gem_get_aperture *>(argument) = {uint64_t(4) << 30, uint64_t(4)
                                                                                      << 30};
         break;
      case DRM_I915_REG_READ:
         static_cast<drm_i915_reg_read *>(argument)->val = timestamp_now();
         break;
      case DRM_I915_GEM_EXECBUFFER2:
         return submit(*static_cast<drm_i915_gem_execbuffer2 *>(argument));
      // A kernel may lack these, so drivers try them and go on.
      case DRM_I915_GEM_GET_TILING:
      case DRM_I915_GEM_SET_TILING:
      case DRM_I915_PERF_REMOVE_CONFIG: throw refusal{EOPNOTSUPP};
      default:
         if (!control_buffer(number, argument) && !control_context(number, argument))
            refuse_unknown("ioctl", DRM_COMMAND_BASE + number);
      }
   }

   int parameter(int which) const
   {
      switch (which) {
      case I915_PARAM_CHIPSET_ID: return identity.product;
      case I915_PARAM_REVISION: return identity.revision;
      case I915_PARAM_CS_TIMESTAMP_FREQUENCY: return timestamp_hertz;
      case I915_PARAM_MMAP_GTT_VERSION: return 4;
      case I915_PARAM_SUBSLICE_TOTAL: return tiger_lake::subslices;
      case I915_PARAM_EU_TOTAL: return tiger_lake::subslices * tiger_lake::units_per_subslice;
      case I915_PARAM_HAS_LLC:
      case I915_PARAM_HAS_EXECBUF2:
      case I915_PARAM_HAS_WAIT_TIMEOUT:
      case I915_PARAM_HAS_EXEC_SOFTPIN:
      case I915_PARAM_HAS_EXEC_ASYNC:
      case I915_PARAM_HAS_EXEC_FENCE_ARRAY:
      case I915_PARAM_HAS_EXEC_TIMELINE_FENCES:
      case I915_PARAM_HAS_CONTEXT_ISOLATION: return 1;
      default: throw refusal{EINVAL};
      }
   }

   static void query(const drm_i915_query &list)
   {
      for (auto &item : user_array<drm_i915_query_item>(list.items_ptr, list.num_items)) {
         const std::vector<std::byte> answer = answer_query(item.query_id);
         const bool fits = item.length >= int32_t(answer.size());
         if (fits && !answer.empty())
            std::memcpy(reinterpret_cast<void *>(item.data_ptr), answer.data(), answer.size());
         item.length = !answer.empty() && (fits || item.length == 0) ? int(answer.size()) : -EINVAL;
      }
   }

   bool control_buffer(unsigned number, void *argument)
   {
      switch (number) {
      case DRM_I915_GEM_CREATE: {
         auto &creation = *static_cast<drm_i915_gem_create *>(argument);
         creation.handle = buffers.create(creation.size);
         creation.size = buffers.at(creation.handle).size;
         return true;
      }
      // It shares its number with the older ioctl that it extends.
      case DRM_I915_GEM_MMAP_GTT: {
         auto &mapping = *static_cast<drm_i915_gem_mmap_gtt *>(argument);
         mapping.offset = buffers.at(mapping.handle).offset;
         return true;
      }
      case DRM_I915_GEM_SET_CACHING:
         buffers.at(static_cast<drm_i915_gem_caching *>(argument)->handle);
         return true;
      case DRM_I915_GEM_BUSY: {
         auto &query = *static_cast<drm_i915_gem_busy *>(argument);
         query.busy = !wait_for(last_use_of(query.handle), 0);
         return true;
      }
      case DRM_I915_GEM_WAIT: {
         const auto &wait = *static_cast<drm_i915_gem_wait *>(argument);
         const int64_t now = monotonic_time();
         const uint64_t patience = std::min<uint64_t>(wait.timeout_ns, INT64_MAX - now);
         if (!wait_for(last_use_of(wait.bo_handle), now + int64_t(patience)))
            throw refusal{ETIME};
         return true;
      }
      default: return false;
      }
   }

   fence last_use_of(uint32_t handle)
   {
      buffers.at(handle);
      return last_uses[handle];
   }

   /// Drivers probe for others, so those are refused in silence.
   static void check_context_parameter(uint64_t which)
   {
      if (which != I915_CONTEXT_PARAM_RECOVERABLE && which != I915_CONTEXT_PARAM_PRIORITY &&
          which != I915_CONTEXT_PARAM_ENGINES)
         throw refusal{EINVAL};
   }

   /// The older ioctl of the same number has padding in place of the flags.
   void create_context(drm_i915_gem_context_create_ext &creation)
   {
      uint64_t next =
         creation.flags & I915_CONTEXT_CREATE_FLAGS_USE_EXTENSIONS ? creation.extensions : 0;
      while (next) {
         const auto &extension = user_array<drm_i915_gem_context_create_ext_setparam>(next, 1)[0];
         if (extension.base.name != I915_CONTEXT_CREATE_EXT_SETPARAM)
            refuse_unknown("extension of a context", extension.base.name);
         check_context_parameter(extension.param.param);
         next = extension.base.next_extension;
      }
      creation.ctx_id = contexts.rbegin()->first + 1;
      contexts[creation.ctx_id] = std::make_shared<kernel_context>();
   }

   bool control_context(unsigned number, void *argument)
   {
      switch (number) {
      case DRM_I915_GEM_CONTEXT_CREATE:
         create_context(*static_cast<drm_i915_gem_context_create_ext *>(argument));
         return true;
      case DRM_I915_GEM_CONTEXT_DESTROY: {
         const uint32_t id = static_cast<drm_i915_gem_context_destroy *>(argument)->ctx_id;
         if (id == 0 || !contexts.erase(id))
            throw refusal{ENOENT};
         return true;
      }
      case DRM_I915_GEM_CONTEXT_GETPARAM: {
         auto &query = *static_cast<drm_i915_gem_context_param *>(argument);
         if (query.param != I915_CONTEXT_PARAM_GTT_SIZE)
            throw refusal{EINVAL};
         query.value = address_space::address_mask + 1;
         return true;
      }
      case DRM_I915_GEM_CONTEXT_SETPARAM: {
         const auto &change = *static_cast<drm_i915_gem_context_param *>(argument);
         context_at(change.ctx_id);
         check_context_parameter(change.param);
         return true;
      }
      case DRM_I915_GET_RESET_STATS: {
         auto &statistics = *static_cast<drm_i915_reset_stats *>(argument);
         statistics.batch_active = context_at(statistics.ctx_id)->is_lost;
         statistics.batch_pending = 0;
         return true;
      }
      default: return false;
      }
   }

   std::shared_ptr<kernel_context> context_at(uint32_t id) const
   {
      const auto found = contexts.find(id);
      if (found == contexts.end())
         throw refusal{ENOENT};
      return found->second;
   }

   /// Only the buffers that a submission lists are sure to be in memory, so no others are mapped.
   address_space pin(std::span<const drm_i915_gem_exec_object2> objects) const
   {
      address_space resident;
      for (const drm_i915_gem_exec_object2 &object : objects) {
         const buffer &pinned = buffers.at(object.handle);
         const uint64_t end = (object.offset & address_space::address_mask) + pinned.size;
         if (!(object.flags & EXEC_OBJECT_PINNED) || object.relocation_count ||
             object.offset % page_bytes ||
             int64_t(object.offset << 16) >> 16 != int64_t(object.offset) ||
             (!(object.flags & EXEC_OBJECT_SUPPORTS_48B_ADDRESS) && end >> 32))
            throw refusal{EINVAL};
         resident.map({object.offset, pinned.size, pinned.data, object.handle,
                       may_read | may_write | may_execute});
      }
      return resident;
   }

   struct fence_use {
      drm_i915_gem_exec_fence fence;
      uint64_t point;
   };

   std::vector<fence_use> fences_of(const drm_i915_gem_execbuffer2 &work) const
   {
      std::vector<fence_use> uses;
      if (work.flags & I915_EXEC_USE_EXTENSIONS) {
         const auto &list =
            user_array<drm_i915_gem_execbuffer_ext_timeline_fences>(work.cliprects_ptr, 1)[0];
         if (list.base.name != DRM_I915_GEM_EXECBUFFER_EXT_TIMELINE_FENCES ||
             list.base.next_extension)
            refuse_unknown("extension of execbuffer", list.base.name);
         const auto *point = reinterpret_cast<const uint64_t *>(list.values_ptr);
         for (auto use : user_array<drm_i915_gem_exec_fence>(list.handles_ptr, list.fence_count))
            uses.push_back({use, *point++});
      } else if (work.flags & I915_EXEC_FENCE_ARRAY) {
         for (auto use :
              user_array<drm_i915_gem_exec_fence>(work.cliprects_ptr, work.num_cliprects))
            uses.push_back({use, 0});
      }
      return uses;
   }

   void submit(const drm_i915_gem_execbuffer2 &work)
   {
      constexpr uint64_t known_flags = I915_EXEC_RENDER | I915_EXEC_NO_RELOC |
                                       I915_EXEC_HANDLE_LUT | I915_EXEC_BATCH_FIRST |
                                       I915_EXEC_FENCE_ARRAY | I915_EXEC_USE_EXTENSIONS;
      if (work.flags & ~known_flags)
         refuse_unknown("flag of execbuffer", work.flags & ~known_flags);
      if (work.buffer_count == 0 || (work.batch_start_offset | work.batch_len) % 8)
         throw refusal{EINVAL};
      const std::shared_ptr<kernel_context> context = context_at(uint32_t(work.rsvd1));
      if (context->is_lost)
         throw refusal{EIO};
      const auto objects =
         user_array<drm_i915_gem_exec_object2>(work.buffers_ptr, work.buffer_count);
      const auto &batch = work.flags & I915_EXEC_BATCH_FIRST ? objects.front() : objects.back();
      if (uint64_t(work.batch_start_offset) + std::max(work.batch_len, 1U) >
          buffers.at(batch.handle).size)
         throw refusal{EINVAL};
      const std::vector<fence_use> fences = fences_of(work);
      // Jobs run in order, so a fence that exists needs no waiting for.
      for (const auto &[use, point] : fences) {
         sync_object_at(use.handle);
         if (use.flags & I915_EXEC_FENCE_WAIT)
            fence_at(use.handle, point, 0);
      }
      const fence done = enqueue(
         [context, resident = pin(objects),
          start = batch.offset + work.batch_start_offset](const address_space &) {
            if (!context->is_lost)
               context->streamer.run_batch(resident, start);
         },
         [context] { context->is_lost = true; });
      for (const auto &[use, point] : fences) {
         if (use.flags & I915_EXEC_FENCE_SIGNAL)
            sync_object_at(use.handle).attach(point, done);
      }
      for (const drm_i915_gem_exec_object2 &object : objects)
         last_uses[object.handle] = done;
   }

   std::map<uint32_t, std::shared_ptr<kernel_context>> contexts;
   std::map<uint32_t, fence> last_uses;
};

} // namespace
} // namespace tepui::sim::xe

tepui::sim::kernel_device *tepui::sim::create_kernel_device()
{
   return new xe::i915_device;
}
