#pragma once

#include "compiler/targets/amd/packets.h"
#include "sim/amd/hazards.h"

#include <span>

namespace tepui::sim::navi {

/// Tells a hazard_checker what each packet waits for, and which caches it invalidates.
class synchronization {
public:
   void after_packet(amd::pm4::opcode opcode, std::span<const uint32_t> body);

   hazard_checker checker;

private:
   struct release {
      hazard_checker::progress reached;
      bool invalidates_vectors;
   };

   hazard_checker::progress progress_at(uint32_t event) const;

   /// End-of-pipe events that no packet has waited for, by the address that they write.
   std::unordered_map<uint64_t, release> releases;
};

} // namespace tepui::sim::navi
