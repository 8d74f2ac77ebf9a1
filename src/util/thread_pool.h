#pragma once

#include <atomic>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace tepui {

/// The processors that this process may run on.
unsigned available_processors();

/// Threads that share the iterations of a loop. The caller's thread is number 0, and the others
/// start with the first loop that has work for them.
class thread_pool {
public:
   using task = std::function<void(size_t index, unsigned thread)>;

   /// Makes do with fewer threads if the system refuses more.
   explicit thread_pool(unsigned thread_count) : thread_count(thread_count) {}
   ~thread_pool();

   /// Every thread's number is below this.
   unsigned size() const { return thread_count; }

   /// Calls `body` with each index below `count`, starting them in order, and waits for all. If one
   /// throws, no more start, and this throws the same. One loop runs at a time.
   void for_each(size_t count, const task &body);
   void for_each(size_t count, const std::function<void(size_t)> &body)
   {
      for_each(count, [&](size_t index, unsigned) { body(index); });
   }

private:
   void start_workers();
   void serve(unsigned thread);
   void run_remaining(unsigned thread);

   const unsigned thread_count;
   std::vector<std::thread> workers;
   std::mutex mutex;
   std::condition_variable work_arrived;
   std::condition_variable work_finished;
   /// Null once the loop takes no more threads.
   const task *current = nullptr;
   size_t end = 0;
   std::exception_ptr failure;
   bool stopping = false;
   // These change under the mutex, and are atomic so that a thread can watch them without it.
   std::atomic<uint64_t> loops_started = 0;
   std::atomic<unsigned> busy_workers = 0;
   alignas(64) std::atomic<size_t> next = 0;
};

} // namespace tepui
