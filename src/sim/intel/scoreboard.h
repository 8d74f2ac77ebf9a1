#pragma once

#include "compiler/targets/intel/isa/instruction.h"

namespace tepui::sim::xe {

/// Checks software scoreboarding. The interpreter finishes each instruction at once, so this keeps
/// what hardware might still be doing to each register, and faults a use that has not waited for
/// it. A token covers whole registers, and a distance only the bytes that an instruction touches.
class scoreboard {
public:
   /// These are tracked as if they followed the general registers.
   static constexpr unsigned address_start = intel::general_registers * intel::register_bytes;
   static constexpr unsigned control_start = address_start + intel::register_bytes;

   /// Does the instruction's waits. Its reads and writes follow.
   void begin(const intel::instruction &in, bool waits);
   void wait_for_tokens(uint32_t tokens, bool for_destinations);
   /// The bytes are in one register. If `is_late`, an unordered instruction reads them after it has
   /// been issued.
   void read(unsigned first, unsigned bytes, bool is_late = true);
   void write(unsigned first, unsigned bytes);
   void end();

private:
   static constexpr unsigned tracked_bytes = control_start + intel::register_bytes;
   static constexpr unsigned piece_bytes = 2;

   /// Ordered instructions are numbered from 1.
   struct ordered_use {
      uint32_t written_by = 0;
      uint32_t read_by = 0;
   };
   struct unordered_use {
      uint16_t writing_tokens = 0;
      uint16_t reading_tokens = 0;
   };

   void require_ordered(uint32_t earlier, unsigned byte, const char *what) const;

   std::array<ordered_use, tracked_bytes / piece_bytes> pieces{};
   std::array<unordered_use, tracked_bytes / intel::register_bytes> registers{};
   uint32_t current = 1;
   uint32_t completed = 0;
   uint16_t busy_tokens = 0;
   /// The bit of the current instruction's token, if it sets one.
   uint16_t own_token = 0;
   bool is_unordered = false;
   bool is_counted = false;
};

} // namespace tepui::sim::xe
