#include "compiler/ir/interpreter/machine.h"

#include <algorithm>
#include <cmath>

namespace tepui::interpreter {
namespace {

bool ballot_bit(const ir_scalar *ballot, uint64_t index)
{
   return index < 128 && (ballot[index / 32] >> index % 32 & 1);
}

ir_scalar count_ballot_bits(const ir_scalar *ballot, size_t end)
{
   ir_scalar count = 0;
   for (size_t i = 0; i < end; i++)
      count += ballot_bit(ballot, i);
   return count;
}

ir_scalar find_ballot_bit(const ir_scalar *ballot, size_t size, bool finds_highest)
{
   for (size_t i = 0; i < size; i++) {
      const size_t index = finds_highest ? size - 1 - i : i;
      if (ballot_bit(ballot, index))
         return index;
   }
   return UINT32_MAX;
}

ir_scalar identity_of(opcode op, base_type base)
{
   switch (op) {
   case opcode::multiply: return from_double(1, base);
   case opcode::min: return from_double(INFINITY, base);
   case opcode::max: return from_double(-INFINITY, base);
   case opcode::bit_and:
   case opcode::logical_and: return scalar_mask(base);
   default: return 0;
   }
}

/// Combines the values of the running lanes in order.
void reduce_lanes(const ir_expression &operation, std::span<const ir_scalar *const> values,
                  ir_scalar *result)
{
   const opcode op = operation.payload.reduction.operation;
   const ir_type &type = *operation.type;
   std::fill_n(result, type.components, identity_of(op, type.base));
   bool is_first = true;
   for (const ir_scalar *next : values) {
      const ir_scalar *operands[] = {result, next};
      if (next && std::exchange(is_first, false))
         std::copy_n(next, type.components, result);
      else if (next)
         apply(op, operation, operands, result);
   }
}

bool are_equal(const ir_type &type, const ir_scalar *left, const ir_scalar *right)
{
   return std::equal(left, left + type.components, right, [&](ir_scalar a, ir_scalar b) {
      return type.is_float() ? to_double(a, type.base) == to_double(b, type.base) : a == b;
   });
}

size_t first_running(std::span<const ir_scalar *const> values)
{
   return std::ranges::find_if(values, std::identity()) - values.begin();
}

} // namespace

void machine::run_across_lanes(const ir_effect &effect)
{
   static constexpr ir_scalar no_operand = 0;
   const ir_expression &operation = *effect.operation;
   const size_t size = resources.subgroup_size;
   std::vector<const ir_scalar *> values((lanes.size() + size - 1) / size * size);
   each_running([&] {
      values[current] = operation.operand_count ? value(*operation.operand(0)) : &no_operand;
   });
   each_running([&] {
      run_in_subgroup(operation, std::span(values).subspan(current / size * size, size),
                      result_of(effect));
   });
}

/// Of an operation that copies one lane's value. It may be past the end of the subgroup.
uint64_t machine::source_lane(const ir_expression &operation, lane_values values)
{
   const uint64_t self = current % values.size();
   const uint64_t operand = operation.operand_count > 1 ? *value(*operation.operand(1)) : 0;
   switch (operation.op) {
   case opcode::subgroup_broadcast_first: return first_running(values);
   case opcode::subgroup_shuffle_xor: return self ^ operand;
   case opcode::subgroup_shuffle_up: return self - operand;
   case opcode::subgroup_shuffle_down: return self + operand;
   case opcode::quad_broadcast: return operand < 4 ? self / 4 * 4 + operand : values.size();
   case opcode::quad_swap: return self ^ operation.payload.number;
   default: return operand;
   }
}

void machine::run_derivative(const ir_expression &operation, lane_values values, ir_scalar *result)
{
   const size_t self = current % values.size();
   const lane_values quad = values.subspan(self / 4 * 4, 4);
   const bool is_coarse = operation.payload.number == unsigned(derivative_precision::coarse);
   // The step between two lanes of a quad is 1 across and 2 down.
   const auto differentiate = [&](size_t step, ir_scalar *difference) {
      const size_t first = is_coarse ? 0 : self % 4 & ~step;
      const ir_scalar *operands[] = {quad[first + step], quad[first]};
      if (operands[0] && operands[1])
         apply(opcode::subtract, operation, operands, difference);
      else
         fill_undefined(operation.type, difference);
   };
   if (operation.op != opcode::fwidth)
      return differentiate(operation.op == opcode::derivative_x ? 1 : 2, result);

   ir_scalar *const sides[] = {allocate(operation.type), allocate(operation.type)};
   for (size_t i = 0; i < 2; i++) {
      differentiate(i + 1, sides[i]);
      apply(opcode::abs, operation, {&sides[i], 1}, sides[i]);
   }
   apply(opcode::add, operation, {sides, 2}, result);
}

void machine::run_in_subgroup(const ir_expression &operation, lane_values values, ir_scalar *result)
{
   const size_t size = values.size();
   const size_t self = current % size;
   const ir_scalar *own = values[self];
   const auto holds_for_all = [&](auto test) {
      return std::ranges::all_of(values,
                                 [&](const ir_scalar *other) { return !other || test(other); });
   };

   switch (operation.op) {
   case opcode::derivative_x:
   case opcode::derivative_y:
   case opcode::fwidth: run_derivative(operation, values, result); break;
   case opcode::subgroup_elect: *result = self == first_running(values); break;
   case opcode::subgroup_all:
      *result = holds_for_all([](const ir_scalar *other) { return *other != 0; });
      break;
   case opcode::subgroup_any:
      *result = !holds_for_all([](const ir_scalar *other) { return *other == 0; });
      break;
   case opcode::subgroup_all_equal:
      *result = holds_for_all([&](const ir_scalar *other) {
         return are_equal(*operation.operand(0)->type, own, other);
      });
      break;
   case opcode::subgroup_ballot:
      std::fill_n(result, 4, 0);
      for (size_t i = 0; i < size; i++)
         result[i / 32] |= (values[i] ? *values[i] : 0) << i % 32;
      break;
   case opcode::subgroup_inverse_ballot: *result = ballot_bit(own, self); break;
   case opcode::ballot_bit_extract: *result = ballot_bit(own, *value(*operation.operand(1))); break;
   case opcode::ballot_bit_count: *result = count_ballot_bits(own, size); break;
   case opcode::ballot_inclusive_bit_count: *result = count_ballot_bits(own, self + 1); break;
   case opcode::ballot_exclusive_bit_count: *result = count_ballot_bits(own, self); break;
   case opcode::ballot_find_lsb: *result = find_ballot_bit(own, size, false); break;
   case opcode::ballot_find_msb: *result = find_ballot_bit(own, size, true); break;
   case opcode::subgroup_reduce: {
      const size_t asked = operation.payload.reduction.cluster_size;
      const size_t cluster = asked == 0 ? size : asked;
      if (size % cluster != 0)
         fail("a subgroup of {} has no clusters of {}", size, cluster);
      reduce_lanes(operation, values.subspan(self / cluster * cluster, cluster), result);
      break;
   }
   case opcode::subgroup_inclusive_scan:
      reduce_lanes(operation, values.first(self + 1), result);
      break;
   case opcode::subgroup_exclusive_scan: reduce_lanes(operation, values.first(self), result); break;
   default:
      if (const uint64_t source = source_lane(operation, values); source < size && values[source])
         std::copy_n(values[source], operation.type->components, result);
      else
         fill_undefined(operation.type, result);
   }
}

} // namespace tepui::interpreter
