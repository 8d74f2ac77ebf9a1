// The ioctls of the amdgpu kernel driver, for a Radeon RX 6900 XT.

#include "sim/amd/chip.h"
#include "sim/amd/command_processor.h"

#include <amdgpu_drm.h>

#include <algorithm>
#include <atomic>
#include <cerrno>

namespace tepui::sim::navi {
namespace {

constexpr uint64_t heap_bytes = uint64_t(16) << 30;
constexpr uint32_t address_config_register = 0x263e, address_config = 0x444;
constexpr uint32_t shader_engines = 4, arrays_per_engine = 2, units_per_array = 10;

drm_amdgpu_info_device describe_chip(const device_identity &identity)
{
   drm_amdgpu_info_device chip{.device_id = identity.product,
                               .chip_rev = 1,
                               .external_rev = 0x29,
                               .pci_rev = identity.revision,
                               .family = AMDGPU_FAMILY_NV,
                               .num_shader_engines = shader_engines,
                               .num_shader_arrays_per_engine = arrays_per_engine,
                               .gpu_counter_freq = clock_kilohertz,
                               .max_engine_clock = 2'250'000,
                               .max_memory_clock = 1'000'000,
                               .cu_active_number =
                                  shader_engines * arrays_per_engine * units_per_array,
                               .enabled_rb_pipes_mask = (1 << render_backends) - 1,
                               .num_rb_pipes = render_backends,
                               .num_hw_gfx_contexts = 8,
                               .virtual_address_offset = 0x200000,
                               .virtual_address_max = 0x800000000000,
                               .virtual_address_alignment = page_bytes,
                               .pte_fragment_size = 2 << 20,
                               .gart_page_size = page_bytes,
                               .vram_type = AMDGPU_VRAM_TYPE_GDDR6,
                               .vram_bit_width = 256,
                               .wave_front_size = 32,
                               .num_shader_visible_vgprs = 1024,
                               .num_cu_per_sh = units_per_array,
                               .num_tcc_blocks = 16,
                               .high_va_offset = 0xffff800000000000,
                               .high_va_max = 0xffffffffffe00000};
   for (uint32_t engine = 0; engine < shader_engines; engine++)
      std::fill_n(chip.cu_bitmap[engine], arrays_per_engine, (1 << units_per_array) - 1);
   return chip;
}

/// What one CS ioctl asks for.
struct command_submission {
   std::vector<drm_amdgpu_cs_chunk_ib> buffers;
   std::vector<drm_amdgpu_cs_chunk_syncobj> signals;
   /// Where the job's number goes when it is done.
   std::byte *user_fence = nullptr;
};

class amdgpu_device final : public kernel_device {
public:
   amdgpu_device() : kernel_device({"amdgpu", 3, 49, 0x1002, 0x73bf, 0xc0}) {}

private:
   void control_driver(unsigned number, void *argument) override
   {
      switch (number) {
      case DRM_AMDGPU_INFO: return answer(*static_cast<drm_amdgpu_info *>(argument));
      case DRM_AMDGPU_GEM_CREATE: {
         auto &request = *static_cast<drm_amdgpu_gem_create *>(argument);
         if (request.in.bo_size > heap_bytes)
            throw refusal{ENOMEM};
         request.out = {buffers.create(request.in.bo_size)};
         return;
      }
      case DRM_AMDGPU_GEM_MMAP: {
         auto &request = *static_cast<drm_amdgpu_gem_mmap *>(argument);
         request.out.addr_ptr = buffers.at(request.in.handle).offset;
         return;
      }
      case DRM_AMDGPU_GEM_VA: return change_mapping(*static_cast<drm_amdgpu_gem_va *>(argument));
      case DRM_AMDGPU_CTX: return control_context(*static_cast<drm_amdgpu_ctx *>(argument));
      case DRM_AMDGPU_CS: return submit(*static_cast<drm_amdgpu_cs *>(argument));
      case DRM_AMDGPU_WAIT_CS: {
         auto &request = *static_cast<drm_amdgpu_wait_cs *>(argument);
         const bool is_done = wait_for(std::min<fence>(request.in.handle, last_fence()),
                                       int64_t(std::min<uint64_t>(request.in.timeout, INT64_MAX)));
         request.out.status = !is_done;
         return;
      }
      default: refuse_unknown("amdgpu ioctl", number);
      }
   }

   void answer(const drm_amdgpu_info &request) const
   {
      const auto reply = [&](const auto &value) {
         auto *destination = reinterpret_cast<void *>(request.return_pointer);
         std::memset(destination, 0, request.return_size);
         std::memcpy(destination, &value, std::min<size_t>(sizeof(value), request.return_size));
      };
      const drm_amdgpu_heap_info heap{heap_bytes, heap_bytes, 0, heap_bytes / 4 * 3};
      const bool is_graphics = request.query_hw_ip.type == AMDGPU_HW_IP_GFX;
      switch (request.query) {
      case AMDGPU_INFO_ACCEL_WORKING: return reply(1);
      case AMDGPU_INFO_DEV_INFO: return reply(describe_chip(identity));
      case AMDGPU_INFO_HW_IP_COUNT: return reply(uint32_t(is_graphics));
      // The graphics ring is the only one.
      case AMDGPU_INFO_HW_IP_INFO:
         return reply(is_graphics ? drm_amdgpu_info_hw_ip{10, 3, 0, 32, 32, 1}
                                  : drm_amdgpu_info_hw_ip{});
      case AMDGPU_INFO_FW_VERSION: return reply(drm_amdgpu_info_firmware{100, 42});
      case AMDGPU_INFO_MEMORY: return reply(drm_amdgpu_memory_info{heap, heap, heap});
      case AMDGPU_INFO_TIMESTAMP: return reply(clock_ticks());
      case AMDGPU_INFO_GDS_CONFIG:
      case AMDGPU_INFO_VIDEO_CAPS:
      case AMDGPU_INFO_VRAM_USAGE:
      case AMDGPU_INFO_VIS_VRAM_USAGE:
      case AMDGPU_INFO_GTT_USAGE: return reply(0);
      case AMDGPU_INFO_READ_MMR_REG:
         if (request.read_mmr_reg.dword_offset != address_config_register)
            refuse_unknown("register", request.read_mmr_reg.dword_offset);
         return reply(address_config);
      default: refuse_unknown("query", request.query);
      }
   }

   void change_mapping(const drm_amdgpu_gem_va &request)
   {
      if (request.operation == AMDGPU_VA_OP_UNMAP)
         return addresses.unmap(request.va_address);
      if (request.operation != AMDGPU_VA_OP_MAP || request.flags & AMDGPU_VM_PAGE_PRT)
         refuse_unknown("sparse mapping operation", request.operation);
      const buffer &mapped = buffers.at(request.handle);
      if ((request.va_address | request.offset_in_bo | request.map_size) % page_bytes != 0 ||
          request.map_size == 0 || request.offset_in_bo > mapped.size ||
          request.map_size > mapped.size - request.offset_in_bo)
         throw refusal{EINVAL};
      const uint8_t permissions = (request.flags & AMDGPU_VM_PAGE_READABLE ? may_read : 0) |
                                  (request.flags & AMDGPU_VM_PAGE_WRITEABLE ? may_write : 0) |
                                  (request.flags & AMDGPU_VM_PAGE_EXECUTABLE ? may_execute : 0);
      addresses.map({request.va_address, request.map_size, mapped.data + request.offset_in_bo,
                     request.handle, permissions});
   }

   std::atomic<bool> &is_lost(uint32_t context)
   {
      if (context == 0 || context > lost_contexts.size())
         throw refusal{EINVAL};
      return lost_contexts[context - 1];
   }

   void control_context(drm_amdgpu_ctx &request)
   {
      const drm_amdgpu_ctx_in given = request.in;
      request.out = {};
      switch (given.op) {
      case AMDGPU_CTX_OP_ALLOC_CTX:
         lost_contexts.emplace_back(false);
         request.out.alloc.ctx_id = lost_contexts.size();
         break;
      case AMDGPU_CTX_OP_FREE_CTX: break;
      case AMDGPU_CTX_OP_QUERY_STATE:
         request.out.state.reset_status =
            is_lost(given.ctx_id) ? AMDGPU_CTX_GUILTY_RESET : AMDGPU_CTX_NO_RESET;
         break;
      case AMDGPU_CTX_OP_QUERY_STATE2:
         if (is_lost(given.ctx_id))
            request.out.state.flags =
               AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_GUILTY;
         break;
      default: refuse_unknown("context operation", given.op);
      }
   }

   /// Jobs run in order, so a wait needs only to have been submitted.
   void read_chunk(const drm_amdgpu_cs_chunk &chunk, command_submission &work)
   {
      const auto contents = [&]<typename Element>(Element) {
         return user_array<const Element>(chunk.chunk_data, 4 * chunk.length_dw / sizeof(Element));
      };
      switch (chunk.chunk_id) {
      case AMDGPU_CHUNK_ID_IB:
         work.buffers.push_back(contents(drm_amdgpu_cs_chunk_ib{})[0]);
         if (work.buffers.back().ip_type != AMDGPU_HW_IP_GFX)
            throw refusal{EINVAL};
         break;
      case AMDGPU_CHUNK_ID_FENCE: {
         const drm_amdgpu_cs_chunk_fence &place = contents(drm_amdgpu_cs_chunk_fence{})[0];
         if (place.offset + sizeof(fence) > buffers.at(place.handle).size)
            throw refusal{EINVAL};
         work.user_fence = buffers.at(place.handle).data + place.offset;
         break;
      }
      case AMDGPU_CHUNK_ID_SYNCOBJ_IN:
         for (const drm_amdgpu_cs_chunk_sem &wait : contents(drm_amdgpu_cs_chunk_sem{}))
            fence_at(wait.handle, 0, 0);
         break;
      case AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT:
         for (const drm_amdgpu_cs_chunk_syncobj &wait : contents(drm_amdgpu_cs_chunk_syncobj{}))
            fence_at(wait.handle, wait.point, wait.flags);
         break;
      case AMDGPU_CHUNK_ID_SYNCOBJ_OUT:
         for (const drm_amdgpu_cs_chunk_sem &signal : contents(drm_amdgpu_cs_chunk_sem{}))
            work.signals.push_back({signal.handle});
         break;
      case AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL:
         std::ranges::copy(contents(drm_amdgpu_cs_chunk_syncobj{}),
                           std::back_inserter(work.signals));
         break;
      case AMDGPU_CHUNK_ID_DEPENDENCIES:
      case AMDGPU_CHUNK_ID_BO_HANDLES: break;
      default: refuse_unknown("chunk", chunk.chunk_id);
      }
   }

   void submit(drm_amdgpu_cs &request)
   {
      std::atomic<bool> &lost = is_lost(request.in.ctx_id);
      if (lost)
         throw refusal{ECANCELED};
      command_submission work;
      for (const uint64_t chunk :
           user_array<const uint64_t>(request.in.chunks, request.in.num_chunks))
         read_chunk(*reinterpret_cast<const drm_amdgpu_cs_chunk *>(chunk), work);
      for (const drm_amdgpu_cs_chunk_syncobj &signal : work.signals)
         sync_object_at(signal.handle);
      if (work.buffers.empty())
         throw refusal{EINVAL};

      const fence number = last_fence() + 1;
      const auto run = [this, work, number, &lost](const address_space &memory) {
         command_processor processor(memory, samples_passed);
         for (const drm_amdgpu_cs_chunk_ib &commands : work.buffers) {
            if (!lost)
               processor.run(commands.va_start, commands.ib_bytes / 4);
         }
         if (work.user_fence)
            std::memcpy(work.user_fence, &number, sizeof(number));
      };
      request.out.handle = enqueue(run, [&lost] { lost = true; });
      for (const drm_amdgpu_cs_chunk_syncobj &signal : work.signals)
         sync_object_at(signal.handle).attach(signal.point, number);
   }

   std::deque<std::atomic<bool>> lost_contexts;
   uint64_t samples_passed = 0;
};

} // namespace
} // namespace tepui::sim::navi

tepui::sim::kernel_device *tepui::sim::create_kernel_device()
{
   return new navi::amdgpu_device;
}
