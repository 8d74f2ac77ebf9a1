#pragma once

#include "sim/amd/vector_operations.h"
#include "sim/amd/wave.h"

namespace tepui::sim::navi {

namespace vop {
constexpr descriptor_field src0{0, {0, 9}}, vsrc1{0, {9, 8}}, vdst{0, {17, 8}};
}

namespace vop3 {
constexpr descriptor_field vdst{0, {0, 8}}, abs{0, {8, 3}}, sdst{0, {8, 7}}, op_sel{0, {11, 4}},
   clamp{0, {15}}, omod{1, {27, 2}}, neg{1, {29, 3}};
constexpr descriptor_field sources[] = {{1, {0, 9}}, {1, {9, 9}}, {1, {18, 9}}};
/// VOP3P has these in place of `abs`, the destination's `op_sel`, and `omod`.
constexpr descriptor_field neg_hi = abs, op_sel_hi2{0, {14}}, op_sel_hi01 = omod;
} // namespace vop3

/// The part of a register that SDWA or op_sel picks, numbered as SDWA does.
enum class register_part : uint8_t { byte0, byte1, byte2, byte3, word0, word1, whole };

struct vector_source {
   uint32_t code = 0;
   register_part part = register_part::whole;
   bool extends_sign = false;
   bool is_absolute = false;
   bool is_negated = false;
   /// A half that v_fma_mix takes for a float.
   bool is_widened = false;
};

/// DPP: which lane's first source each lane reads.
struct lane_permutation {
   static constexpr uint8_t no_lane = 0xff;

   std::array<uint8_t, max_lanes> sources;
   lane_mask enabled = ~lane_mask(0);
   bool fetches_inactive = false;
   /// A lane with no source reads 0, and is not just left out.
   bool reads_zero = true;
};

/// Empty for a control that RDNA2 lacks.
std::optional<lane_permutation> decode_dpp16(uint32_t word);
lane_permutation decode_dpp8(uint32_t word, bool fetches_inactive);

/// What SDWA does with the rest of the destination.
enum class unused_bits : uint8_t { zeroed, sign_extended, preserved };

/// Any encoding of a VALU operation, with its modifiers.
struct vector_instruction {
   const vector_operation *operation = nullptr;
   std::array<vector_source, 4> sources;
   uint32_t literal = 0;
   std::optional<lane_permutation> permutation;

   uint32_t destination = 0;
   register_part destination_part = register_part::whole;
   unused_bits rest = unused_bits::preserved;
   /// A float that v_fma_mix stores as a half.
   bool is_narrowed = false;
   /// The SGPR of the carry or the comparison.
   uint32_t flag_destination = operand::vcc;
   /// Of a comparison: the relations that make it true.
   std::optional<uint8_t> true_relations;
   bool clamps = false;
   /// 1 doubles the result, 2 quadruples it and 3 halves it.
   uint8_t output_modifier = 0;

   struct outcome {
      std::array<uint64_t, max_lanes> values;
      lane_mask flags = 0;
      lane_mask lanes = 0;
   };

   outcome compute(const wave &running) const;
   void store(wave &running, const outcome &result) const;
   void operator()(wave &running) const { store(running, compute(running)); }
};

} // namespace tepui::sim::navi
