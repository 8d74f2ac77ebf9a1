#include "sim/intel/memory.h"

#include "compiler/targets/intel/state/commands.h"
#include "sim/drm/fault.h"

namespace tepui::sim::xe {
namespace {

constexpr const char *client_names[] = {
   "an instruction fetch", "a read of state", "a constant load",
   "the sampler",          "a command",       "the data port",
};

constexpr intel::state_field invalidations[] = {
   intel::pipe_control::invalidates_instructions, intel::pipe_control::invalidates_state,
   intel::pipe_control::invalidates_constants, intel::pipe_control::invalidates_textures};

} // namespace

void barrier_checker::control_pipe(std::span<const uint32_t> words)
{
   using namespace intel::pipe_control;
   // Caches are invalidated as the command is parsed, before its own flush and stall.
   for (size_t cache = 0; cache < seen_by_cache.size(); cache++) {
      if (invalidations[cache].of(words))
         seen_by_cache[cache] = flushed;
   }
   if (flushes_data_port.of(words) || flushes_data_cache.of(words))
      being_flushed = walkers;
   if (stalls_streamer.of(words)) {
      waited_for = walkers;
      flushed = being_flushed;
   }
}

void barrier_checker::check(uint32_t writer, uint64_t address, client who) const
{
   // A walker may race with itself.
   if (writer == walkers && who != client::streamer)
      return;
   const char *missing = nullptr;
   if (writer > waited_for)
      missing = "a stall of the command streamer";
   else if (who != client::data_port && writer > flushed)
      missing = "a flush of the data port, with a stall,";
   else if (who < client::streamer && writer > seen_by_cache[size_t(who)])
      missing = "an invalidation of its cache, after the flush,";
   if (missing)
      fail("{} at {:#x} may miss the write of an earlier walker: {} is missing",
           client_names[size_t(who)], address, missing);
}

void barrier_checker::access(uint64_t address, uint64_t bytes, permission use, client who)
{
   const bool is_recorded = use == may_write && who == client::data_port;
   // A write of part of a word may be of other bytes than the last was.
   const bool is_checked = use != may_write || (address | bytes) % 4 == 0;
   for (uint64_t word = address / 4; word < (address + bytes + 3) / 4; word++) {
      const uint64_t page = word / page_words;
      const auto found = is_recorded ? writers.try_emplace(page).first : writers.find(page);
      if (found == writers.end())
         continue;
      uint32_t &writer = found->second[word % page_words];
      if (is_checked)
         check(writer, 4 * word, who);
      if (use == may_write)
         writer = is_recorded ? walkers : 0;
   }
}

} // namespace tepui::sim::xe
