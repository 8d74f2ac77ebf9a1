#include "gallium/drivers/cpu/queue.h"

#include "gallium/drivers/cpu/encoder.h"

#ifdef __x86_64__
#include <pmmintrin.h>
#endif

#include <algorithm>
#include <cfenv>
#include <csignal>

namespace tepui::gallium::cpu {

namespace {

bool is_reached(const timeline_point &point)
{
   return point.line->value() >= point.value;
}

/// A new thread inherits its maker's rounding mode and signal mask, and so will its workers.
void shed_application_state()
{
   std::fesetenv(FE_DFL_ENV);
#ifdef __x86_64__
   // As on GPUs. Shaders count on underflow to give zero, and some processors are slow otherwise.
   _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
   sigset_t blocked;
   sigfillset(&blocked);
   for (int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGSYS, SIGPROF})
      sigdelset(&blocked, fault);
   pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
}

} // namespace

class queue::counter final : public timeline {
public:
   counter(queue &owner, uint64_t value) : owner(owner), current(value) {}

   uint64_t value() const override { return current; }

   void signal(uint64_t value) override
   {
      // Whoever sees the value may destroy this object at once.
      queue &waiters = owner;
      const std::lock_guard lock(waiters.mutex);
      advance(value);
      waiters.timeline_advanced.notify_all();
      if (!waiters.pending.empty())
         waiters.work_is_ready.notify_one();
   }

   /// Under the queue's lock.
   void advance(uint64_t value) { current = std::max<uint64_t>(current, value); }

private:
   queue &owner;
   std::atomic<uint64_t> current;
};

queue::~queue()
{
   {
      const std::lock_guard lock(mutex);
      machine.is_stopping = true;
   }
   work_is_ready.notify_one();
   if (thread.joinable())
      thread.join();
}

std::unique_ptr<timeline> queue::create_timeline(uint64_t value)
{
   return std::make_unique<counter>(*this, value);
}

void queue::throw_if_lost() const
{
   if (!loss.empty())
      throw device_error(VK_ERROR_DEVICE_LOST, loss);
}

void queue::submit(const submission &work)
{
   pending_submission copy{
      {work.waits.begin(), work.waits.end()}, {}, {work.signals.begin(), work.signals.end()}};
   for (const encoder *commands : work.encoders)
      copy.command_lists.push_back(static_cast<const cpu_encoder *>(commands)->commands());

   std::unique_lock lock(mutex);
   throw_if_lost();
   if (!thread.joinable()) {
      try {
         thread = std::thread(&queue::serve, this);
      } catch (const std::system_error &error) {
         throw device_error(VK_ERROR_OUT_OF_HOST_MEMORY, error.what());
      }
   }
   pending.push_back(std::move(copy));
   lock.unlock();
   work_is_ready.notify_one();
}

bool queue::wait(std::span<const timeline_point> points, bool needs_all, uint64_t nanoseconds)
{
   const auto is_over = [&] {
      throw_if_lost();
      return needs_all ? std::ranges::all_of(points, is_reached)
                       : std::ranges::any_of(points, is_reached);
   };
   // A longer time would overflow the clock. This is 146 years.
   const std::chrono::nanoseconds limit(std::min<uint64_t>(nanoseconds, INT64_MAX / 2));
   std::unique_lock lock(mutex);
   return nanoseconds == 0 ? is_over() : timeline_advanced.wait_for(lock, limit, is_over);
}

void queue::serve()
{
   shed_application_state();
   std::unique_lock lock(mutex);
   while (loss.empty()) {
      work_is_ready.wait(lock, [&] {
         return machine.is_stopping ||
                (!pending.empty() && std::ranges::all_of(pending.front().waits, is_reached));
      });
      if (machine.is_stopping)
         return;
      const pending_submission work = std::move(pending.front());
      pending.pop_front();
      lock.unlock();
      run(work);
      lock.lock();
      if (loss.empty()) {
         for (const timeline_point &point : work.signals)
            static_cast<counter *>(point.line)->advance(point.value);
      }
      timeline_advanced.notify_all();
   }
}

void queue::run(const pending_submission &work)
{
   try {
      for (const command *first : work.command_lists)
         machine.run(first);
   } catch (const std::exception &error) {
      const std::lock_guard lock(mutex);
      loss = std::string("the CPU device stopped: ") + error.what();
   }
}

} // namespace tepui::gallium::cpu
