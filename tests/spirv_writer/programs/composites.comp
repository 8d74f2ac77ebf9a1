#version 450
// Partial writes and reads of vectors, matrices, arrays and structures, as values and in memory.
layout(local_size_x = 4) in;
layout(binding = 0) buffer Given { int given[]; };
layout(binding = 1) buffer Got { int got[]; };

struct Pair { ivec3 v; int list[3]; mat2 m; };
const int table[2][3] = int[2][3](int[3](2, 3, 5), int[3](7, 11, 13));
ivec4 kept = ivec4(1, 2, 3, 4);
int next;

void put(ivec4 v)
{
   for (int i = 0; i < 4; i++)
      got[next++] = v[i];
}

Pair make(int n) { return Pair(ivec3(n, 1, given[n]), int[3](n, 2 * n, 3 * n), mat2(n)); }

void change(inout Pair p, out ivec2 old, int n)
{
   old = p.v.zx;
   p.v.xz = p.v.yx + n;
   n++;
   p.list[1] = n;
}

void main()
{
   int id = int(gl_LocalInvocationIndex);
   next = 64 * id;
   ivec4 a = ivec4(given[id], given[id + 1], given[id + 2], given[id + 3]);
   ivec4 b;
   b.wy = a.xz;
   b.x = 9;
   b.z = a[id];
   put(b);
   put(ivec4(a.w, b.yz, a.x));
   put(ivec4(a.xyz, 1).wzyx);
   kept.yw = b.xw;
   kept[id] += 20;
   put(kept);

   Pair p = make(id);
   ivec2 old;
   for (int i = 0; i < a.x; i++) {
      change(p, old, i);
      if (old.x > 4)
         p.m[1].x += 1.0;
      else
         b.xy += old;
   }
   put(ivec4(p.v, p.list[1]));
   put(ivec4(p.m[0], p.m[1]) + b);
   put(ivec4(table[id & 1][a.y % 3], make(a.z).list[id % 3], (p.m * 2.0)[id & 1]));
}
