#version 450
layout(local_size_x = 4, local_size_x_id = 2) in;
layout(constant_id = 1) const bool special_bool = true;
layout(std430, binding = 3) buffer Results { uvec4 results[]; };
struct Pair { uvec2 low; float high; };
void main() {
   float[3] numbers = special_bool ? float[3](4.0, 0.0, 8.0) : float[3](1.0, 7.0, 0.0);
   Pair pair = !special_bool ? Pair(uvec2(1, 2), 3.0) : Pair(uvec2(4, 5), 6.0);
   uint id = gl_GlobalInvocationID.x;
   results[id] = uvec4(numbers[id % 3u], pair.low, pair.high);
}
