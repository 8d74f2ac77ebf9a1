#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_quad : require
// from: 1.3
layout(local_size_x = 4) in;
layout(binding = 0) buffer Given { int given[]; };
layout(binding = 1) buffer Got { int got[]; };
shared uint total;

void main()
{
   int id = int(gl_LocalInvocationIndex);
   int n = given[id];
   if (id == 0)
      total = 0u;
   barrier();
   atomicAdd(total, uint(n));
   atomicMin(got[0], -n);
   atomicOr(got[1], 1 << n);
   atomicCompSwap(got[2 + id], id & 1, 77);
   barrier();
   got[8] = int(total) + got.length();
   got[12 + id] = subgroupExclusiveAdd(n);
   got[16 + id] = subgroupBroadcast(n, 2u) + subgroupQuadSwapVertical(n) * 16;
   got[20 + id] = int(subgroupBallotInclusiveBitCount(subgroupBallot(n > 4))) + int(subgroupAll(n < 13));
}
