#pragma once

#include "sim/amd/synchronization.h"
#include "sim/amd/work.h"

namespace tepui::sim::navi {

/// Runs one submission's PM4 packets, each to its end before the next.
class command_processor {
public:
   /// The count of samples passed outlasts submissions.
   command_processor(const address_space &space, uint64_t &samples_passed);

   /// A fault says which packet it was.
   void run(uint64_t address, uint32_t words, unsigned depth = 0);

private:
   using packet = std::span<const uint32_t>;

   void execute(pm4::opcode opcode, packet body);
   void execute_draw(pm4::opcode opcode, packet body);
   void set_registers(pm4::register_space space, uint32_t offset, packet values);
   void load_registers(pm4::register_space space, packet body);
   void set_predicate(packet body);
   void write_data(packet body);
   void copy_data(packet body);
   void transfer(packet body);
   void wait_for_memory(packet body) const;
   void write_event(packet body);
   void release_memory(packet body);
   void draw_indirect(packet body, bool is_indexed);
   void draw(const draw_call &call, uint32_t initiator);

   synchronization ordering;
   memory_port memory;
   memory_port prefetcher;
   uint64_t &samples_passed;
   register_file registers;
   /// Whether predicated packets run.
   std::optional<bool> condition;
   uint64_t indirect_base = 0;
   uint64_t index_base = 0;
   uint32_t index_count = 0;
   uint32_t instances = 0;
   uint64_t packets_run = 0;
};

} // namespace tepui::sim::navi
