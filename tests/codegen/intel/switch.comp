#version 460
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 1) buffer Results { uint results[]; };

// The first case takes every channel, so fused threads run the other tests with none, while a
// spilled selector is reloaded for each.
void main()
{
   uint id = gl_GlobalInvocationID.x, selector = inputs[id] / 0xffffffffu;
   uvec4 a = uvec4(inputs[id + 1], inputs[id + 40], inputs[id + 80], inputs[id + 120]);
   uvec4 b = uvec4(inputs[a.x % 99], inputs[a.y % 99], inputs[a.z % 99], inputs[a.w % 99]);
   for (uint i = 0; i < inputs[0] % 4 + 2; i++) {
      a += b.yzwx;
      b ^= a;
   }
   switch (selector) {
   case 0: results[id + 64] = a.x; break;
   case 1: results[id + 128] = a.y; break;
   case 2: results[id + 192] = b.z; break;
   case 3: results[id + 256] = b.w; break;
   }
   a += b;
   results[id] = a.x + a.y + a.z + a.w;
}
