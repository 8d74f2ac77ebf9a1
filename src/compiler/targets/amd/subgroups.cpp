#include "compiler/targets/amd/stage_target.h"

namespace tepui::amd {
namespace {

/// Controls of the data-parallel primitives, which move values within rows of 16 lanes.
namespace dpp {
constexpr uint32_t identity = 0b11'10'01'00;
constexpr uint32_t swap_neighbours = 0b10'11'00'01;
constexpr uint32_t swap_pairs = 0b01'00'11'10;
constexpr uint32_t shift_row_right = 0x110;
constexpr uint32_t mirror_row = 0x140;
constexpr uint32_t mirror_half_row = 0x141;

constexpr uint32_t all_rows = 0b1111;
constexpr uint32_t odd_rows = 0b1010;
constexpr uint32_t upper_rows = 0b1100;
constexpr uint32_t all_banks = 0b1111;
constexpr unsigned row_lanes = 16;
} // namespace dpp

class lane_emitter {
public:
   explicit lane_emitter(stage_target &target)
      : target(target), build(target.build), mask_type(build.integer_type(target.wave_size))
   {
   }

   llvm_value ballot(llvm_value condition)
   {
      return build.call("llvm.amdgcn.ballot", mask_type, {condition});
   }

   llvm_value any(llvm_value condition)
   {
      return build.compare(comparison::not_equal, ballot(condition), build.constant(mask_type, 0));
   }

   /// Of the 128 bits that the tree has for a ballot.
   llvm_value mask_word(llvm_value mask, unsigned index)
   {
      if (32 * index >= target.wave_size)
         return build.word(0);
      return build.convert(build.shift_right(mask, build.constant(mask_type, 32 * index)),
                           build.i32);
   }

   /// The bits of a mask that are set below each lane's own.
   llvm_value count_below(llvm_value mask)
   {
      llvm_value count = build.call("llvm.amdgcn.mbcnt.lo", {mask_word(mask, 0), build.word(0)});
      if (target.wave_size == 32)
         return count;
      return build.call("llvm.amdgcn.mbcnt.hi", {mask_word(mask, 1), count});
   }

   llvm_value lane() { return count_below(build.constant(mask_type, ~uint64_t(0))); }

   /// `bits` moved up to each lane's own.
   llvm_value from_lane(uint64_t bits)
   {
      return build.shift_left(build.constant(mask_type, bits), build.convert(lane(), mask_type));
   }

   /// What a ballot says of one lane, or of all.
   llvm_value read_ballot(opcode op, std::span<const components> operands)
   {
      const components &words = operands[0];
      llvm_value mask = build.bitcast(
         target.wave_size == 32 ? words[0] : build.gather({words[0], words[1]}), mask_type);
      const auto bit_at = [&](llvm_value index) {
         llvm_value moved =
            emit_arithmetic(target, opcode::shift_right, mask_base(), {mask, index});
         return build.convert(moved, build.i1);
      };
      switch (op) {
      case opcode::subgroup_inverse_ballot: return bit_at(lane());
      case opcode::ballot_bit_extract: return bit_at(operands[1][0]);
      case opcode::ballot_exclusive_bit_count: return count_below(mask);
      case opcode::ballot_inclusive_bit_count:
         return build.add(count_below(mask), build.convert(bit_at(lane()), build.i32));
      case opcode::ballot_bit_count:
         return emit_arithmetic(target, opcode::bit_count, mask_base(), {mask});
      case opcode::ballot_find_lsb:
         return emit_arithmetic(target, opcode::find_lsb, mask_base(), {mask});
      default: return emit_arithmetic(target, opcode::find_msb, mask_base(), {mask});
      }
   }

   /// Lanes exchange 32 bits at a time: `move` gets each word of a value, and of another beside it.
   template <typename Move>
   llvm_value by_words(llvm_value value, llvm_value other, Move &&move)
   {
      llvm_type type = build.type_of(value);
      llvm_type bits = build.integer_type(build.bits_of(type));
      const unsigned count = (build.bits_of(type) + 31) / 32;
      const auto to_words = [&](llvm_value whole) {
         llvm_value wide =
            build.convert(build.bitcast(whole, bits), build.integer_type(32 * count));
         return split_vector(build, build.bitcast(wide, build.vector_type(build.i32, count)),
                             count);
      };
      components words = to_words(value);
      const components others = other ? to_words(other) : words;
      for (unsigned i = 0; i < count; i++)
         words[i] = move(words[i], others[i]);
      llvm_value wide = build.bitcast(build.gather(words), build.integer_type(32 * count));
      return build.bitcast(build.convert(wide, bits), type);
   }

   /// An intrinsic of one word and then `rest`.
   llvm_value on_words(std::string_view name, llvm_value value, value_list rest = {})
   {
      return by_words(value, nullptr, [&](llvm_value word, llvm_value) {
         std::vector<llvm_value> arguments = {word};
         arguments.insert(arguments.end(), rest.begin(), rest.end());
         return build.call(name, arguments);
      });
   }

   llvm_value first_lane(llvm_value value) { return on_words("llvm.amdgcn.readfirstlane", value); }

   llvm_value read_lane(llvm_value value, llvm_value index)
   {
      return on_words("llvm.amdgcn.readlane", value, {index});
   }

   /// A lane with no source, or outside `rows`, gets `otherwise`.
   llvm_value move(llvm_value value, uint32_t control, llvm_value otherwise = nullptr,
                   uint32_t rows = dpp::all_rows)
   {
      return by_words(value, otherwise, [&](llvm_value word, llvm_value fallback) {
         return build.call("llvm.amdgcn.update.dpp",
                           {otherwise ? fallback : build.undefined(build.i32), word,
                            build.word(control), build.word(rows), build.word(dpp::all_banks),
                            build.boolean(!otherwise)});
      });
   }

   /// Helper invocations take part, so that every lane of a quad has a value.
   llvm_value in_whole_quads(llvm_value value)
   {
      const bool has_helpers = target.metadata.stage == hardware_stage::fragment;
      return has_helpers ? on_words("llvm.amdgcn.wqm", value) : value;
   }

   /// Within each 32 lanes.
   llvm_value permute(llvm_value value, llvm_value source)
   {
      llvm_value address = build.shift_left(source, build.word(2));
      return by_words(value, nullptr, [&](llvm_value word, llvm_value) {
         return build.call("llvm.amdgcn.ds.bpermute", {address, word});
      });
   }

   /// RDNA2 cannot permute across the halves of a wave of 64. A loop serves one source at a time,
   /// with every lane staying in it, so that each can still be read.
   llvm_value shuffle(llvm_value value, llvm_value source)
   {
      if (target.wave_size == 32)
         return permute(value, source);
      llvm_value everyone = ballot(build.boolean(true));
      llvm_block before = build.current_block();
      llvm_block head = build.create_block();
      llvm_block after = build.create_block();
      build.branch(head);
      build.enter(head);
      llvm_value waiting = build.phi(mask_type);
      llvm_value so_far = build.phi(build.type_of(value));
      llvm_value next = build.call("llvm.cttz", {waiting, build.boolean(true)});
      llvm_value wanted = read_lane(source, build.convert(next, build.i32));
      llvm_value is_served = build.compare(comparison::equal, source, wanted);
      llvm_value result = build.select(is_served, read_lane(value, wanted), so_far);
      llvm_value left = build.bit_and(waiting, build.bit_not(ballot(is_served)));
      build.add_incoming(waiting, everyone, before);
      build.add_incoming(waiting, left, head);
      build.add_incoming(so_far, value, before);
      build.add_incoming(so_far, result, head);
      build.branch(build.compare(comparison::equal, left, build.constant(mask_type, 0)), after,
                   head);
      build.enter(after);
      return result;
   }

   llvm_value shuffle_xor(llvm_value value, llvm_value mask)
   {
      const uint64_t known = build.constant_bits(mask).value_or(UINT32_MAX);
      if (known < 4)
         return move(value, dpp::identity ^ uint32_t(known) * 0b01'01'01'01);
      llvm_value source = build.bit_xor(lane(), mask);
      return known < 32 ? permute(value, source) : shuffle(value, source);
   }

   llvm_value quad_broadcast(llvm_value value, llvm_value index)
   {
      if (const std::optional<uint64_t> known = build.constant_bits(index))
         return in_whole_quads(move(value, *known % 4 * 0b01'01'01'01));
      llvm_value source =
         build.bit_or(build.bit_and(lane(), build.word(~3U)), build.field(index, 0, 2));
      return in_whole_quads(permute(value, source));
   }

   /// Reductions and scans run in all lanes, with the identity in those that are not active.
   llvm_value combine_lanes(const ir_expression &operation, llvm_value value)
   {
      const base_type base = operation.type->base;
      const ir_reduction reduction = operation.payload.reduction;
      llvm_value identity =
         build.constant(build.type_of(base), reduction_identity(reduction.operation, base));
      const auto combine = [&](llvm_value left, llvm_value right) {
         return emit_arithmetic(target, reduction.operation, base, {left, right});
      };
      value = by_words(value, identity, [&](llvm_value word, llvm_value neutral) {
         return build.call("llvm.amdgcn.set.inactive", {word, neutral});
      });
      if (operation.op == opcode::subgroup_reduce)
         value = reduce(value, reduction.cluster_size, combine);
      else
         value = scan(value, identity, combine);
      if (operation.op == opcode::subgroup_exclusive_scan)
         value = shift_up(value, identity);
      return on_words("llvm.amdgcn.strict.wwm", value);
   }

   llvm_value exchange(const ir_expression &operation, llvm_value value, llvm_value index)
   {
      switch (operation.op) {
      case opcode::subgroup_broadcast: return read_lane(value, first_lane(index));
      case opcode::subgroup_broadcast_first: return first_lane(value);
      case opcode::subgroup_shuffle:
         return build.constant_bits(index) ? read_lane(value, index) : shuffle(value, index);
      case opcode::subgroup_shuffle_xor: return shuffle_xor(value, index);
      case opcode::subgroup_shuffle_up: return shuffle(value, build.subtract(lane(), index));
      case opcode::subgroup_shuffle_down: return shuffle(value, build.add(lane(), index));
      case opcode::quad_broadcast: return quad_broadcast(value, index);
      case opcode::quad_swap:
         return in_whole_quads(shuffle_xor(value, build.word(operation.payload.number % 4)));
      case opcode::subgroup_reduce:
      case opcode::subgroup_inclusive_scan:
      case opcode::subgroup_exclusive_scan: return combine_lanes(operation, value);
      default: target.refuse(fmt::format("'{}'", info(operation.op).name));
      }
   }

private:
   base_type mask_base() const { return integer_base(target.wave_size, false); }

   /// Every lane gets the last of the other row in its 32.
   llvm_value from_other_row(llvm_value value)
   {
      llvm_value all_fifteen = build.word(~0U);
      return by_words(value, nullptr, [&](llvm_value word, llvm_value) {
         return build.call("llvm.amdgcn.permlanex16", {word, word, all_fifteen, all_fifteen,
                                                       build.boolean(false), build.boolean(false)});
      });
   }

   template <typename Combine>
   llvm_value reduce(llvm_value value, unsigned cluster, Combine &&combine)
   {
      cluster = cluster && cluster < target.wave_size ? cluster : target.wave_size;
      unsigned covered = 1;
      for (const uint32_t control :
           {dpp::swap_neighbours, dpp::swap_pairs, dpp::mirror_half_row, dpp::mirror_row}) {
         if (covered >= cluster)
            return value;
         value = combine(value, move(value, control));
         covered *= 2;
      }
      if (cluster > dpp::row_lanes)
         value = combine(value, from_other_row(value));
      if (cluster < target.wave_size)
         return value;
      if (cluster == 64)
         value = combine(value, read_lane(value, build.word(32)));
      return read_lane(value, build.word(0));
   }

   template <typename Combine>
   llvm_value scan(llvm_value value, llvm_value identity, Combine &&combine)
   {
      for (unsigned distance = 1; distance < dpp::row_lanes; distance *= 2)
         value = combine(value, move(value, dpp::shift_row_right + distance, identity));
      value = combine(value, move(from_other_row(value), dpp::identity, identity, dpp::odd_rows));
      if (target.wave_size == 32)
         return value;
      llvm_value lower_half = read_lane(value, build.word(31));
      return combine(value, move(lower_half, dpp::identity, identity, dpp::upper_rows));
   }

   llvm_value shift_up(llvm_value value, llvm_value identity)
   {
      llvm_value shifted = move(value, dpp::shift_row_right + 1, identity);
      for (unsigned first = dpp::row_lanes; first < target.wave_size; first += dpp::row_lanes) {
         llvm_value carried = read_lane(value, build.word(first - 1));
         shifted = by_words(carried, shifted, [&](llvm_value word, llvm_value others) {
            return build.call("llvm.amdgcn.writelane", {word, build.word(first), others});
         });
      }
      return shifted;
   }

   stage_target &target;
   llvm_builder &build;
   llvm_type mask_type;
};

} // namespace

components stage_target::subgroup_operation(const ir_expression &operation,
                                            std::span<const components> operands)
{
   lane_emitter lanes(*this);
   if (operation.op >= opcode::subgroup_inverse_ballot && operation.op <= opcode::ballot_find_msb)
      return {lanes.read_ballot(operation.op, operands)};

   components result;
   switch (operation.op) {
   case opcode::subgroup_elect:
      return {build.compare(comparison::equal, lanes.count_below(lanes.ballot(build.boolean(true))),
                            build.word(0))};
   case opcode::subgroup_any: return {lanes.any(operands[0][0])};
   case opcode::subgroup_all: return {build.bit_not(lanes.any(build.bit_not(operands[0][0])))};
   case opcode::subgroup_all_equal: {
      llvm_value differs = build.boolean(false);
      for (llvm_value value : operands[0])
         differs = build.bit_or(
            build.compare(comparison::not_equal, value, lanes.first_lane(value)), differs);
      return {build.bit_not(lanes.any(differs))};
   }
   case opcode::subgroup_ballot:
      for (llvm_value mask = lanes.ballot(operands[0][0]); result.size() < 4;)
         result.push_back(lanes.mask_word(mask, result.size()));
      return result;
   default:
      llvm_value index = operands.size() > 1 ? build.convert(operands[1][0], build.i32) : nullptr;
      for (llvm_value value : operands[0])
         result.push_back(lanes.exchange(operation, value, index));
      return result;
   }
}

llvm_value stage_target::subgroup_input(builtin_variable input, uint32_t component)
{
   lane_emitter lanes(*this);
   constexpr uint64_t from_here = ~uint64_t(0);
   constexpr uint64_t from_next = from_here << 1;
   llvm_value mask = nullptr;
   switch (input) {
   case builtin_variable::subgroup_size: return build.word(wave_size);
   case builtin_variable::subgroup_invocation_id: return lanes.lane();
   case builtin_variable::subgroup_eq_mask: mask = lanes.from_lane(1); break;
   case builtin_variable::subgroup_ge_mask: mask = lanes.from_lane(from_here); break;
   case builtin_variable::subgroup_gt_mask: mask = lanes.from_lane(from_next); break;
   case builtin_variable::subgroup_lt_mask: mask = build.bit_not(lanes.from_lane(from_here)); break;
   case builtin_variable::subgroup_le_mask: mask = build.bit_not(lanes.from_lane(from_next)); break;
   default: return nullptr;
   }
   return lanes.mask_word(mask, component);
}

llvm_value stage_target::permute_quad(llvm_value value, uint8_t pattern)
{
   return lane_emitter(*this).move(value, pattern);
}

llvm_value stage_target::opaque_true()
{
   return lane_emitter(*this).any(build.boolean(true));
}

} // namespace tepui::amd
