#pragma once

#include "sim/drm/address_space.h"

#include <optional>
#include <unordered_map>

namespace tepui::sim::navi {

/// Who reaches memory. The first four read through a cache, or ahead of the other packets.
enum class client : uint8_t {
   instruction_cache,
   scalar_cache,
   vector_cache,
   prefetcher,
   /// A shader's atomic, or its access with GLC.
   coherent_shader,
   color_block,
   depth_block,
   dma_engine,
   packet,
   /// Scratch, which each wave has to itself, and what is written at the end of the pipe.
   unchecked,
};

enum class writer : uint8_t { compute, graphics, color_block, depth_block, dma_engine, packet };

/// The simulator has no caches, and ends each packet before the next, so a missing barrier would
/// never show. This remembers which packet of the submission last wrote each word, and faults an
/// access that hardware could do before that write is done, or from a line that is out of date.
/// It does not see a write that overtakes an earlier read.
class hazard_checker {
public:
   /// For each writer, the last packet whose writes are known to be in L2.
   using progress = std::array<uint32_t, 6>;

   void begin_packet(bool is_dispatch);
   void access(uint64_t address, uint64_t bytes, permission use, client who);

   /// What will be done once these writers are, as they stand.
   progress once_done(std::initializer_list<writer> writers) const;
   void wait_for(const progress &reached);
   /// The client now sees all that is done.
   void refresh(client who);

private:
   struct last_write {
      uint32_t packet = 0;
      writer by = writer::packet;
   };
   static constexpr uint32_t page_words = 1024;

   void check(const last_write &write, uint64_t address, permission use, client who) const;
   writer writer_for(client who) const;

   uint32_t packet = 0;
   bool is_in_dispatch = false;
   progress done{};
   /// By client. Empty until the first refresh, as the host may have written anything.
   std::array<std::optional<progress>, 4> seen;
   std::unordered_map<uint64_t, std::array<last_write, page_words>> pages;
};

/// One client's way to memory.
class memory_port {
public:
   /// The checker may be null.
   memory_port(const address_space &space, hazard_checker *checker, client who)
      : space(&space), checker(checker), who(who)
   {
   }

   memory_port as(client other) const { return {*space, checker, other}; }

   std::byte *at(uint64_t address, uint64_t bytes, permission use) const
   {
      std::byte *found = space->at(address, bytes, use);
      if (checker && who != client::unchecked)
         checker->access(address & address_space::address_mask, bytes, use, who);
      return found;
   }

   template <typename Value>
   Value read(uint64_t address) const
   {
      Value value;
      std::memcpy(&value, at(address, sizeof(value), may_read), sizeof(value));
      return value;
   }

   template <typename Value>
   void write(uint64_t address, const Value &value) const
   {
      std::memcpy(at(address, sizeof(value), may_write), &value, sizeof(value));
   }

private:
   const address_space *space;
   hazard_checker *checker;
   client who;
};

} // namespace tepui::sim::navi
