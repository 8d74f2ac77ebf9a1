#include "sim/drm/kernel_device.h"

#include <drm.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <thread>

namespace tepui::sim {
namespace {

void copy_string(std::string_view text, char *destination, __kernel_size_t &length)
{
   if (destination)
      text.copy(destination, length);
   length = text.size();
}

} // namespace

int64_t monotonic_time()
{
   return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

int kernel_device::control(unsigned long request, void *argument)
{
   const std::lock_guard lock(mutex);
   try {
      const unsigned number = _IOC_NR(request);
      if (_IOC_TYPE(request) != DRM_IOCTL_BASE)
         throw refusal{ENOTTY};
      if (number >= DRM_COMMAND_BASE && number < DRM_COMMAND_END)
         control_driver(number - DRM_COMMAND_BASE, argument);
      else
         control_core(uint32_t(request), argument);
   } catch (const refusal &error) {
      return error.code;
   }
   return 0;
}

void kernel_device::refuse_unknown(std::string_view kind, uint64_t number) const
{
   fmt::print(stderr, "tepui: simulated {}: {} {:#x} is not simulated\n", identity.driver, kind,
              number);
   throw refusal{EINVAL};
}

void kernel_device::control_core(unsigned long request, void *argument)
{
   switch (request) {
   case DRM_IOCTL_VERSION: {
      auto &version = *static_cast<drm_version *>(argument);
      version.version_major = identity.major;
      version.version_minor = identity.minor;
      version.version_patchlevel = 0;
      copy_string(identity.driver, version.name, version.name_len);
      // libdrm crashes on an empty date.
      copy_string("0", version.date, version.date_len);
      copy_string("Tepui's simulated device", version.desc, version.desc_len);
      break;
   }
   case DRM_IOCTL_GET_CLIENT: static_cast<drm_client *>(argument)->auth = 1; break;
   case DRM_IOCTL_GET_CAP: {
      auto &query = *static_cast<drm_get_cap *>(argument);
      query.value =
         query.capability == DRM_CAP_SYNCOBJ || query.capability == DRM_CAP_SYNCOBJ_TIMELINE;
      break;
   }
   case DRM_IOCTL_GEM_CLOSE: {
      const uint32_t handle = static_cast<drm_gem_close *>(argument)->handle;
      buffers.close(handle);
      addresses.unmap_buffer(handle);
      break;
   }
   default: control_sync_object(request, argument);
   }
}

void kernel_device::control_sync_object(unsigned long request, void *argument)
{
   const auto handles_of = [](const auto &list) {
      return user_array<const uint32_t>(list.handles, list.count_handles);
   };
   switch (request) {
   case DRM_IOCTL_SYNCOBJ_CREATE: {
      auto &creation = *static_cast<drm_syncobj_create *>(argument);
      creation.handle = ++last_sync_object;
      sync_object &created = sync_objects[creation.handle];
      if (creation.flags & DRM_SYNCOBJ_CREATE_SIGNALED)
         created.attach(0, signaled_fence);
      break;
   }
   case DRM_IOCTL_SYNCOBJ_DESTROY:
      if (!sync_objects.erase(static_cast<drm_syncobj_destroy *>(argument)->handle))
         throw refusal{EINVAL};
      break;
   case DRM_IOCTL_SYNCOBJ_RESET:
      for (const uint32_t handle : handles_of(*static_cast<drm_syncobj_array *>(argument)))
         sync_object_at(handle).reset();
      break;
   case DRM_IOCTL_SYNCOBJ_SIGNAL:
      for (const uint32_t handle : handles_of(*static_cast<drm_syncobj_array *>(argument)))
         sync_object_at(handle).attach(0, signaled_fence);
      break;
   case DRM_IOCTL_SYNCOBJ_TIMELINE_SIGNAL:
   case DRM_IOCTL_SYNCOBJ_QUERY: {
      const auto &list = *static_cast<drm_syncobj_timeline_array *>(argument);
      const bool asks_for_submitted = list.flags & DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED;
      auto *point = reinterpret_cast<uint64_t *>(list.points);
      for (const uint32_t handle : handles_of(list)) {
         if (request == DRM_IOCTL_SYNCOBJ_QUERY)
            *point++ = sync_object_at(handle).value(asks_for_submitted ? submitted : completed);
         else
            sync_object_at(handle).attach(*point++, signaled_fence);
      }
      break;
   }
   case DRM_IOCTL_SYNCOBJ_TRANSFER: {
      const auto &move = *static_cast<drm_syncobj_transfer *>(argument);
      const fence moved = fence_at(move.src_handle, move.src_point, move.flags);
      sync_object_at(move.dst_handle).attach(move.dst_point, moved);
      break;
   }
   case DRM_IOCTL_SYNCOBJ_WAIT: {
      auto &wait = *static_cast<drm_syncobj_wait *>(argument);
      wait.first_signaled =
         wait_for_points(handles_of(wait), nullptr, wait.flags, wait.timeout_nsec);
      return;
   }
   case DRM_IOCTL_SYNCOBJ_TIMELINE_WAIT: {
      auto &wait = *static_cast<drm_syncobj_timeline_wait *>(argument);
      wait.first_signaled =
         wait_for_points(handles_of(wait), reinterpret_cast<uint64_t *>(wait.points), wait.flags,
                         wait.timeout_nsec);
      return;
   }
   default: refuse_unknown("ioctl", _IOC_NR(request));
   }
   changed.notify_all();
}

sync_object &kernel_device::sync_object_at(uint32_t handle)
{
   const auto found = sync_objects.find(handle);
   if (found == sync_objects.end())
      throw refusal{ENOENT};
   return found->second;
}

fence kernel_device::fence_at(uint32_t handle, uint64_t point, uint32_t flags)
{
   constexpr int64_t patience = 5'000'000'000;
   const auto exists = [&] { return sync_object_at(handle).find(point).has_value(); };
   if (flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT &&
       !wait_until(exists, monotonic_time() + patience))
      throw refusal{ETIME};
   if (!exists())
      throw refusal{EINVAL};
   return *sync_object_at(handle).find(point);
}

uint32_t kernel_device::wait_for_points(std::span<const uint32_t> handles, const uint64_t *points,
                                        uint32_t flags, int64_t deadline)
{
   const bool needs_only_submission = flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE;
   const bool may_be_absent =
      needs_only_submission || flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT;
   if (handles.empty())
      throw refusal{EINVAL};
   uint32_t first = 0;
   const auto is_done = [&] {
      size_t reached = 0;
      for (uint32_t i = handles.size(); i-- > 0;) {
         const std::optional<fence> found = sync_object_at(handles[i]).find(points ? points[i] : 0);
         if (!found && !may_be_absent)
            throw refusal{EINVAL};
         if (found && (needs_only_submission || *found <= completed)) {
            reached++;
            first = i;
         }
      }
      return flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL ? reached == handles.size() : reached > 0;
   };
   if (!wait_until(is_done, deadline))
      throw refusal{ETIME};
   return first;
}

bool kernel_device::wait_until(const std::function<bool()> &is_done, int64_t deadline)
{
   const std::chrono::steady_clock::time_point end{std::chrono::nanoseconds(deadline)};
   return changed.wait_until(mutex, end, is_done);
}

bool kernel_device::wait_for(fence awaited, int64_t deadline)
{
   return wait_until([&] { return awaited <= completed; }, deadline);
}

fence kernel_device::enqueue(job work, std::function<void()> on_fault)
{
   if (submitted == 0)
      std::thread(&kernel_device::run_jobs, this).detach();
   jobs.emplace_back(std::move(work), std::move(on_fault));
   changed.notify_all();
   return ++submitted;
}

void kernel_device::run_jobs()
{
   for (std::unique_lock lock(mutex);;) {
      changed.wait(lock, [&] { return !jobs.empty(); });
      const auto [work, on_fault] = std::move(jobs.front());
      jobs.pop_front();
      const address_space mapped = addresses;
      lock.unlock();
      try {
         work(mapped);
         lock.lock();
      } catch (const fault &error) {
         fmt::print(stderr, "tepui: simulated {}: device lost: {}\n", identity.driver,
                    error.what());
         lock.lock();
         on_fault();
      }
      completed++;
      changed.notify_all();
   }
}

} // namespace tepui::sim
