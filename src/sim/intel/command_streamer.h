#pragma once

#include "sim/intel/draw_state.h"
#include "sim/intel/walker.h"

namespace tepui::sim::xe {

constexpr uint32_t timestamp_hertz = 19'200'000;

uint64_t timestamp_now();

/// The render engine of one kernel context, whose state lasts from one batch to the next.
class command_streamer {
public:
   void run_batch(const address_space &resident, uint64_t start);

private:
   using command_words = std::span<const uint32_t>;

   void execute(command which, command_words words);
   void execute_register_command(command which, command_words words);
   void execute_media_command(command which, command_words words);
   void start_batch(command_words words);
   void set_predicate(command_words words);
   void calculate(command_words words);
   void wait_for_semaphore(command_words words);
   void control_pipe(command_words words);
   void set_bases(command_words words);
   std::vector<uint32_t> read_words(uint64_t address, size_t count) const;
   void write_words(uint64_t address, command_words words) const;
   uint32_t read_register(uint32_t offset) const;
   uint64_t wide_register(uint32_t offset) const;

   device_memory memory;
   barrier_checker barriers;
   /// Of the next command; empty once the batch has ended.
   std::optional<uint64_t> position;
   std::optional<uint64_t> return_address;
   std::map<uint32_t, uint32_t> registers;
   state_heaps heaps;
   media_state media;
   draw_state graphics;
   bool is_compute_selected = false;
   /// A walker has started since the streamer last stalled.
   bool is_busy = false;
};

} // namespace tepui::sim::xe
