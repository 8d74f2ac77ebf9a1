#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 3, local_size_y = 5, local_size_z = 2) in;
layout(binding = 0) uniform Inputs { uvec4 inputs[200]; u8vec4 bytes; i16vec2 shorts; int64_t wide; };
layout(binding = 1) buffer Results { uint counts[8]; float sum; uint results[]; };
layout(buffer_reference) buffer Words { uint words[]; };
layout(push_constant) uniform Constants { Words far; };
shared uint histogram[8];
const u64vec2 table[3] = {{1ul << 40, 2}, {3, 4ul << 50}, {5, 6}};

uint next;
#define KEEP(value) results[next++] = uint(value)

void main()
{
   uint index = gl_LocalInvocationIndex, id = 30 * gl_WorkGroupID.x + index;
   uint x = inputs[id].y;
   next = 32 * id;
   KEEP(dot(gl_GlobalInvocationID, vec3(1, 16, 256)));
   KEEP(inputs[3].w + inputs[150].x + uint(bytes.z) + uint(shorts.y) + uint(wide >> 20));
   KEEP(uint(bytes[x % 4]));
   KEEP(table[x % 3][x / 4 % 2] >> 36);

   if (index < 8)
      histogram[index] = 0;
   barrier();
   atomicAdd(histogram[x % 8], 1);
   atomicMax(counts[x % 4], x);
   // The data is the address too.
   atomicAdd(histogram[x % 8], x % 8 * 4);
   atomicXor(far.words[4 + x % 4], x);
   barrier();
   KEEP(histogram[index % 8]);
   if (id == 0)
      sum = 0;
   memoryBarrierBuffer();
   barrier();
   if (gl_WorkGroupID.x == 0)
      atomicAdd(sum, float(x % 16));

   // One array lies before the spills, and one past their reach.
   uint near[40];
   int64_t distant[1100];
   for (uint i = 0; i < 40; i++) {
      near[i] = x * i;
      distant[27 * i + x % 7] = int64_t(x) << i;
   }
   KEEP(near[x % 40]);
   KEEP(distant[27 * (x % 40) + x % 7] >> 16);

   switch (x % 5) {
   case 0: KEEP(1);
   case 3: KEEP(2); break;
   default: KEEP(3);
   }
}
