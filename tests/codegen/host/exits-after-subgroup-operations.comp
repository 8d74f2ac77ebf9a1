#version 460
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 3) buffer Results { uvec4 results[]; };

// Each of these exits gets a second edge, which is never taken.
void main()
{
   uint id = gl_LocalInvocationIndex;
   uvec4 sum = uvec4(0);
   for (uint outer = 0; outer < 50; outer++) {
      for (uint inner = 0;; inner++) {
         uint value = inputs[(outer + inner + id) % 64] + subgroupBroadcastFirst(inner);
         sum.x += value;
         if (value % 29 == 7) {
            results[id] = sum;
            return;
         }
         if (value % 3 == 0 || inner == 9) {
            sum.y = sum.y * 5 + inner;
            break;
         }
         sum.z++;
      }
      sum.w ^= sum.x;
   }
   results[id] = sum + 1;
}
