#version 460
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_quad : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_shader_subgroup_extended_types_int8 : require
#extension GL_EXT_shader_subgroup_extended_types_int64 : require
#extension GL_EXT_shader_subgroup_extended_types_float16 : require
layout(local_size_x = 32) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

uint next;
#define KEEP(value) results[next++] = uint(value)
#define COMBINE(Op, x) \
   KEEP(subgroup##Op(x)); KEEP(subgroupInclusive##Op(x)); KEEP(subgroupClustered##Op(x, 2)); \
   KEEP(subgroupClustered##Op(x, 8))

void main()
{
   uint lane = gl_SubgroupInvocationID, last = gl_SubgroupSize - 1;
   uint x = inputs[gl_GlobalInvocationID.x];
   next = 128 * gl_GlobalInvocationID.x;
   KEEP(subgroupShuffle(x, x & last));
   KEEP(subgroupShuffleXor(x, 5));
   uint up = subgroupShuffleUp(x, 3), down = subgroupShuffleDown(x, 2);
   KEEP(lane >= 3 ? up : 0);
   KEEP(lane + 2 <= last ? down : 0);
   KEEP(subgroupBroadcast(x, 6));
   KEEP(subgroupQuadBroadcast(x, 2));
   KEEP(subgroupQuadSwapDiagonal(x));
   KEEP(gl_SubgroupEqMask.x ^ gl_SubgroupGeMask.x * 3 ^ gl_SubgroupLtMask.x * 7);
   KEEP(gl_SubgroupID + 16 * gl_NumSubgroups);
   if (x % 3 == 0)
      return;

   COMBINE(Add, x);
   COMBINE(Mul, x | 1);
   COMBINE(Min, int(x));
   COMBINE(Max, x);
   COMBINE(And, x | x >> 3);
   COMBINE(Or, x & x >> 3);
   COMBINE(Xor, x > 0x70000000);
   COMBINE(Add, float(x % 64));
   COMBINE(Max, float16_t(x % 64));
   COMBINE(Mul, float(x % 2 + 1));
   KEEP(subgroupClusteredXor(x, 4));
   COMBINE(Min, int8_t(x));
   KEEP(subgroupAdd(uint64_t(x) * 5) >> 8);
   KEEP(subgroupExclusiveAdd(x));
   KEEP(subgroupExclusiveMin(int(x)));
   KEEP(floatBitsToUint(subgroupExclusiveMax(float(x % 64))));
   KEEP(subgroupAdd(3u));
   KEEP(subgroupElect());
   KEEP(subgroupAll(x % 16 != 1));
   KEEP(subgroupAny(x % 16 == 1));
   KEEP(subgroupAllEqual(x % 3 != 0));
   uvec4 odd = subgroupBallot((x & 1) != 0);
   KEEP(odd.x);
   KEEP(subgroupInverseBallot(odd));
   KEEP(subgroupBallotBitCount(odd) + 32 * subgroupBallotExclusiveBitCount(odd));
   KEEP(subgroupBallotFindMSB(subgroupBallot(true)));

   // Each channel keeps the uniform value of the trip on which it left.
   uint first, trips = 0;
   do {
      first = subgroupBroadcastFirst(x % 5) * 3;
      trips++;
   } while (first != x % 5 * 3);
   KEEP(first + 256 * trips);
}
