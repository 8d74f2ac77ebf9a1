#include "gallium/winsys/amdgpu/winsys.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

namespace tepui::gallium::amdgpu {

using drm::check;

namespace {

struct revision_range {
   uint32_t family;
   uint32_t first;
   uint32_t end;
   std::string_view processor;
};

/// Debian 12's libdrm has no name for it.
constexpr uint32_t raphael_family = 149;

constexpr revision_range rdna2_chips[] = {
   {AMDGPU_FAMILY_NV, 0x28, 0x32, "gfx1030"},  {AMDGPU_FAMILY_NV, 0x32, 0x3c, "gfx1031"},
   {AMDGPU_FAMILY_NV, 0x3c, 0x46, "gfx1032"},  {AMDGPU_FAMILY_NV, 0x46, 0x50, "gfx1034"},
   {AMDGPU_FAMILY_VGH, 0x01, 0xff, "gfx1033"}, {AMDGPU_FAMILY_YC, 0x01, 0xff, "gfx1035"},
   {raphael_family, 0x01, 0xff, "gfx1036"},
};

/// The first version of the kernel's interface with timeline sync objects in submissions.
constexpr uint32_t oldest_minor_version = 32;
constexpr uint64_t page_bytes = 4096;
/// Enough for a tiled image.
constexpr uint64_t address_alignment = 64 << 10;

class buffer_object final : public memory {
public:
   ~buffer_object() override
   {
      if (data)
         amdgpu_bo_cpu_unmap(buffer);
      if (is_bound)
         amdgpu_bo_va_op(buffer, 0, pages_size, address, 0, AMDGPU_VA_OP_UNMAP);
      if (range)
         amdgpu_va_range_free(range);
      if (buffer)
         amdgpu_bo_free(buffer);
   }

   void create(amdgpu_device *owner, uint64_t bytes)
   {
      size = bytes;
      pages_size = std::max(page_bytes, (bytes + page_bytes - 1) & ~(page_bytes - 1));
      amdgpu_bo_alloc_request request{.alloc_size = pages_size,
                                      .phys_alignment = page_bytes,
                                      .preferred_heap = AMDGPU_GEM_DOMAIN_GTT,
                                      .flags = AMDGPU_GEM_CREATE_VM_ALWAYS_VALID};
      check(amdgpu_bo_alloc(owner, &request, &buffer), "allocating a buffer");
      // Addresses in the lower half need no sign extension.
      check(amdgpu_va_range_alloc(owner, amdgpu_gpu_va_range_general, pages_size, address_alignment,
                                  0, &address, &range, 0),
            "reserving GPU addresses");
      check(amdgpu_bo_va_op(buffer, 0, pages_size, address, 0, AMDGPU_VA_OP_MAP),
            "mapping a buffer for the GPU");
      is_bound = true;
      void *mapped = nullptr;
      check(amdgpu_bo_cpu_map(buffer, &mapped), "mapping a buffer");
      data = static_cast<std::byte *>(mapped);
   }

private:
   amdgpu_bo_handle buffer = nullptr;
   amdgpu_va_handle range = nullptr;
   uint64_t pages_size = 0;
   bool is_bound = false;
};

std::vector<drm_amdgpu_cs_chunk_syncobj> chunk_entries(const drm::sync_points &points)
{
   std::vector<drm_amdgpu_cs_chunk_syncobj> entries;
   for (size_t i = 0; i < points.handles.size(); i++)
      entries.push_back({.handle = points.handles[i], .point = points.values[i]});
   return entries;
}

template <typename Entry>
void add_chunk(std::vector<drm_amdgpu_cs_chunk> &chunks, uint32_t id, std::span<Entry> entries)
{
   if (!entries.empty())
      chunks.push_back({id, uint32_t(entries.size_bytes() / 4), uintptr_t(entries.data())});
}

} // namespace

connection::connection(const drm::render_node &node)
{
   const int file = open(node.path.c_str(), O_RDWR | O_CLOEXEC);
   check(file < 0 ? -1 : 0, node.path.c_str());
   uint32_t major = 0;
   uint32_t minor = 0;
   // libdrm keeps a duplicate.
   const int result = amdgpu_device_initialize(file, &major, &minor, &handle);
   close(file);
   check(result, "opening the amdgpu device");
   if (minor >= oldest_minor_version)
      identify_chip();
}

connection::~connection()
{
   amdgpu_device_deinitialize(handle);
}

void connection::identify_chip()
{
   drm_amdgpu_info_device info{};
   drm_amdgpu_memory_info heaps{};
   if (amdgpu_query_info(handle, AMDGPU_INFO_DEV_INFO, sizeof(info), &info) ||
       amdgpu_query_info(handle, AMDGPU_INFO_MEMORY, sizeof(heaps), &heaps))
      return;
   chip.is_integrated = info.ids_flags & AMDGPU_IDS_FLAGS_FUSION;
   chip.compute_units = info.cu_active_number;
   chip.render_backend_mask = info.enabled_rb_pipes_mask;
   chip.clock_kilohertz = info.gpu_counter_freq;
   chip.memory_bytes = heaps.gtt.usable_heap_size;
   for (const revision_range &known : rdna2_chips) {
      if (info.family == known.family && info.external_rev >= known.first &&
          info.external_rev < known.end)
         chip.processor = known.processor;
   }
   chip.is_supported = !chip.processor.empty();
}

std::unique_ptr<memory> connection::allocate(uint64_t bytes) const
{
   if (bytes > chip.memory_bytes)
      throw device_error(VK_ERROR_OUT_OF_DEVICE_MEMORY, "the device has not that much memory");
   auto made = std::make_unique<buffer_object>();
   made->create(handle, bytes);
   return made;
}

uint64_t connection::clock() const
{
   uint64_t ticks = 0;
   amdgpu_query_info(handle, AMDGPU_INFO_TIMESTAMP, sizeof(ticks), &ticks);
   return ticks;
}

int connection::descriptor() const
{
   return amdgpu_device_get_fd(handle);
}

graphics_ring::graphics_ring(const connection &kernel) : kernel(kernel)
{
   check(amdgpu_cs_ctx_create(kernel.handle, &context), "creating a context");
}

graphics_ring::~graphics_ring()
{
   amdgpu_cs_ctx_free(context);
}

void graphics_ring::submit(const drm::job &work)
{
   // The ring has room for only so many in one job.
   constexpr size_t batches_per_job = 4;
   std::vector<drm_amdgpu_cs_chunk_syncobj> waits = chunk_entries(work.waits);
   std::vector<drm_amdgpu_cs_chunk_syncobj> signals = chunk_entries(work.signals);
   for (size_t first = 0; first < work.batches.size(); first += batches_per_job) {
      const size_t count = std::min(batches_per_job, work.batches.size() - first);
      drm_amdgpu_cs_chunk_ib batches[batches_per_job];
      std::vector<drm_amdgpu_cs_chunk> chunks;
      for (size_t i = 0; i < count; i++) {
         batches[i] = {.va_start = work.batches[first + i].address,
                       .ib_bytes = uint32_t(work.batches[first + i].size),
                       .ip_type = AMDGPU_HW_IP_GFX};
         add_chunk(chunks, AMDGPU_CHUNK_ID_IB, std::span(batches + i, 1));
      }
      if (first == 0)
         add_chunk(chunks, AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_WAIT, std::span(waits));
      if (first + count == work.batches.size())
         add_chunk(chunks, AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL, std::span(signals));
      check(amdgpu_cs_submit_raw2(kernel.handle, context, 0, int(chunks.size()), chunks.data(),
                                  nullptr),
            "submitting commands");
   }
}

bool graphics_ring::was_reset() const
{
   uint64_t flags = 0;
   return amdgpu_cs_query_reset_state2(context, &flags) || flags & AMDGPU_CTX_QUERY2_FLAGS_RESET;
}

} // namespace tepui::gallium::amdgpu
