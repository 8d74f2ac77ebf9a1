#version 460
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 3) buffer Results { uvec4 results[]; };

// All the terms come before their sum, which is then moved up among them.
void main()
{
   uint id = gl_LocalInvocationIndex;
   uvec2 terms[12];
   for (uint i = 0; i < 12; i++) {
      uint value = inputs[id + i];
      terms[i] = uvec2(value * 3, value >> 2);
      if (value % 2 == 0)
         terms[i] += uvec2(inputs[value % 64], i);
      for (uint step = 0; i == 7 && step < value % 4; step++)
         terms[i].x ^= terms[i].y + step;
   }
   uvec4 sum = uvec4(0);
   for (uint i = 0; i < 12; i++)
      sum = sum * 5 + uvec4(terms[i], terms[i].x * terms[i].y, terms[i].x - terms[i].y);
   results[id] = sum;
}
