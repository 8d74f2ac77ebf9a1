#version 450
// specialize: 0 4294967289
// specialize: 1 1
// specialize: 2 1077936128
// specialize: 3 3
// has: OpSpecConstantOp %int SDiv
// has: BuiltIn WorkgroupSize
layout(local_size_x_id = 3) in;
layout(binding = 0) buffer Given { int given[]; };
layout(binding = 1) buffer Got { int got[]; };
layout(constant_id = 0) const int n = 4;
layout(constant_id = 1) const bool flag = false;
layout(constant_id = 2) const float scale = 0.5;
const uint wrapped = uint(n) >> 28;
const ivec3 three = ivec3(n / 2, flag ? 10 : 20, int(flag)).zxy * 2;
const bool both = flag && bool(n) && three.y < 0;
const int size = int(gl_WorkGroupSize.x) + 1;
shared int cells[size];

void main()
{
   uint id = gl_LocalInvocationIndex;
   cells[id + 1u] = three[id] + given[id];
   barrier();
   got[id] = cells[size - 1 - int(id)];
   got[4] = int(wrapped);
   got[5] = int(both);
   got[6] = int(scale * 4.0);
   got[7] = cells.length();
}
