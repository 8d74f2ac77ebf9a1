#version 460
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_scalar_block_layout : require

layout(binding = 1) buffer Outputs { float got[]; };
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Item { vec3 position; };
layout(buffer_reference, scalar) buffer Items { uint count; mat2x3 frame; vec3 all[]; };
layout(push_constant) uniform Constants { Items items; };

void main()
{
   int index = int(abs(items.all[2].y));
   got[0] = items.all[index].z + items.frame[1][index % 3];
   items.all[index + 1].xz = items.frame[0].zy;
   Item item = Item(items) + 20;
   got[1] = item[-index].position.y;
   got[2] = float(atomicAdd(items.count, 3u) & 0xffu);
}
