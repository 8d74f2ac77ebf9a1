#pragma once

#include "gallium/device/device.h"

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>

namespace tepui::gl {

/// An open device, which contexts and drawables share.
class screen {
public:
   explicit screen(std::shared_ptr<const gallium::adapter> adapter);

   /// Returns the value that marks its end.
   uint64_t submit(const gallium::encoder &commands);
   uint64_t last_submitted() const { return submitted; }
   bool has_reached(uint64_t value) const { return progress->value() >= value; }
   bool wait(uint64_t value, uint64_t nanoseconds = ~uint64_t(0));
   /// Until all that was submitted is done, or the device is lost.
   void drain() noexcept;

   const std::shared_ptr<const gallium::adapter> adapter;
   const std::unique_ptr<gallium::device> device;

private:
   std::unique_ptr<gallium::timeline> progress;
   std::mutex submitting;
   std::atomic<uint64_t> submitted = 0;
};

/// The end of a batch of commands.
struct fence {
   /// On the screen's timeline; 0 while the batch is still being recorded.
   std::atomic<uint64_t> value = 0;
};

/// Anything that commands refer to. The batches that use it keep it alive.
struct resource {
   std::shared_ptr<const fence> last_use;
   std::shared_ptr<const fence> last_write;
};

enum class access : uint8_t { read, write };

/// For what must outlast a render scope or an encoder.
struct stream_hooks {
   std::function<void()> scope_ending;
   std::function<void()> batch_ending;
   /// The new encoder has no bindings, and the old one's uploads are gone.
   std::function<void()> batch_started;
};

/// A context's commands, in batches. It gives OpenGL's order to a device that has none: a barrier
/// stands between any two render scopes, transfers or dispatches.
class command_stream {
public:
   command_stream(screen &owner, stream_hooks hooks);
   ~command_stream();

   /// For bindings, queries and the commands of an open render scope.
   gallium::encoder &encoder() { return *recording.encoder; }
   /// Ends any render scope, and orders what follows after all that went before.
   gallium::encoder &outside_scope();
   /// It lasts as long as the batch.
   gallium::upload_space upload(uint64_t bytes);

   bool is_rendering() const { return has_scope; }
   void begin_scope(const gallium::render_scope &scope);
   void end_scope();

   template <typename Resource>
   void use(const std::shared_ptr<Resource> &used, access how = access::read)
   {
      if (used->last_use != recording.end) {
         used->last_use = recording.end;
         recording.kept.push_back(used);
      }
      if (how == access::write && used->last_write != recording.end)
         used->last_write = recording.end;
   }

   /// Counts memory that only this batch keeps alive, so that it is flushed in time.
   void count_garbage(uint64_t bytes) { recording.bytes += bytes; }

   /// Whether the host would have to wait before it reads or writes it.
   bool is_busy(const resource &used, access how) const;
   /// This may flush.
   void wait_for(const resource &used, access how);

   void flush();
   /// Called before each draw or dispatch, so that the device starts early and memory is bounded.
   void flush_if_large();
   void finish();

private:
   struct batch {
      std::unique_ptr<gallium::encoder> encoder;
      std::shared_ptr<fence> end;
      std::vector<std::shared_ptr<resource>> kept;
      uint64_t bytes = 0;
      uint32_t draws = 0;
      bool has_work = false;
   };

   void start_batch();
   void retire_batches();

   screen &owner;
   stream_hooks hooks;
   batch recording;
   std::deque<batch> running;
   std::vector<std::unique_ptr<gallium::encoder>> spare_encoders;
   bool has_scope = false;
};

} // namespace tepui::gl
