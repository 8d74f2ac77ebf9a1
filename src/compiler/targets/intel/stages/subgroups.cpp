#include "compiler/targets/intel/stages/stage_target.h"

namespace tepui::intel {
namespace {

/// Nothing unless one instruction takes the step.
std::optional<scan_step> step_of(opcode op, base_type base)
{
   if (bit_size(base) != 32)
      return std::nullopt;
   switch (op) {
   case opcode::add: return scan_step::add;
   case opcode::multiply: return is_float(base) ? std::optional(scan_step::multiply) : std::nullopt;
   case opcode::min: return is_signed(base) ? scan_step::signed_min : scan_step::min;
   case opcode::max: return is_signed(base) ? scan_step::signed_max : scan_step::max;
   case opcode::bit_and: return scan_step::bit_and;
   case opcode::bit_or: return scan_step::bit_or;
   case opcode::bit_xor: return scan_step::bit_xor;
   default: return std::nullopt;
   }
}

class channel_emitter {
public:
   explicit channel_emitter(stage_target &target) : target(target), build(target.build) {}

   llvm_value ballot(llvm_value condition)
   {
      return target.call(primitive::ballot, build.i32, {condition}, purity::convergent);
   }

   llvm_value is_set(llvm_value bits)
   {
      return build.compare(comparison::not_equal, bits, build.word(0));
   }
   llvm_value active() { return ballot(build.boolean(true)); }
   llvm_value highest(llvm_value bits)
   {
      return build.subtract(build.word(31), build.call("llvm.ctlz", {bits, build.boolean(false)}));
   }

   /// `bits` moved up to each channel's own.
   llvm_value from_channel(uint32_t bits)
   {
      return build.shift_left(build.word(bits), target.channel_index());
   }
   llvm_value in_subgroup(llvm_value bits) { return build.field(bits, 0, target.simd_width); }

   /// Without a channel, it is the first active one.
   llvm_value read(llvm_value value, llvm_value channel)
   {
      components words = target.to_words(value);
      for (llvm_value &word : words) {
         word = channel
                   ? target.call(primitive::shuffle, build.i32, {word, channel}, purity::convergent)
                   : target.call(primitive::first, build.i32, {word}, purity::convergent);
      }
      return target.from_words(words, build.type_of(value));
   }

   llvm_value read_ballot(opcode op, std::span<const components> operands)
   {
      llvm_value bits = operands[0][0];
      const auto apply = [&](opcode which, llvm_value operand) {
         return emit_arithmetic(target, which, base_type::uint32, {operand});
      };
      switch (op) {
      case opcode::subgroup_inverse_ballot: return is_set(build.bit_and(bits, from_channel(1)));
      case opcode::ballot_bit_extract:
         return is_set(build.bit_and(
            emit_arithmetic(target, opcode::shift_right, base_type::uint32, {bits, operands[1][0]}),
            build.word(1)));
      case opcode::ballot_exclusive_bit_count:
         return apply(opcode::bit_count, build.bit_and(bits, build.bit_not(from_channel(~0U))));
      case opcode::ballot_inclusive_bit_count:
         return apply(opcode::bit_count, build.bit_and(bits, build.bit_not(from_channel(~1U))));
      case opcode::ballot_bit_count: return apply(opcode::bit_count, in_subgroup(bits));
      case opcode::ballot_find_lsb: return apply(opcode::find_lsb, in_subgroup(bits));
      default: return apply(opcode::find_msb, in_subgroup(bits));
      }
   }

   /// What takes more than an instruction for each step is scanned by pointer jumping (Wyllie),
   /// along the list of active channels. That needs no unmasked arithmetic.
   llvm_value combine(const ir_expression &operation, llvm_value value)
   {
      const auto [step, given_size] = operation.payload.reduction;
      const base_type base = operation.type->base;
      const bool is_clustered = given_size && given_size < target.simd_width;
      const uint32_t size = is_clustered ? given_size : target.simd_width;
      llvm_value identity = build.constant(build.type_of(base), reduction_identity(step, base));
      if (const std::optional<scan_step> simple = step_of(step, base); simple && size > 1) {
         const auto kind = uint32_t(operation.op) - uint32_t(opcode::subgroup_reduce);
         return target.call(
            primitive::scan, build.type_of(base),
            {value, identity, build.word(uint32_t(*simple)), build.word(kind), build.word(size)},
            purity::convergent);
      }
      llvm_value members = active();
      if (is_clustered) {
         llvm_value first = build.bit_and(target.channel_index(), build.word(-size));
         members = build.bit_and(members, build.shift_left(build.word((1U << size) - 1), first));
      }
      // -1 for the first of the list.
      llvm_value previous = highest(build.bit_and(members, build.bit_not(from_channel(~0U))));
      const auto exists = [&](llvm_value channel) {
         return build.compare(comparison::not_equal, channel, build.word(~0U));
      };
      llvm_value link = previous;
      for (uint32_t covered = 1; covered < size; covered *= 2) {
         llvm_value both = emit_arithmetic(target, step, base, {read(value, link), value});
         value = build.select(exists(link), both, value);
         link = build.select(exists(link), read(link, link), link);
      }
      if (operation.op == opcode::subgroup_reduce)
         return read(value, highest(members));
      if (operation.op == opcode::subgroup_inclusive_scan)
         return value;
      return build.select(exists(previous), read(value, previous), identity);
   }

   llvm_value exchange(const ir_expression &operation, llvm_value value, llvm_value index)
   {
      llvm_value own = target.channel_index();
      switch (operation.op) {
      case opcode::subgroup_broadcast_first: return read(value, nullptr);
      case opcode::subgroup_broadcast:
      case opcode::subgroup_shuffle: return read(value, index);
      case opcode::subgroup_shuffle_xor: return read(value, build.bit_xor(own, index));
      case opcode::subgroup_shuffle_up: return read(value, build.subtract(own, index));
      case opcode::subgroup_shuffle_down: return read(value, build.add(own, index));
      case opcode::quad_broadcast:
         return read(value,
                     build.bit_or(build.bit_and(own, build.word(~3U)), build.field(index, 0, 2)));
      case opcode::quad_swap:
         return read(value, build.bit_xor(own, build.word(operation.payload.number % 4)));
      default: return combine(operation, value);
      }
   }

private:
   stage_target &target;
   llvm_builder &build;
};

} // namespace

components stage_target::subgroup_operation(const ir_expression &operation,
                                            std::span<const components> operands)
{
   channel_emitter channels(*this);
   if (operation.op >= opcode::subgroup_inverse_ballot && operation.op <= opcode::ballot_find_msb)
      return {channels.read_ballot(operation.op, operands)};

   const auto none = [&](llvm_value condition) {
      return build.compare(comparison::equal, channels.ballot(condition), build.word(0));
   };
   llvm_value zero = build.word(0);
   switch (operation.op) {
   case opcode::subgroup_elect:
      return {build.compare(comparison::equal, channel_index(),
                            build.call("llvm.cttz", {channels.active(), build.boolean(true)}))};
   case opcode::subgroup_any: return {channels.is_set(channels.ballot(operands[0][0]))};
   case opcode::subgroup_all: return {none(build.bit_not(operands[0][0]))};
   case opcode::subgroup_all_equal: {
      llvm_value differs = build.boolean(false);
      for (llvm_value value : operands[0])
         differs = build.bit_or(
            build.compare(comparison::not_equal, value, channels.read(value, nullptr)), differs);
      return {none(differs)};
   }
   case opcode::subgroup_ballot: return {channels.ballot(operands[0][0]), zero, zero, zero};
   default: break;
   }
   components result;
   llvm_value index = operands.size() > 1 ? build.convert(operands[1][0], build.i32) : nullptr;
   for (llvm_value value : operands[0])
      result.push_back(channels.exchange(operation, value, index));
   return result;
}

llvm_value stage_target::subgroup_input(builtin_variable input, uint32_t component)
{
   channel_emitter channels(*this);
   // A stage that must be narrower than was asked for has a subgroup that is never full.
   const uint32_t size = state.wave_size == 16 ? 16 : simd_width;
   llvm_value mask = nullptr;
   switch (input) {
   case builtin_variable::subgroup_size: return build.word(size);
   case builtin_variable::subgroup_invocation_id: return channel_index();
   case builtin_variable::subgroup_eq_mask: mask = channels.from_channel(1); break;
   case builtin_variable::subgroup_ge_mask: mask = channels.from_channel(~0U); break;
   case builtin_variable::subgroup_gt_mask: mask = channels.from_channel(~1U); break;
   case builtin_variable::subgroup_lt_mask: mask = build.bit_not(channels.from_channel(~0U)); break;
   case builtin_variable::subgroup_le_mask: mask = build.bit_not(channels.from_channel(~1U)); break;
   default: return nullptr;
   }
   return component == 0 ? build.field(mask, 0, size) : build.word(0);
}

} // namespace tepui::intel
