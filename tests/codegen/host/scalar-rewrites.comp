#version 460
layout(local_size_x = 4) in;
layout(binding = 0) readonly buffer Inputs { uint inputs[]; };
layout(binding = 3) buffer Results { uvec4 results[]; };

// Whole numbers, so that no legal regrouping rounds.
void main()
{
   uint id = gl_LocalInvocationIndex;
   vec3 a = vec3(inputs[id] % 7, inputs[id + 4] % 5, inputs[id + 8] % 9) - 3;
   vec3 b = vec3(inputs[id + 12] % 7, inputs[id + 16] % 5, inputs[id + 20] % 9) - 2;
   float c = float(inputs[id + 24] % 11);
   vec3 scaled = a * vec3(0, 2, -1);
   results[id] = uvec4(ivec4(c - dot(a, b), dot(scaled * 4, b) + c, dot(a * c, b.zxy) - a.y,
                             dot(vec3(lessThan(a, b)), b) + sqrt(vec2(16, c * c)).x));
}
