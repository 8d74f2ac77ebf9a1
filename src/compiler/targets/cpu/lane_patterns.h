#pragma once

#include "compiler/ir/opcodes.h"
#include "compiler/targets/cpu/abi.h"
#include "compiler/targets/cpu/lanes.h"
#include "util/hash_map.h"

namespace tepui::host {

/// A 32-bit integer that is a uniform base plus a constant for each lane.
struct lane_pattern {
   lanes base;
   /// A power of two that divides the base; 0 if the base is zero.
   uint32_t alignment = 1;
   std::array<uint32_t, max_lanes> offsets{};
};

/// Follows invocation ids through index arithmetic, so that neighbouring places can be read as one
/// vector, and what all lanes of a row share stays scalar. With 16 lanes:
///
///    i = 16 n + {0, 1, 2, ...}      i * 4 + 8 = 64 n + {8, 12, 16, ...}      i / 16 = n
class lane_patterns {
public:
   explicit lane_patterns(lane_builder &code) : code(code) {}

   /// `first` plus the index of each lane, where `first` is a multiple of their count.
   lanes counting_from(const lanes &first);
   /// Every uniform value has one.
   std::optional<lane_pattern> find(llvm_value value) const;
   /// Of a value with no pattern: the constant that its varying part was last multiplied by, or 0.
   uint32_t stride_of(llvm_value value) const;
   /// Null unless the result has a pattern or a stride.
   llvm_value apply(opcode op, llvm_value left, llvm_value right);

private:
   /// Computes the pattern's value, and remembers it.
   lanes value_of(const lane_pattern &pattern);
   llvm_value follow_stride(opcode op, llvm_value left, llvm_value right);
   std::optional<lane_pattern> scale(lane_pattern pattern, uint32_t factor) const;
   std::optional<lane_pattern> split_bits(opcode op, lane_pattern pattern, uint32_t operand) const;
   std::optional<lane_pattern> with_constant(opcode op, const lane_pattern &pattern,
                                             uint32_t operand) const;

   lane_builder &code;
   hash_map<llvm_value, lane_pattern> known;
   hash_map<llvm_value, uint32_t> strides;
};

} // namespace tepui::host
