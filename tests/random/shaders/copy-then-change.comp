// A copy keeps the value that its source had, and a round trip of copies ends.
#version 450
layout(local_size_x = 4, local_size_x_id = 2) in;
layout(std430, binding = 3) buffer Results { uvec4 results[]; };
void main() {
   uint id = gl_GlobalInvocationID.x;
   uvec4 a = results[id];
   a.y += id;
   uvec4 b = a;
   a.y = 7u;
   uvec4 t = a;
   a = t;
   results[id] = uvec4(a.xy, b.yz);
}
