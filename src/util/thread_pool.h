#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tepui {

/// Threads that share the iterations of a loop. The caller's thread is one of them.
class thread_pool {
public:
   /// Makes do with fewer threads if the system refuses more.
   explicit thread_pool(unsigned thread_count);
   ~thread_pool();

   /// Calls `task` with each index below `count`, starting them in order, and waits for all.
   /// The task must not throw. One loop runs at a time.
   void for_each(size_t count, const std::function<void(size_t)> &task);

private:
   void serve();
   void run_remaining(std::unique_lock<std::mutex> &lock);

   std::vector<std::thread> workers;
   std::mutex mutex;
   std::condition_variable work_arrived;
   std::condition_variable work_finished;
   const std::function<void(size_t)> *current_task = nullptr;
   size_t next = 0;
   size_t end = 0;
   size_t unfinished = 0;
   bool stopping = false;
};

} // namespace tepui
