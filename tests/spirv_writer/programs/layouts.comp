#version 450
// Whole aggregates go between std140, std430 and plain form; the long ones take a loop.
// 1.3 lacks: OpCopyLogical
// -O0 1.4 has: OpCopyLogical
// specialize: 0 5
layout(local_size_x = 1) in;
layout(constant_id = 0) const int count = 2;

struct Plain { ivec2 v; uint list[2]; };
struct Mixed { bool flag; bvec3 flags; Plain inner[2]; };
struct Long { int first; uint list[300]; };

layout(binding = 0, std430) buffer Given { Long long_in; Mixed mixed_in; int sized_in[count]; };
layout(binding = 2, std140) uniform Constants { Mixed mixed; Plain plain; layout(row_major) mat2x3 m; };
layout(binding = 1, std140) buffer Got {
   Mixed mixed_out[2];
   Plain plain_out;
   mat2x3 m_out;
   ivec4 masked;
   Long long_out;
   int sized_out[count];
};

void main()
{
   Mixed local = mixed;
   local.flags.y = !local.flags.y;
   mixed_out[0] = local;
   mixed_out[1] = mixed_in;
   plain_out = plain;
   m_out = m;
   masked.wy = plain.v;
   long_out = long_in;
   for (int i = 0; i < count; i++)
      sized_out[i] = sized_in[i] + 1;
}
