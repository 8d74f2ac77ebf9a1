#include "compiler/targets/cpu/lane_patterns.h"

#include <algorithm>
#include <bit>

namespace tepui::host {
namespace {

uint32_t lowest_bit(uint32_t value)
{
   return value & -value;
}

} // namespace

lanes lane_patterns::value_of(const lane_pattern &pattern)
{
   const std::span offsets(pattern.offsets.data(), code.width);
   const bool is_uniform = std::ranges::count(offsets, offsets[0]) == std::ssize(offsets);
   const lanes value =
      pattern.base + (is_uniform ? lanes(offsets[0])
                                 : code.per_lane(uint32, [&](unsigned i) { return offsets[i]; }));
   if (!value.known())
      known.try_emplace(value.value, pattern);
   return value;
}

lanes lane_patterns::counting_from(const lanes &first)
{
   lane_pattern pattern{first, first.known() == 0 ? 0 : code.width};
   for (unsigned lane = 0; lane < code.width; lane++)
      pattern.offsets[lane] = lane;
   return value_of(pattern);
}

std::optional<lane_pattern> lane_patterns::find(llvm_value value) const
{
   if (const auto found = known.find(value); found != known.end())
      return found->second;
   if (llvm_builder::is_vector(value))
      return std::nullopt;
   const std::optional<uint64_t> constant = llvm_builder::constant_bits(value);
   if (!constant)
      return lane_pattern{code.wrap(value, uint32)};
   lane_pattern pattern{code.constant(uint32, 0), 0};
   pattern.offsets.fill(uint32_t(*constant));
   return pattern;
}

std::optional<lane_pattern> lane_patterns::scale(lane_pattern pattern, uint32_t factor) const
{
   pattern.base = pattern.base * factor;
   pattern.alignment = lowest_bit(pattern.alignment * factor);
   for (uint32_t &offset : pattern.offsets)
      offset *= factor;
   return pattern;
}

/// Masks and shifts apply to each part, if the parts have no bits in common.
std::optional<lane_pattern> lane_patterns::split_bits(opcode op, lane_pattern pattern,
                                                      uint32_t operand) const
{
   const std::span offsets(pattern.offsets.data(), code.width);
   if (pattern.alignment != 0 && std::ranges::max(offsets) >= pattern.alignment)
      return std::nullopt;
   const bool is_mask = op == opcode::bit_and;
   for (uint32_t &offset : offsets)
      offset = is_mask ? offset & operand : offset >> operand;
   if (pattern.alignment == 0)
      return pattern;
   if (is_mask && operand < pattern.alignment)
      return lane_pattern{code.constant(uint32, 0), 0, pattern.offsets};
   pattern.base = is_mask ? pattern.base & operand : pattern.base >> operand;
   pattern.alignment = is_mask ? pattern.alignment : std::max(pattern.alignment >> operand, 1U);
   return pattern;
}

std::optional<lane_pattern> lane_patterns::with_constant(opcode op, const lane_pattern &pattern,
                                                         uint32_t operand) const
{
   const bool is_power = std::has_single_bit(operand);
   switch (op) {
   case opcode::multiply: return scale(pattern, operand);
   case opcode::shift_left: return scale(pattern, 1U << operand % 32);
   case opcode::bit_and: return split_bits(op, pattern, operand);
   case opcode::shift_right: return split_bits(op, pattern, operand % 32);
   case opcode::divide:
      return is_power ? split_bits(opcode::shift_right, pattern, std::countr_zero(operand))
                      : std::nullopt;
   case opcode::remainder:
      return is_power ? split_bits(opcode::bit_and, pattern, operand - 1) : std::nullopt;
   default: return std::nullopt;
   }
}

uint32_t lane_patterns::stride_of(llvm_value value) const
{
   const auto found = strides.find(value);
   return found == strides.end() ? 0 : found->second;
}

llvm_value lane_patterns::follow_stride(opcode op, llvm_value left, llvm_value right)
{
   const std::optional<uint64_t> constant = llvm_builder::constant_bits(right);
   const lanes value = code.wrap(left, uint32);
   lanes result;
   uint32_t stride = stride_of(left);
   if (constant && (op == opcode::multiply || op == opcode::shift_left)) {
      stride = op == opcode::multiply ? uint32_t(*constant) : 1U << *constant % 32;
      result = value * stride;
      stride *= std::max(stride_of(left), 1U);
   } else if (stride != 0 && op == opcode::add && !llvm_builder::is_vector(right)) {
      result = value + code.wrap(right, uint32);
   }
   if (result.exists())
      strides[result.value] = stride;
   return result.value;
}

llvm_value lane_patterns::apply(opcode op, llvm_value left, llvm_value right)
{
   if (info(op).has(property::commutative) && llvm_builder::constant_bits(left))
      std::swap(left, right);
   std::optional<lane_pattern> result = find(left);
   if (!result)
      return follow_stride(op, left, right);
   if (op == opcode::add || op == opcode::subtract) {
      const std::optional<lane_pattern> other = find(right);
      if (!other)
         return nullptr;
      const bool adds = op == opcode::add;
      if (other->alignment != 0)
         result->base = adds ? result->base + other->base : result->base - other->base;
      result->alignment = lowest_bit(result->alignment | other->alignment);
      for (unsigned i = 0; i < max_lanes; i++)
         result->offsets[i] += adds ? other->offsets[i] : -other->offsets[i];
   } else {
      const std::optional<uint64_t> constant = llvm_builder::constant_bits(right);
      result = constant ? with_constant(op, *result, uint32_t(*constant)) : std::nullopt;
   }
   return result ? value_of(*result).value : nullptr;
}

} // namespace tepui::host
