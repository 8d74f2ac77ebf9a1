#pragma once

#include "gallium/device/device.h"
#include "gallium/drivers/cpu/executor.h"

#include <deque>

namespace tepui::gallium::cpu {

/// Runs submissions in order on a thread of its own, which starts with the first. Its timelines
/// share one lock, so that a thread can wait for any of several.
class queue {
public:
   queue() = default;
   /// Drops what has not started.
   ~queue();

   // As in `device`.
   std::unique_ptr<timeline> create_timeline(uint64_t value);
   void submit(const submission &work);
   bool wait(std::span<const timeline_point> points, bool needs_all, uint64_t nanoseconds);

private:
   class counter;

   struct pending_submission {
      std::vector<timeline_point> waits;
      std::vector<const command *> command_lists;
      std::vector<timeline_point> signals;
   };

   void serve();
   void run(const pending_submission &work);
   void throw_if_lost() const;

   executor machine;
   std::mutex mutex;
   std::condition_variable work_is_ready;
   std::condition_variable timeline_advanced;
   std::deque<pending_submission> pending;
   /// Why the device is lost; empty if it is not.
   std::string loss;
   std::thread thread;
};

} // namespace tepui::gallium::cpu
