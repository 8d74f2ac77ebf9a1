#pragma once

#include "compiler/targets/intel/isa/instruction.h"

namespace tepui::sim::xe {

/// Checks software scoreboarding. The interpreter finishes each instruction at once, so this keeps
/// what hardware might still be doing to each register, and faults a use that has not waited for
/// it.
class scoreboard {
public:
   /// These are tracked like general registers.
   static constexpr unsigned address_register = intel::general_registers;
   static constexpr unsigned control_register = address_register + 1;

   /// Does the instruction's waits. Its reads and writes follow.
   void begin(const intel::instruction &in, bool waits);
   void wait_for_tokens(uint32_t tokens, bool for_destinations);
   /// If it is `late`, an unordered instruction reads the register after it has been issued.
   void read(unsigned number, bool is_late = true);
   void write(unsigned number);
   void end();

private:
   /// Ordered instructions are numbered from 1.
   struct use {
      uint64_t written_by = 0;
      uint64_t read_by = 0;
      uint16_t writing_tokens = 0;
      uint16_t reading_tokens = 0;
   };

   void require_ordered(uint64_t earlier, unsigned number, const char *what) const;

   std::array<use, control_register + 1> uses{};
   uint64_t current = 1;
   uint64_t completed = 0;
   uint16_t busy_tokens = 0;
   /// The bit of the current instruction's token, if it sets one.
   uint16_t own_token = 0;
   bool is_unordered = false;
   bool is_counted = false;
};

} // namespace tepui::sim::xe
