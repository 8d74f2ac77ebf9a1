#pragma once

#include "compiler/targets/amd/packets.h"
#include "gallium/drivers/amd/gpu.h"

#include <bit>

namespace tepui::gallium::rdna {

inline uint32_t float_word(float value)
{
   return std::bit_cast<uint32_t>(value);
}

/// PM4 packets, in host memory.
class command_stream {
public:
   using word_list = std::initializer_list<uint32_t>;

   /// `flags` are bits of the header.
   void packet(amd::pm4::opcode opcode, word_list body, uint32_t flags = 0);
   /// Consecutive registers of any kind. Some ask for an `index`, for the firmware to act on them.
   void set(uint32_t address, std::span<const uint32_t> values, uint32_t index = 0);
   void set(uint32_t address, word_list values) { set(address, std::span(values)); }
   void set(uint32_t address, uint32_t value, uint32_t index = 0)
   {
      set(address, {&value, 1}, index);
   }
   void event(amd::pm4::event::kind kind, uint32_t index);
   /// At once, ahead of work that is under way.
   void write(device_address address, word_list values);
   /// Once all work is through the pipeline.
   void write_at_end(amd::pm4::event::kind kind, amd::pm4::release_mem::data data,
                     device_address address, uint32_t value = 0);
   void wait_for(device_address address, uint32_t value);
   /// These are done only after finish_transfers().
   void copy(device_address source, device_address destination, uint64_t bytes);
   void fill(buffer_range destination, uint32_t word);
   void finish_transfers();

   void append(std::span<const uint32_t> packets)
   {
      words.insert(words.end(), packets.begin(), packets.end());
   }

   std::vector<uint32_t> words;

private:
   void transfer(amd::pm4::dma_data::place from, uint64_t source, buffer_range destination);

   bool is_transferring = false;
};

/// The packets as a chain of indirect buffers; returns the first.
buffer_range upload_commands(upload_arena &arena, std::span<const uint32_t> packets);

} // namespace tepui::gallium::rdna
