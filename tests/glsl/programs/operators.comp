struct Inner { vec2 v; bool b; };
struct Outer { Inner inner[2]; int i; };

void main()
{
   // `%` is the remainder of a division that rounds towards zero, folded or not.
   put(ivec4(n[7], -n[7], n[7], -n[7]) % ivec4(3, 3, -3, -3));   // => 1 -1 1 -1
   put(ivec4(7, -7, 7, -7) % ivec4(3, 3, -3, -3));               // => 1 -1 1 -1
   put(ivec2(-n[7] / 2, uint(n[7]) % 4u));                       // => -3 3
   put(ivec3(-n[8] >> 1, uint(-n[8]) >> 28, n[3] << 2u));        // => -4 15 12
   put(ivec2(n[1], n[2]) << 3);                                  // => 8 16
   put(ivec4(n[12] & 10, n[12] | 10, n[12] ^ 10, ~n[12]));       // => 8 14 6 -13
   put(n[2] + 3 * 4 - 10 / 5 % 3 << 1);                          // => 24
   put(n[1] | 2 ^ 3 & 4);                                        // => 3
   put(n[1] > 2 || n[1] < 2 ^^ n[1] == 1 && true);               // => 0
   put(n[10] - 3 - 2);                                           // => 5
   put(ivec4(0x1F, 017, 0xFFFFFFFF, 4294967295u == ~0u));        // => 31 15 -1 1
   put(vec4(1e2, .5, 2.5e-1f, 3.lf));                            // => 100 0.5 0.25 3

   // Implicit conversions
   put(n[1] / 2 + n[1] / 2.0);                                   // => 0.5
   put(-n[1] < 1u);                                              // => 0
   put(n[1] > 0 ? n[3] : 0.5);                                   // => 3
   put(float(16777217.0lf - n[1] - 16777215));                   // => 1

   mat2 m = mat2(n[1], 2, 3, 4);
   put(m * vec2(1, 10));                  // => 31 42
   put(vec2(1, 10) * m);                  // => 21 43
   put(vec4(m * m));                      // => 7 10 15 22
   put(vec4(10 - m));                     // => 9 8 7 6
   put(vec4(-m / 2));                     // => -0.5 -1 -1.5 -2
   put(vec4(2 * m++));                    // => 2 4 6 8
   vec2 v = vec2(1, 0);
   v *= m;
   put(v);                                // => 2 4
   put(mat2x3(n[1], 2, 3, 4, 5, 6) * vec2(1, 10));   // => 41 52 63

   Outer a = Outer(Inner[](Inner(v, true), Inner(vec2(0), false)), n[1]);
   Outer b = a;
   put(vec2(a == b, a != b));             // => 1 0
   b.inner[1].v.y = 1;
   put(vec4(a == b, a != b, a.inner[0] == b.inner[0], a.inner == b.inner));   // => 0 1 1 0
   put(vec3(m == m, v != vec2(2, 4), v != vec2(2, 5)));                       // => 1 0 1
   put((n[0] > 0 ? a : b).inner[1].v);    // => 0 1
}
