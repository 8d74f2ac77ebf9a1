#include "gallium/winsys/drm/sync_queue.h"

#include "gallium/winsys/drm/render_node.h"

#include <xf86drm.h>

#include <algorithm>
#include <cerrno>
#include <chrono>

namespace tepui::gallium::drm {

namespace {

class sync_object final : public timeline {
public:
   explicit sync_object(int descriptor) : descriptor(descriptor)
   {
      check(drmSyncobjCreate(descriptor, 0, &handle), "creating a sync object");
   }
   ~sync_object() override { drmSyncobjDestroy(descriptor, handle); }

   uint64_t value() const override
   {
      uint32_t asked = handle;
      uint64_t reached = 0;
      drmSyncobjQuery(descriptor, &asked, &reached, 1);
      return reached;
   }

   void signal(uint64_t value) override
   {
      if (value)
         check(drmSyncobjTimelineSignal(descriptor, &handle, &value, 1),
               "signalling a sync object");
   }

   const int descriptor;
   uint32_t handle = 0;
};

/// It leaves out values of 0, which are always reached, but mean a binary object to the kernel.
sync_points kernel_points(std::span<const timeline_point> points)
{
   sync_points arrays;
   for (const timeline_point &point : points) {
      if (point.value) {
         arrays.handles.push_back(static_cast<const sync_object *>(point.line)->handle);
         arrays.values.push_back(point.value);
      }
   }
   return arrays;
}

constexpr uint32_t until_submitted =
   DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_AVAILABLE;

} // namespace

sync_queue::~sync_queue()
{
   {
      const std::lock_guard lock(mutex);
      is_stopping = true;
   }
   job_arrived.notify_one();
   if (thread.joinable())
      thread.join();
}

std::unique_ptr<timeline> sync_queue::create_timeline(uint64_t value) const
{
   auto made = std::make_unique<sync_object>(descriptor);
   made->signal(value);
   return made;
}

bool sync_queue::wait_in_kernel(sync_points &points, uint32_t flags, uint64_t nanoseconds) const
{
   if (points.handles.empty())
      return true;
   // The deadline is on the monotonic clock, and signed.
   const int64_t now =
      std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
   const int64_t deadline = now + int64_t(std::min<uint64_t>(nanoseconds, INT64_MAX - now));
   const int result = drmSyncobjTimelineWait(
      descriptor, points.handles.data(), points.values.data(), points.handles.size(),
      nanoseconds ? deadline : 0, flags | DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT, nullptr);
   if (result != -ETIME)
      check(result, "waiting for a sync object");
   return result == 0;
}

bool sync_queue::wait(std::span<const timeline_point> points, bool needs_all, uint64_t nanoseconds)
{
   sync_points arrays = kernel_points(points);
   const bool is_reached =
      (!needs_all && arrays.handles.size() < points.size()) ||
      wait_in_kernel(arrays, needs_all ? DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL : 0, nanoseconds);

   // A reset signals the fences of the jobs that it ends.
   const std::lock_guard lock(mutex);
   if (loss.empty() && target.was_reset())
      loss = "the GPU was reset after a fault or a hang";
   if (!loss.empty())
      throw device_error(VK_ERROR_DEVICE_LOST, loss);
   return is_reached;
}

void sync_queue::submit(const submission &work, std::vector<buffer_range> batches)
{
   job next{kernel_points(work.waits), std::move(batches), kernel_points(work.signals)};
   const std::lock_guard lock(mutex);
   if (loss.empty() && (!held_back.empty() || !wait_in_kernel(next.waits, until_submitted, 0))) {
      if (!thread.joinable())
         thread = std::thread(&sync_queue::serve, this);
      held_back.push_back(std::move(next));
      job_arrived.notify_one();
      return;
   }
   send(next);
   if (!loss.empty())
      throw device_error(VK_ERROR_DEVICE_LOST, loss);
}

void sync_queue::send(job &work)
{
   try {
      if (loss.empty())
         return target.submit(work);
   } catch (const std::exception &error) {
      loss = error.what();
   }
   // Whoever waits must wake, to learn of the loss.
   drmSyncobjTimelineSignal(descriptor, work.signals.handles.data(), work.signals.values.data(),
                            work.signals.handles.size());
}

void sync_queue::serve()
{
   // Only a time-out can end a wait in the kernel when the device closes.
   constexpr uint64_t patience = 20'000'000;
   std::unique_lock lock(mutex);
   for (;;) {
      job_arrived.wait(lock, [&] { return is_stopping || !held_back.empty(); });
      if (is_stopping)
         return;
      job &next = held_back.front();
      lock.unlock();
      bool is_ready = true;
      try {
         is_ready = wait_in_kernel(next.waits, until_submitted, patience);
      } catch (const device_error &) {
         // Submitting it fails in the same way, and loses the device.
      }
      lock.lock();
      if (is_ready || !loss.empty()) {
         send(next);
         held_back.pop_front();
      }
   }
}

} // namespace tepui::gallium::drm
