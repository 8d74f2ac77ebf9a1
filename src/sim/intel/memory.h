#pragma once

#include "sim/drm/address_space.h"

#include <span>
#include <unordered_map>

namespace tepui::sim::xe {

/// Who reaches memory. The first four read through a cache that must be invalidated.
enum class client : uint8_t {
   instruction_cache,
   state_cache,
   constant_cache,
   sampler,
   streamer,
   data_port,
   /// Atomics, with which walkers may race, and scratch, which each thread has to itself.
   unchecked,
};

/// The simulator has no caches, and ends each walker before the next, so a missing barrier would
/// never show. This remembers which walker of the batch last wrote each word, and faults an access
/// that hardware could do before that write is done, or from a line that is out of date.
class barrier_checker {
public:
   void begin_walker() { walkers++; }
   void control_pipe(std::span<const uint32_t> words);
   void access(uint64_t address, uint64_t bytes, permission use, client who);

private:
   static constexpr uint32_t page_words = 1024;

   void check(uint32_t writer, uint64_t address, client who) const;

   /// Walkers are numbered from 1. The others are the last walker of which each is true.
   uint32_t walkers = 0;
   uint32_t waited_for = 0;
   uint32_t being_flushed = 0;
   uint32_t flushed = 0;
   std::array<uint32_t, size_t(client::streamer)> seen_by_cache{};
   std::unordered_map<uint64_t, std::array<uint32_t, page_words>> writers;
};

struct device_memory {
   std::byte *at(uint64_t address, uint64_t bytes, permission use, client who) const
   {
      std::byte *found = space->at(address, bytes, use);
      if (checker && who != client::unchecked)
         checker->access(address & address_space::address_mask, bytes, use, who);
      return found;
   }

   template <class Value>
   Value read(uint64_t address, client who) const
   {
      Value value;
      std::memcpy(&value, at(address, sizeof(value), may_read, who), sizeof(value));
      return value;
   }

   const address_space *space = nullptr;
   barrier_checker *checker = nullptr;
};

} // namespace tepui::sim::xe
