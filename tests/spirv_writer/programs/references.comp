#version 450
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_buffer_reference_uvec2 : require
// has: OpLoad %int %[0-9]+ Aligned 16
// has: OpLoad %int %[0-9]+ Aligned 4
layout(local_size_x = 1) in;
layout(buffer_reference, buffer_reference_align = 16, std430) buffer Node { int first; int rest[3]; };
layout(push_constant) uniform Start { Node start; };
layout(binding = 0) buffer Given { int given[]; };
layout(binding = 1) buffer Got { int got[]; };

int sum(Node node) { return node.first + node.rest[node.first % 3]; }

void main()
{
   Node node = start;
   for (int i = 0; i < given[0] + 2; i++) {
      got[i] = sum(node);
      node = given[i] > 6 ? node + 1 : Node(uvec2(node) + uvec2(32, 0));
   }
}
