// A subgroup is one vector.

#include "compiler/targets/cpu/subgroups.h"

#include "compiler/llvm/emit.h"

#include <cmath>

namespace tepui::host {
namespace {

using combiner = std::function<lanes(lanes, lanes)>;

lanes identity_for(lane_builder &code, opcode op, base_type type)
{
   const uint64_t lowest = is_signed(type) ? uint64_t(1) << (bit_size(type) - 1) : 0;
   switch (op) {
   case opcode::multiply: return code.constant(type, 1);
   case opcode::min: return code.constant(type, is_float(type) ? lanes(INFINITY) : lowest - 1);
   case opcode::max: return code.constant(type, is_float(type) ? lanes(-INFINITY) : lowest);
   case opcode::bit_and:
   case opcode::logical_and: return code.constant(type, -1);
   default: return code.constant(type, 0);
   }
}

lanes shifted_up(const lanes &value, unsigned distance, const lanes &filler)
{
   const unsigned width = value.code->width;
   return shuffle(value, filler,
                  [&](unsigned lane) { return lane < distance ? width : lane - distance; });
}

lanes scan(lanes value, const lanes &identity, const combiner &combine)
{
   for (unsigned distance = 1; distance < value.code->width; distance *= 2)
      value = combine(shifted_up(value, distance, identity), value);
   return value;
}

lanes combine_lanes(host_stage &stage, const ir_expression &operation, const lanes &operand)
{
   lane_builder &code = stage.code;
   const auto [op, cluster_size] = operation.payload.reduction;
   const base_type type = operand.type;
   // Among floats, a minimum or maximum must prefer a number.
   const opcode step = !is_float(type)     ? op
                       : op == opcode::min ? opcode::min_number
                       : op == opcode::max ? opcode::max_number
                                           : op;
   const combiner combine = [&](const lanes &left, const lanes &right) {
      return code.wrap(emit_arithmetic(stage, step, type, {left.value, right.value}), type);
   };

   const lanes identity = identity_for(code, op, type);
   lanes value = select(stage.active_lanes(), operand, identity).spread();
   if (operation.op == opcode::subgroup_exclusive_scan)
      value = shifted_up(value, 1, identity);
   if (operation.op != opcode::subgroup_reduce)
      return scan(value, identity, combine);
   if (cluster_size == 0)
      return reduce(value, combine);
   for (unsigned distance = 1; distance < std::min<unsigned>(cluster_size, code.width);
        distance *= 2)
      value = combine(value, shuffle(value, [&](unsigned lane) { return lane ^ distance; }));
   return value;
}

/// The lane that a shuffle reads, for any kind of number.
template <typename Number>
Number source_lane(opcode op, const Number &lane, const Number &operand)
{
   switch (op) {
   case opcode::subgroup_shuffle_xor: return lane ^ operand;
   case opcode::subgroup_shuffle_up: return lane - operand;
   case opcode::subgroup_shuffle_down: return lane + operand;
   case opcode::quad_broadcast: return (lane & ~3U) | (operand & 3U);
   default: return operand;
   }
}

lanes exchange_lanes(host_stage &stage, const ir_expression &operation, const lanes &value,
                     const lanes &operand)
{
   const opcode op = operation.op;
   switch (op) {
   case opcode::subgroup_broadcast_first: return stage.first_active(value);
   case opcode::subgroup_broadcast: return value.at(stage.first_active(operand));
   case opcode::quad_swap:
      return shuffle(value, [&](unsigned lane) { return lane ^ operation.payload.number; });
   case opcode::subgroup_reduce:
   case opcode::subgroup_inclusive_scan:
   case opcode::subgroup_exclusive_scan: return combine_lanes(stage, operation, value);
   default: break;
   }
   const std::optional<uint64_t> known = operand.known();
   if (!known)
      return permute(value, source_lane(op, stage.code.lane_index(), operand));
   return shuffle(value, [&](unsigned lane) {
      return source_lane(op, lane, unsigned(*known)) % stage.code.width;
   });
}

} // namespace

lanes running_sum(const lanes &value)
{
   return scan(value.spread(), 0,
               [](const lanes &left, const lanes &right) { return left + right; });
}

components emit_subgroup_operation(host_stage &stage, const ir_expression &operation,
                                   std::span<const components> operands)
{
   lane_builder &code = stage.code;
   const lanes active = stage.active_lanes();
   const auto operand = [&](unsigned index, unsigned component = 0) {
      return code.wrap(operands[index][component], operation.operand(index)->type->base);
   };
   llvm_value zero = code.build.word(0);
   switch (operation.op) {
   case opcode::subgroup_elect: {
      const lanes bits = bits_of(active);
      return {code.mask_of(bits & -bits).value};
   }
   case opcode::subgroup_all: return {(!any(active & !operand(0))).value};
   case opcode::subgroup_any: return {any(active & operand(0)).value};
   case opcode::subgroup_ballot: return {bits_of(active & operand(0)).value, zero, zero, zero};
   case opcode::subgroup_inverse_ballot: return {code.mask_of(operand(0)).value};
   case opcode::subgroup_all_equal: {
      lanes differs = code.constant(boolean, false);
      for (unsigned i = 0; i < operands[0].size(); i++)
         differs = differs | (operand(0, i) != stage.first_active(operand(0, i)));
      return {(!any(active & differs)).value};
   }
   default: break;
   }

   const lanes lane = operands.size() > 1 ? operand(1).to(uint32) : lanes();
   components result;
   for (unsigned i = 0; i < operands[0].size(); i++)
      result.push_back(exchange_lanes(stage, operation, operand(0, i), lane).value);
   return result;
}

} // namespace tepui::host
