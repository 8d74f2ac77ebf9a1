#version 460
#extension GL_KHR_shader_subgroup_ballot : require

layout(local_size_x = 3, local_size_y = 2, local_size_z = 2) in;
layout(binding = 1) buffer Outputs { vec4 got[][3]; };

struct Cell { bool is_set; uvec3 id; };
shared float unused[100];
shared uint total;
shared Cell cells[12];

void main()
{
   uint index = gl_LocalInvocationIndex;
   total = 0;
   cells[index] = Cell(index % 2 == 0, gl_GlobalInvocationID);
   barrier();
   atomicAdd(total, index);
   barrier();
   Cell other = cells[11 - index];

   uint row = index + 12 * gl_WorkGroupID.x;
   // The bits past the subgroup's size must not count.
   uvec4 ballot = subgroupBallot(index % 3 == 1) | uvec4(0x100, 1, 0, 4);
   got[row][0] = vec4(other.id, other.is_set ? total : 0);
   got[row][1] = vec4(subgroupBallotBitCount(ballot), subgroupBallotInclusiveBitCount(ballot),
                      subgroupBallotExclusiveBitCount(ballot), subgroupBallotBitExtract(ballot, index % 8));
   got[row][2] = vec4(subgroupBallotFindLSB(ballot), subgroupBallotFindMSB(ballot), 0, 0);
}
