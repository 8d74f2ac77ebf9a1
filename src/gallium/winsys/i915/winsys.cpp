#include "gallium/winsys/i915/winsys.h"

#include "compiler/targets/intel/state/commands.h"

#include <fcntl.h>
#include <i915_drm.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

#include <algorithm>

namespace tepui::gallium::i915 {

using drm::check;

namespace {

constexpr uint16_t tiger_lakes[] = {0x9a40, 0x9a49, 0x9a59, 0x9a60, 0x9a68, 0x9a70,
                                    0x9a78, 0x9ac0, 0x9ac9, 0x9ad9, 0x9af8};

constexpr uint64_t page_bytes = 4096;

uint64_t whole_pages(uint64_t bytes)
{
   return std::max(page_bytes, (bytes + page_bytes - 1) & ~(page_bytes - 1));
}

} // namespace

connection::connection(const drm::render_node &node)
   : file(open(node.path.c_str(), O_RDWR | O_CLOEXEC))
{
   check(file < 0 ? -1 : 0, node.path.c_str());
   if (!std::ranges::count(tiger_lakes, node.device_id))
      return;
   // The first stepping has errata that the driver does not work round. A kernel with timeline
   // fences has every other call that is used here.
   chip.is_supported = parameter(I915_PARAM_REVISION) > 0 && parameter(I915_PARAM_HAS_LLC) &&
                       parameter(I915_PARAM_HAS_EXEC_TIMELINE_FENCES);
   chip.execution_units = parameter(I915_PARAM_EU_TOTAL);
   chip.clock_kilohertz = parameter(I915_PARAM_CS_TIMESTAMP_FREQUENCY) / 1000;
   // The rest is left for the host.
   chip.memory_bytes = uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE) / 2;
}

connection::~connection()
{
   close(file);
}

int connection::parameter(int which) const
{
   int value = 0;
   drm_i915_getparam query{which, &value};
   return drmIoctl(file, DRM_IOCTL_I915_GETPARAM, &query) ? 0 : value;
}

uint64_t connection::clock() const
{
   drm_i915_reg_read counter{intel::streamer_register::timestamp | I915_REG_READ_8B_WA};
   drmIoctl(file, DRM_IOCTL_I915_REG_READ, &counter);
   return counter.val;
}

class render_context::buffer_object final : public memory {
public:
   explicit buffer_object(render_context &owner) : owner(owner) {}

   ~buffer_object() override
   {
      if (address) {
         const std::lock_guard lock(owner.mutex);
         owner.buffers.erase(address);
      }
      if (data)
         munmap(data, whole_pages(size));
      if (handle)
         drmCloseBufferHandle(owner.kernel.descriptor(), handle);
   }

   void create(uint64_t bytes)
   {
      const int file = owner.kernel.descriptor();
      size = bytes;
      drm_i915_gem_create creation{.size = whole_pages(size)};
      check(drmIoctl(file, DRM_IOCTL_I915_GEM_CREATE, &creation), "allocating a buffer");
      handle = creation.handle;
      drm_i915_gem_mmap_offset place{.handle = handle, .flags = I915_MMAP_OFFSET_WB};
      check(drmIoctl(file, DRM_IOCTL_I915_GEM_MMAP_OFFSET, &place), "placing a buffer's mapping");
      void *const mapped = mmap(nullptr, whole_pages(size), PROT_READ | PROT_WRITE, MAP_SHARED,
                                file, off_t(place.offset));
      check(mapped == MAP_FAILED ? -1 : 0, "mapping a buffer");
      data = static_cast<std::byte *>(mapped);
   }

   device_address end() const { return address + whole_pages(size); }

   /// Addresses in the lower half need no sign extension. Sync objects give all order that is
   /// needed.
   drm_i915_gem_exec_object2 pinned() const
   {
      return {.handle = handle,
              .offset = address,
              .flags = EXEC_OBJECT_PINNED | EXEC_OBJECT_SUPPORTS_48B_ADDRESS | EXEC_OBJECT_ASYNC};
   }

private:
   render_context &owner;
   uint32_t handle = 0;
};

render_context::render_context(const connection &kernel) : kernel(kernel)
{
   drm_i915_gem_context_create creation{};
   check(drmIoctl(kernel.descriptor(), DRM_IOCTL_I915_GEM_CONTEXT_CREATE, &creation),
         "creating a context");
   id = creation.ctx_id;
   // After a hang the kernel would otherwise go on with the work that depends on the lost batch.
   drm_i915_gem_context_param recovery{.ctx_id = id, .param = I915_CONTEXT_PARAM_RECOVERABLE};
   drmIoctl(kernel.descriptor(), DRM_IOCTL_I915_GEM_CONTEXT_SETPARAM, &recovery);
}

render_context::~render_context()
{
   drm_i915_gem_context_destroy destruction{.ctx_id = id};
   drmIoctl(kernel.descriptor(), DRM_IOCTL_I915_GEM_CONTEXT_DESTROY, &destruction);
}

device_address render_context::free_address(uint64_t bytes, buffer_range zone) const
{
   const device_address end = zone.address + zone.size;
   const auto first = buffers.lower_bound(zone.address);
   const auto last = buffers.lower_bound(end);
   // The gaps are searched only once the zone has been used to its end.
   device_address start = first == last ? zone.address : std::prev(last)->second->end();
   if (start + bytes <= end)
      return start;
   start = zone.address;
   for (auto next = first; next != last; start = next++->second->end()) {
      if (start + bytes <= next->first)
         return start;
   }
   throw device_error(VK_ERROR_OUT_OF_DEVICE_MEMORY, "no GPU addresses are left");
}

std::unique_ptr<memory> render_context::allocate(uint64_t bytes, buffer_range zone)
{
   auto made = std::make_unique<buffer_object>(*this);
   made->create(bytes);
   const std::lock_guard lock(mutex);
   made->address = buffers.emplace(free_address(whole_pages(bytes), zone), made.get()).first->first;
   return made;
}

const render_context::buffer_object *render_context::buffer_at(device_address address) const
{
   const auto after = buffers.upper_bound(address);
   if (after == buffers.begin())
      return nullptr;
   const buffer_object *const before = std::prev(after)->second;
   return address - before->address < before->size ? before : nullptr;
}

std::span<const std::byte> render_context::bytes_at(device_address address) const
{
   const std::lock_guard lock(mutex);
   const buffer_object *const found = buffer_at(address);
   if (!found)
      return {};
   return std::span(found->data, found->size).subspan(address - found->address);
}

void render_context::execute(buffer_range batch, const drm::sync_points &waits,
                             const drm::sync_points &signals)
{
   std::vector<drm_i915_gem_exec_fence> fences;
   for (const uint32_t handle : waits.handles)
      fences.push_back({handle, I915_EXEC_FENCE_WAIT});
   for (const uint32_t handle : signals.handles)
      fences.push_back({handle, I915_EXEC_FENCE_SIGNAL});
   std::vector<uint64_t> values = waits.values;
   values.insert(values.end(), signals.values.begin(), signals.values.end());
   const drm_i915_gem_execbuffer_ext_timeline_fences timelines{
      {.name = DRM_I915_GEM_EXECBUFFER_EXT_TIMELINE_FENCES},
      fences.size(),
      uintptr_t(fences.data()),
      uintptr_t(values.data())};

   // A shader may reach any memory by its address, so all is listed. None may be closed meanwhile.
   const std::lock_guard lock(mutex);
   const buffer_object *const commands = buffer_at(batch.address);
   std::vector<drm_i915_gem_exec_object2> objects{commands->pinned()};
   for (const auto &[address, buffer] : buffers) {
      if (buffer != commands)
         objects.push_back(buffer->pinned());
   }
   drm_i915_gem_execbuffer2 work{.buffers_ptr = uintptr_t(objects.data()),
                                 .buffer_count = uint32_t(objects.size()),
                                 .batch_start_offset = uint32_t(batch.address - commands->address),
                                 .batch_len = uint32_t(batch.size),
                                 .cliprects_ptr = uintptr_t(&timelines),
                                 .flags = I915_EXEC_RENDER | I915_EXEC_NO_RELOC |
                                          I915_EXEC_BATCH_FIRST | I915_EXEC_USE_EXTENSIONS,
                                 .rsvd1 = id};
   check(drmIoctl(kernel.descriptor(), DRM_IOCTL_I915_GEM_EXECBUFFER2, &work),
         "submitting commands");
}

void render_context::submit(const drm::job &work)
{
   const drm::sync_points none;
   for (const buffer_range &batch : work.batches) {
      execute(batch, &batch == &work.batches.front() ? work.waits : none,
              &batch == &work.batches.back() ? work.signals : none);
   }
}

bool render_context::was_reset() const
{
   drm_i915_reset_stats resets{.ctx_id = id};
   return drmIoctl(kernel.descriptor(), DRM_IOCTL_I915_GET_RESET_STATS, &resets) ||
          resets.batch_active || resets.batch_pending;
}

} // namespace tepui::gallium::i915
