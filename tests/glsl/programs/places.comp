#extension GL_EXT_scalar_block_layout : require
// Swizzles, elements and members, as targets and in memory.
struct Item { vec3 position; bool is_lit; };
layout(binding = 2, scalar) buffer Scratch {
   vec4 stored;
   layout(row_major) mat2x3 by_rows;
   Item items[2];
   float rest[];
};
shared ivec3 common_to_all;

void rotate(inout vec3 v) { v = v.yzx; }

void main()
{
   vec4 v = vec4(n[1], 2, 3, 4);
   v.wx = v.xw;
   put(v);                       // => 4 2 3 1
   v.zyx.xz += vec2(10, 20);
   put(v);                       // => 24 2 13 1
   v.wzy[n[1]] = 7;
   put(v.wzy[n[2]]); put(v);     // => 2  24 2 7 1
   put((v.yx = vec2(5, 6)).y);   // => 6
   put(v.x.xxx);                 // => 6 6 6
   v[n[3]]++;
   rotate(v.xzw);
   put(v);                       // => 7 5 2 6

   stored = vec4(1, 2, 3, 4);
   stored.wy = stored.xz;
   stored[n[0]] *= 8;
   rotate(stored.zyx);
   put(stored);                  // => 3 8 3 1
   by_rows = mat2x3(1, 2, 3, 4, 5, 6);
   by_rows[n[1]].yz = vec2(8, 9);
   put(by_rows[1]); put(by_rows[0][n[2]]);   // => 4 8 9  3
   items[n[1]] = Item(vec3(1, 2, 3), true);
   Item copies[2] = items;
   put(vec4(copies[1].position, copies[1].is_lit)); put(copies[0].is_lit);   // => 1 2 3 1  0
   // A kilobyte, less 16, 24 and 32 bytes.
   put(rest.length());           // => 238

   common_to_all = ivec3(1, 2, 3);
   put(atomicAdd(common_to_all.y, 5));
   put(common_to_all);           // => 2  1 7 3
}
