#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 3) buffer Results { uvec4 results[]; };

struct Mixed { bool flag; uint8_t small; uvec3 words; double wide; };

const Mixed table[3] = {
   {true, uint8_t(200), uvec3(1, 2, 3), 4.0lf},
   {false, uint8_t(5), uvec3(6, 7, 8), 9.0lf},
   {true, uint8_t(10), uvec3(11, 12, 13), 14.0lf},
};

void main()
{
   uint id = gl_LocalInvocationIndex;
   Mixed copies[40];
   for (uint i = 0; i < 40; i++)
      copies[i] = table[(inputs[i] + id) % 3];
   copies[id].words.zx = uvec2(id, 77);
   copies[id + 1].words[id % 3] = 99;

   uvec4 sum = uvec4(0);
   for (uint i = 0; i < 40; i++) {
      Mixed one = copies[(i + inputs[id]) % 40];
      sum = sum * 3 + uvec4(one.words, one.flag ? uint(one.small) : uint(one.wide));
   }
   results[id] = sum;
}
