#pragma once

#include "compiler/machine/program.h"
#include "compiler/targets/intel/isa/instruction.h"

/// A shader between instruction selection and its encoding.
namespace tepui::intel {

/// The machine IR's unit. A uniform value takes one, since a ternary instruction cannot write to
/// an odd word.
constexpr unsigned unit_bytes = 8;
constexpr unsigned units_per_register = register_bytes / unit_bytes;

/// Ballots have this flag to themselves. All else is selected with flag 0, and given one of those
/// below this when it is placed.
constexpr uint8_t ballot_flag = 3;

struct kernel {
   mir::program code;
   /// What `mir::instruction::code` indexes. A general register here has only its offset within a
   /// unit, and a jump has the index of a block as its UIP.
   std::vector<instruction> forms;
   uint8_t simd_width = 8;
   /// Where the spill area starts in scratch memory.
   uint32_t first_spill_register = 0;
};

/// An instruction with its registers. Jumps name blocks until `resolve_jumps`.
struct placed_instruction : instruction {
   source_location location;
   uint32_t live_registers = 0;
   /// Nothing may follow until the reply to this message has come.
   bool is_awaited() const;
};

using placed_block = std::vector<placed_instruction>;

/// Takes a kernel whose registers are allocated. Expands copies and spill code, and adds joins.
std::vector<placed_block> place_instructions(const kernel &allocated);

/// Makes each instruction wait for those that it depends on, as the hardware does not.
void add_dependencies(std::vector<placed_block> &blocks);

placed_block resolve_jumps(std::span<const placed_block> blocks);

} // namespace tepui::intel
