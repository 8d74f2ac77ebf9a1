#include "gallium/frontends/gl/command_stream.h"

namespace tepui::gl {
namespace {

constexpr uint64_t batch_bytes = 64 << 20;
constexpr uint32_t batch_draws = 8192;
/// How far the application may run ahead of the device.
constexpr size_t running_batches = 3;

} // namespace

screen::screen(std::shared_ptr<const gallium::adapter> opened)
   : adapter(std::move(opened)), device(adapter->open()), progress(device->create_timeline(0))
{
}

uint64_t screen::submit(const gallium::encoder &commands)
{
   const std::lock_guard lock(submitting);
   const gallium::encoder *const encoders[] = {&commands};
   const gallium::timeline_point end[] = {{progress.get(), submitted + 1}};
   device->submit({.encoders = encoders, .signals = end});
   return ++submitted;
}

bool screen::wait(uint64_t value, uint64_t nanoseconds)
{
   const gallium::timeline_point end[] = {{progress.get(), value}};
   return has_reached(value) || device->wait(end, true, nanoseconds);
}

void screen::drain() noexcept
{
   try {
      wait(submitted);
   } catch (const gallium::device_error &) {
      // A lost device runs nothing more.
   }
}

command_stream::command_stream(screen &owner, stream_hooks hooks)
   : owner(owner), hooks(std::move(hooks))
{
   start_batch();
}

command_stream::~command_stream()
{
   if (!running.empty())
      owner.drain();
}

void command_stream::start_batch()
{
   recording = {.end = std::make_shared<fence>()};
   if (spare_encoders.empty()) {
      recording.encoder = owner.device->create_encoder();
   } else {
      recording.encoder = std::move(spare_encoders.back());
      spare_encoders.pop_back();
   }
}

void command_stream::retire_batches()
{
   while (!running.empty() && owner.has_reached(running.front().end->value)) {
      running.front().encoder->reset();
      spare_encoders.push_back(std::move(running.front().encoder));
      running.pop_front();
   }
}

gallium::encoder &command_stream::outside_scope()
{
   end_scope();
   recording.has_work = true;
   encoder().barrier({});
   return encoder();
}

gallium::upload_space command_stream::upload(uint64_t bytes)
{
   recording.bytes += bytes;
   return encoder().upload(bytes);
}

void command_stream::begin_scope(const gallium::render_scope &scope)
{
   outside_scope().begin_rendering(scope);
   has_scope = true;
}

void command_stream::end_scope()
{
   if (!has_scope)
      return;
   hooks.scope_ending();
   encoder().end_rendering();
   has_scope = false;
}

bool command_stream::is_busy(const resource &used, access how) const
{
   const fence *end = (how == access::write ? used.last_use : used.last_write).get();
   return end && (end->value == 0 || !owner.has_reached(end->value));
}

void command_stream::wait_for(const resource &used, access how)
{
   if (!is_busy(used, how))
      return;
   const std::shared_ptr<const fence> end = how == access::write ? used.last_use : used.last_write;
   if (end == recording.end)
      flush();
   // What another context has not flushed need not be seen.
   owner.wait(end->value ? end->value.load() : owner.last_submitted());
   retire_batches();
}

void command_stream::flush()
{
   if (!recording.has_work && recording.kept.empty())
      return;
   end_scope();
   hooks.batch_ending();
   encoder().finish();
   if (running.size() >= running_batches)
      owner.wait(running.front().end->value);
   recording.end->value = owner.submit(encoder());
   running.push_back(std::move(recording));
   retire_batches();
   start_batch();
   hooks.batch_started();
}

void command_stream::flush_if_large()
{
   if (++recording.draws > batch_draws || recording.bytes > batch_bytes)
      flush();
}

void command_stream::finish()
{
   flush();
   if (!running.empty())
      owner.wait(running.back().end->value);
   retire_batches();
}

} // namespace tepui::gl
