#pragma once

#include "gallium/device/device.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace tepui::gallium::drm {

/// Points on DRM sync objects, as the two arrays that the ioctls take.
struct sync_points {
   std::vector<uint32_t> handles;
   std::vector<uint64_t> values;
};

struct job {
   sync_points waits;
   /// Of commands.
   std::vector<buffer_range> batches;
   sync_points signals;
};

/// One ring of one kernel context.
class ring {
public:
   /// The signals of all its waits have been submitted.
   virtual void submit(const job &work) = 0;
   virtual bool was_reset() const = 0;

protected:
   ~ring() = default;
};

/// Timelines and submission for any DRM driver. The kernel cannot wait for a signal that nobody has
/// submitted yet, so such a job, and all after it, are held back for a thread to submit.
class sync_queue {
public:
   sync_queue(int descriptor, ring &target) : descriptor(descriptor), target(target) {}
   /// Drops what is held back.
   ~sync_queue();

   // As in `device`.
   std::unique_ptr<timeline> create_timeline(uint64_t value) const;
   void submit(const submission &work, std::vector<buffer_range> batches);
   bool wait(std::span<const timeline_point> points, bool needs_all, uint64_t nanoseconds);

private:
   bool wait_in_kernel(sync_points &points, uint32_t flags, uint64_t nanoseconds) const;
   void send(job &work);
   void serve();

   const int descriptor;
   ring &target;
   std::mutex mutex;
   std::condition_variable job_arrived;
   std::deque<job> held_back;
   /// Why the device is lost; empty if it is not.
   std::string loss;
   bool is_stopping = false;
   std::thread thread;
};

} // namespace tepui::gallium::drm
