#pragma once

#include "compiler/targets/intel/metadata.h"

#include <bitset>

namespace tepui {
class diagnostics;
}

namespace tepui::intel {

/// What must be known of a whole shader before its first instruction.
struct shader_survey {
   /// Doubles are an error here.
   shader_survey(const ir_shader &shader, const pipeline_state &state,
                 const descriptor_layout &layout, diagnostics &log);

   bool has(opcode op) const { return operations[size_t(op)]; }
   /// Any from `first` to `last`, in the order of the opcode table.
   bool has_any(opcode first, opcode last) const;

   std::bitset<opcode_count> operations;
   /// In a workgroup, saturating.
   uint32_t invocations = 1;
   /// It has device addresses, or indexes descriptors dynamically.
   bool computes_places = false;
   /// Something that compares the pixels of a quad comes after a discard.
   bool derives_after_discard = false;
   /// It needs a message that has no SIMD16 form, and cannot be sent in halves.
   bool needs_simd8 = false;
   std::vector<pushed_range> pushed;
};

} // namespace tepui::intel
