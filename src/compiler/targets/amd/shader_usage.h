#pragma once

#include "compiler/targets/amd/descriptor_sizes.h"
#include "compiler/targets/amd/metadata.h"

#include <bitset>

namespace tepui::amd {

/// What must be known of a whole shader before its first instruction.
struct shader_usage {
   shader_usage(const ir_shader &shader, const descriptor_layout &layout);

   bool reads(builtin_variable input) const { return builtins[size_t(input)]; }
   bool has(opcode op) const { return operations[size_t(op)]; }
   /// Any from `first` to `last`, in the order of the opcode table.
   bool has_any(opcode first, opcode last) const;

   std::bitset<opcode_count> operations;
   std::bitset<256> builtins;
   std::bitset<descriptor_sets> sets;
   /// The 32-bit words that are read at constant offsets.
   std::bitset<64> push_constant_words;
   /// Some read is not among those.
   bool indexes_push_constants = false;
   bool has_dynamic_buffers = false;
   bool has_located_inputs = false;
   /// Buffers or images, as against shared memory.
   bool writes_memory = false;

private:
   void note(const ir_expression &node, const descriptor_layout &layout);
   void note_push_constants(const ir_expression &place);
};

/// Gives registers from `first` on to the resources and to `for_stage`.
///
/// What does not fit is reached through memory: first the push constants, then the sets.
std::vector<user_data> assign_user_registers(const shader_usage &usage,
                                             std::vector<user_data> for_stage, uint32_t first,
                                             uint32_t available);

} // namespace tepui::amd
