#include "gallium/drivers/intel/command_stream.h"

#include "gallium/drivers/intel/zones.h"

#include <algorithm>

namespace tepui::gallium::xe {

using intel::command;

std::span<uint32_t> command_stream::begin(command which, uint32_t count)
{
   words.resize(words.size() + count);
   const std::span added = std::span(words).last(count);
   added[0] = uint32_t(which) | (is_one_word(which) ? 0 : count - 2);
   return added;
}

void command_stream::add(command which, std::initializer_list<uint32_t> body, uint32_t flags)
{
   const std::span added = begin(which, body.size() + 1);
   added[0] |= flags;
   std::ranges::copy(body, added.begin() + 1);
}

void command_stream::stall(intel::pipe_control::written_value value, device_address address)
{
   namespace fields = intel::pipe_control;
   const std::span control = begin(command::pipe_control, fields::words);
   fields::stalls_streamer.set(control, true);
   fields::flushes_data_port.set(control, true);
   fields::flushes_data_cache.set(control, true);
   fields::writes.set(control, value);
   control[fields::address] = low_word(address);
   control[fields::address + 1] = high_word(address);
}

void command_stream::barrier()
{
   namespace fields = intel::pipe_control;
   stall();
   // Caches are dropped when the command is parsed, so that cannot share one with the flush.
   const std::span control = begin(command::pipe_control, fields::words);
   for (const intel::state_field cache :
        {fields::invalidates_state, fields::invalidates_constants, fields::invalidates_textures,
         fields::invalidates_instructions})
      cache.set(control, true);
}

void command_stream::select_pipeline(uint32_t which)
{
   using namespace intel::pipeline_select;
   barrier();
   add(command::pipeline_select, {},
       pipeline(which) | gates_sampler_clock(1) | written(pipeline(~0U) | gates_sampler_clock(1)));
}

void command_stream::set_bases(device_address surface_base)
{
   using namespace intel::state_base_address;
   constexpr uint32_t cached = intel::tiger_lake::write_back_caching;
   // Wa_1607854226: the bases do not change while the compute pipeline is selected.
   constexpr uint32_t graphics = 0;
   select_pipeline(graphics);

   // The division of L3 is one of the two that Tiger Lake allows, in ways.
   using namespace intel::level3_allocation;
   add(command::load_register_immediate,
       {intel::streamer_register::level3_allocation, urb_ways(32) | shared_ways(88)});

   const std::span bases = begin(command::state_base_address, intel::state_base_address::words);
   const std::pair<base, device_address> addresses[] = {
      {general, 0},
      {surface, surface_base},
      {dynamic, zones::samplers.address},
      {indirect, 0},
      {instruction, zones::code.address},
      {bindless_surface, zones::surfaces.address},
      {bindless_sampler, 0},
   };
   for (const auto &[first, address] : addresses) {
      bases[first] = low_word(address) | caching(cached) | is_changed(1);
      bases[first + 1] = high_word(address);
   }
   stateless_caching.set(bases, cached);
   for (const intel::state_field pages : sizes)
      bases[pages.word] = pages(~0U) | is_changed(1);
   last_bindless_surface.set(bases, ~0U);
   select_pipeline(intel::pipeline_select::compute);
}

void command_stream::write(device_address address, uint32_t value)
{
   add(command::store_data, {low_word(address), high_word(address), value});
}

void command_stream::copy_word(device_address source, device_address destination)
{
   add(command::copy_word,
       {low_word(destination), high_word(destination), low_word(source), high_word(source)});
}

void command_stream::wait_for(device_address address, uint32_t value)
{
   using namespace intel::semaphore_wait;
   add(command::semaphore_wait, {value, low_word(address), high_word(address)},
       test(equal) | polls(1));
}

buffer_range command_stream::upload(upload_arena &arena) const
{
   // The streamer fetches this far past the command that it runs.
   constexpr size_t prefetched_bytes = 512;
   const size_t count = (words.size() + 2) & ~size_t(1);
   const upload_space space = arena.allocate(count * 4 + prefetched_bytes);
   auto *const out = reinterpret_cast<uint32_t *>(space.data);
   std::fill(std::ranges::copy(words, out).out, out + count, uint32_t(command::batch_end));
   return {space.address, count * 4};
}

} // namespace tepui::gallium::xe
