#include "util/thread_pool.h"

#include <sched.h>

#include <chrono>
#include <system_error>
#include <utility>

namespace tepui {

namespace {

/// Waking a thread takes longer than the usual gap between the loops of a frame, so a thread stays
/// awake for about that long before it sleeps.
template <typename Condition>
void linger_until(const Condition &holds)
{
   const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(30);
   while (!holds() && std::chrono::steady_clock::now() < deadline)
      continue;
}

} // namespace

unsigned available_processors()
{
   cpu_set_t allowed;
   if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
      return std::max(1U, std::thread::hardware_concurrency());
   return CPU_COUNT(&allowed);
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

void thread_pool::start_workers()
{
   workers.reserve(thread_count);
   for (unsigned thread = 1; thread < thread_count; thread++) {
      try {
         workers.emplace_back(&thread_pool::serve, this, thread);
      } catch (const std::system_error &) {
         break;
      }
   }
}

void thread_pool::for_each(size_t count, const task &body)
{
   if (count <= 1 || thread_count <= 1) {
      for (size_t index = 0; index < count; index++)
         body(index, 0);
      return;
   }
   if (loops_started == 0)
      start_workers();

   std::unique_lock lock(mutex);
   current = &body;
   next = 0;
   end = count;
   loops_started++;
   lock.unlock();
   work_arrived.notify_all();

   run_remaining(0);
   linger_until([&] { return busy_workers == 0; });
   lock.lock();
   work_finished.wait(lock, [&] { return busy_workers == 0; });
   current = nullptr;
   if (failure)
      std::rethrow_exception(std::exchange(failure, nullptr));
}

void thread_pool::serve(unsigned thread)
{
   uint64_t loops_seen = 0;
   for (;;) {
      linger_until([&] { return loops_started != loops_seen; });
      std::unique_lock lock(mutex);
      work_arrived.wait(lock, [&] { return stopping || loops_started != loops_seen; });
      if (stopping)
         return;
      loops_seen = loops_started;
      if (!current)
         continue;
      busy_workers++;
      lock.unlock();
      run_remaining(thread);
      lock.lock();
      if (--busy_workers == 0)
         work_finished.notify_one();
   }
}

void thread_pool::run_remaining(unsigned thread)
{
   try {
      for (size_t index = next++; index < end; index = next++)
         (*current)(index, thread);
   } catch (...) {
      const std::lock_guard lock(mutex);
      failure = std::current_exception();
      next = end;
   }
}

} // namespace tepui
