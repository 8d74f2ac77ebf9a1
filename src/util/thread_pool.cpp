#include "util/thread_pool.h"

#include <system_error>

namespace tepui {

thread_pool::thread_pool(unsigned thread_count)
{
   workers.reserve(thread_count);
   for (unsigned i = 1; i < thread_count; i++) {
      try {
         workers.emplace_back(&thread_pool::serve, this);
      } catch (const std::system_error &) {
         break;
      }
   }
}

thread_pool::~thread_pool()
{
   {
      const std::lock_guard lock(mutex);
      stopping = true;
   }
   work_arrived.notify_all();
   for (std::thread &worker : workers)
      worker.join();
}

void thread_pool::for_each(size_t count, const std::function<void(size_t)> &task)
{
   std::unique_lock lock(mutex);
   current_task = &task;
   next = 0;
   end = count;
   unfinished = count;
   work_arrived.notify_all();
   run_remaining(lock);
   work_finished.wait(lock, [&] { return unfinished == 0; });
}

void thread_pool::serve()
{
   std::unique_lock lock(mutex);
   while (!stopping) {
      work_arrived.wait(lock, [&] { return stopping || next < end; });
      run_remaining(lock);
   }
}

void thread_pool::run_remaining(std::unique_lock<std::mutex> &lock)
{
   while (next < end) {
      const size_t index = next++;
      lock.unlock();
      (*current_task)(index);
      lock.lock();
      if (--unfinished == 0)
         work_finished.notify_one();
   }
}

} // namespace tepui
