#pragma once

#include "sim/amd/vector_operations.h"

#include <algorithm>
#include <limits>
#include <utility>

/// Makes a row of the table of vector operations from a typed function: its parameters and result
/// say how wide each operand is, which modifiers apply, and which are bits of a lane mask.
namespace tepui::sim::navi {

/// A 16-bit float, which is rounded when it becomes a result.
struct half {
   double value;

   half(double value) : value(value) {}
   operator double() const { return value; }
};

/// An integer result that wraps, or with the clamp modifier saturates.
template <typename Integer>
struct unbounded {
   int64_t value;

   unbounded(int64_t value) : value(value) {}
};

/// A result, and a bit for a lane mask.
template <typename Value>
struct flagged {
   Value value;
   bool flag;
};

/// A parameter that is no operand.
struct lane_number {
   uint32_t value;
};

template <typename Value>
struct lane_value {
   static constexpr value_type type{std::is_floating_point_v<Value> ? value_kind::floating
                                                                    : value_kind::integer,
                                    8 * sizeof(Value)};
   using word = std::conditional_t<sizeof(Value) == 8, uint64_t,
                                   std::conditional_t<sizeof(Value) == 4, uint32_t, uint16_t>>;

   static Value from(uint64_t bits, uint32_t) { return std::bit_cast<Value>(word(bits)); }
   static lane_result to(Value value, bool) { return {std::bit_cast<word>(value)}; }
};

template <>
struct lane_value<half> {
   static constexpr value_type type{value_kind::floating, 16};

   static half from(uint64_t bits, uint32_t) { return half_value(bits); }
   static lane_result to(half value, bool) { return {half_bits(value)}; }
};

template <>
struct lane_value<bool> {
   static constexpr value_type type{value_kind::flag, 1};

   static bool from(uint64_t bits, uint32_t) { return bits & 1; }
};

template <>
struct lane_value<lane_number> {
   static constexpr value_type type{};

   static lane_number from(uint64_t, uint32_t lane) { return {lane}; }
};

template <typename Integer>
struct lane_value<unbounded<Integer>> : lane_value<Integer> {
   static constexpr bool can_saturate = true;

   static lane_result to(unbounded<Integer> result, bool clamps)
   {
      using limits = std::numeric_limits<Integer>;
      const int64_t clamped = std::clamp<int64_t>(result.value, limits::min(), limits::max());
      return lane_value<Integer>::to(Integer(clamps ? clamped : result.value), false);
   }
};

template <typename Value>
struct lane_value<flagged<Value>> : lane_value<Value> {
   static constexpr bool has_flag = true;

   static lane_result to(flagged<Value> result, bool clamps)
   {
      return {lane_value<Value>::to(result.value, clamps).bits, result.flag};
   }
};

template <auto Function, typename Result, typename... Parameters>
constexpr vector_operation describe_operation(std::string_view name, Result (*)(Parameters...))
{
   using result = lane_value<Result>;
   const auto compute = [](const lane_inputs &given) {
      return [&]<size_t... Index>(std::index_sequence<Index...>) {
         return result::to(
            Function(lane_value<Parameters>::from(given.sources[Index], given.lane)...),
            given.clamps);
      }(std::index_sequence_for<Parameters...>());
   };
   return {name, compute, {lane_value<Parameters>::type...}, result::type,
           requires {result::has_flag;
}
, requires { result::can_saturate; }
}; // namespace tepui::sim::navi
}

template <auto Function>
constexpr vector_operation operation(std::string_view name)
{
   return describe_operation<Function>(name, +Function);
}

} // namespace tepui::sim::navi
