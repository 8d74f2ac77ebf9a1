#include "compiler/spirv/writer/expressions.h"

namespace tepui::spirv_output {
namespace {

using namespace spv;

Capability subgroup_capability(opcode op)
{
   if (op == opcode::subgroup_elect)
      return CapabilityGroupNonUniform;
   if (op <= opcode::subgroup_all_equal)
      return CapabilityGroupNonUniformVote;
   if (op <= opcode::ballot_find_msb)
      return CapabilityGroupNonUniformBallot;
   if (op <= opcode::subgroup_shuffle_xor)
      return CapabilityGroupNonUniformShuffle;
   return op <= opcode::subgroup_shuffle_down ? CapabilityGroupNonUniformShuffleRelative
                                              : CapabilityGroupNonUniformQuad;
}

} // namespace

spirv_id expression_writer::subgroup_operation(const ir_expression &node)
{
   if (info(node.op).payload == payload_kind::reduction)
      return subgroup_reduction(node);

   // Before SPIR-V 1.3, two extensions have the votes and the ballots of OpenGL.
   const spirv_operation *old =
      module.is_at_least(1, 3)
         ? nullptr
         : find_spirv_operation(node.op, base_type::boolean, spirv_form::core);
   word_list operands(module.memory, 4);
   if (old) {
      module.require(node.op <= opcode::subgroup_all_equal ? CapabilitySubgroupVoteKHR
                                                           : CapabilitySubgroupBallotKHR);
   } else if (node.op == opcode::subgroup_broadcast || node.op == opcode::quad_broadcast) {
      return subgroup_broadcast(node);
   } else {
      module.require(subgroup_capability(node.op));
      operands.add(scope(memory_scope::subgroup));
   }

   const std::optional<GroupOperation> count = to_spirv(spirv_ballot_counts, node.op);
   if (count)
      operands.add(*count);
   if (node.operand_count > 0)
      operands.add(value(*node.operand(0)));
   if (node.operand_count > 1)
      operands.add(value_as(*node.operand(1), base_type::uint32));

   Op op = OpGroupNonUniformBallotBitCount;
   if (node.op == opcode::quad_swap) {
      op = OpGroupNonUniformQuadSwap;
      operands.add(types.uint_constant(uint32_t(node.payload.number) - 1));
   } else if (!count) {
      op = Op((old ? old : find_spirv_operation(node.op, base_type::boolean))->instruction);
   }
   return code.perform(op, types.of(node.type), operands);
}

spirv_id expression_writer::subgroup_reduction(const ir_expression &node)
{
   const ir_reduction reduction = node.payload.reduction;
   const bool is_clustered = reduction.cluster_size != 0;
   const spirv_operation *row =
      find_spirv_operation(reduction.operation, node.type->base, spirv_form::reduction);
   if (!row || (is_clustered && node.op != opcode::subgroup_reduce)) {
      module.refuse("SPIR-V has no such '{}' with '{}'", info(node.op).name,
                    info(reduction.operation).name);
   }
   module.require(is_clustered ? CapabilityGroupNonUniformClustered
                               : CapabilityGroupNonUniformArithmetic);

   word_list operands(module.memory, 4);
   operands.add(
      {scope(memory_scope::subgroup),
       is_clustered ? GroupOperationClusteredReduce : *to_spirv(spirv_group_operations, node.op),
       value(*node.operand(0))});
   if (is_clustered)
      operands.add(types.uint_constant(reduction.cluster_size));
   return code.perform(Op(row->instruction), types.of(node.type), operands);
}

/// Before SPIR-V 1.5, a broadcast takes only a constant lane.
spirv_id expression_writer::subgroup_broadcast(const ir_expression &node)
{
   const bool is_quad = node.op == opcode::quad_broadcast;
   const bool is_direct = node.operand(1)->is_constant() || module.is_at_least(1, 5);
   module.require(is_direct || is_quad ? subgroup_capability(node.op)
                                       : CapabilityGroupNonUniformShuffle);
   const spirv_id source = value(*node.operand(0));
   const spirv_id lane = value_as(*node.operand(1), base_type::uint32);
   const auto read = [&](Op op, spirv_id from) {
      return code.perform(op, types.of(node.type), {scope(memory_scope::subgroup), source, from});
   };
   if (!is_quad)
      return read(is_direct ? OpGroupNonUniformBroadcast : OpGroupNonUniformShuffle, lane);
   if (is_direct)
      return read(OpGroupNonUniformQuadBroadcast, lane);

   spirv_id result = read(OpGroupNonUniformQuadBroadcast, types.uint_constant(0));
   for (uint32_t i = 1; i < 4; i++) {
      const spirv_id candidate = types.uint_constant(i);
      const spirv_id matches =
         code.compute(OpIEqual, scalar_type(base_type::boolean), {lane, candidate});
      result = code.compute(OpSelect, node.type,
                            {code.splat(matches, with_base(node.type, base_type::boolean)),
                             read(OpGroupNonUniformQuadBroadcast, candidate), result});
   }
   return result;
}

} // namespace tepui::spirv_output
