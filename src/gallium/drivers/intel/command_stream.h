#pragma once

#include "compiler/targets/intel/state/commands.h"
#include "gallium/drivers/common/upload_arena.h"

namespace tepui::gallium::xe {

/// Commands for the render engine, in host memory.
class command_stream {
public:
   /// Stalls write 8 bytes of no meaning at `stall_target`.
   explicit command_stream(device_address stall_target) : stall_target(stall_target) {}

   /// Adds a command of so many words, and returns them for its fields to be set at once.
   std::span<uint32_t> begin(intel::command which, uint32_t count);
   /// `flags` are bits of the first word.
   void add(intel::command which, std::initializer_list<uint32_t> body, uint32_t flags = 0);

   /// Waits for all work, makes its writes visible to the host and to all that follows, and drops
   /// what the read-only caches hold.
   void barrier();
   /// Waits for all work, and then writes 64 bits.
   void stall(intel::pipe_control::written_value value, device_address address);
   void stall() { stall(intel::pipe_control::immediate, stall_target); }
   /// Sets every base address, and leaves the compute pipeline selected. It is a barrier too.
   void set_bases(device_address surface_base);

   // These act at once, ahead of work that is under way.

   void write(device_address address, uint32_t value);
   void copy_word(device_address source, device_address destination);
   void wait_for(device_address address, uint32_t value);

   /// With its end, as a batch.
   buffer_range upload(upload_arena &arena) const;

   std::vector<uint32_t> words;

private:
   void select_pipeline(uint32_t which);

   const device_address stall_target;
};

} // namespace tepui::gallium::xe
