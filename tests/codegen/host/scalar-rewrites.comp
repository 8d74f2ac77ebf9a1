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
   vec3 flipped = -a;
   float root = sqrt(c * c);
   ivec4 sums = ivec4(c - dot(a, b), dot(scaled * 4, b) + c, dot(a * c, b.zxy) - a.y,
                      a.z - (a.x * b.y - b.x * a.y));
   ivec4 signs = ivec4(dot(flipped, b.yzx) - b.x, flipped.x * flipped.y - flipped.z,
                       (flipped.x * c) * b.z - b.y * (c * a.z), root * -root + sqrt(vec2(16, c)).x);
   results[id] = uvec4(sums + 4096 * signs);
}
