#pragma once

#include "sim/amd/instruction.h"

#include <bit>

namespace tepui::sim::navi {

/// `flag` is the lane's bit of a mask in scalar registers.
enum class value_kind : uint8_t { none, flag, integer, floating };

struct value_type {
   value_kind kind = value_kind::none;
   uint8_t bits = 0;

   bool is_float() const { return kind == value_kind::floating; }
};

/// Each operand's bits are in the low end.
struct lane_inputs {
   std::array<uint64_t, 4> sources;
   uint32_t lane;
   /// Integer results saturate.
   bool clamps;
};

struct lane_result {
   uint64_t bits = 0;
   bool flag = false;
};

/// What a VALU instruction does in one lane, whatever its encoding and modifiers.
struct vector_operation {
   std::string_view name;
   lane_result (*compute)(const lane_inputs &);
   std::array<value_type, 4> sources;
   value_type result;
   bool has_flag_result;
   bool can_saturate;
};

/// Null if it is unknown. Comparisons are not here.
const vector_operation *find_vector_operation(std::string_view name);

/// How two values compare, as one bit of the truth table that a comparison is.
enum relation : uint8_t { is_less = 1, is_equal = 2, is_greater = 4, is_unordered = 8 };
/// Its result's bits are a `relation`. The type is "f32", "u16" and so on.
const vector_operation *find_comparison(std::string_view type);

double half_value(uint64_t bits);
uint16_t half_bits(double value);

// What the scalar unit has too.

constexpr uint64_t reverse_bits(uint64_t value, unsigned bits)
{
   uint64_t result = 0;
   for (unsigned i = 0; i < bits; i++)
      result |= (value >> i & 1) << (bits - 1 - i);
   return result;
}

constexpr int32_t lowest_one(uint64_t value)
{
   return value ? std::countr_zero(value) : -1;
}

constexpr int32_t zeros_above(uint64_t value, unsigned bits)
{
   return value ? std::countl_zero(value) - int32_t(64 - bits) : -1;
}

} // namespace tepui::sim::navi
