struct Pair { float first; ivec2 second; };

void main()
{
   float one = n[1];
   put(vec3(one));                              // => 1 1 1
   put(vec4(vec2(one, 2), 3u, true));           // => 1 2 3 1
   put(vec3(one, vec4(2, 3, 4, 5)));            // => 1 2 3
   put(ivec3(one * 2.75, -one * 2.75, false));  // => 2 -2 0
   put(vec3(bvec3(one - 1, one / 8, -n[2])));   // => 0 1 1
   put(float(vec3(one, 2, 3)));                 // => 1

   mat3 m = mat3(one, vec4(2, 3, 4, 5), vec2(6, 7), ivec2(8, 9));
   put(m[0]); put(m[1]); put(m[2]);             // => 1 2 3 4 5 6 7 8 9
   put(vec4(m));                                // => 1 2 3 4
   put(vec4(mat2(m)));                          // => 1 2 4 5
   mat4 wide = mat4(mat2x3(m));
   put(wide[1]); put(wide[2]); put(wide[3]);    // => 4 5 6 0  0 0 1 0  0 0 0 1
   mat3x2 diagonal = mat3x2(one * 5);
   put(diagonal[1]); put(diagonal[2]);          // => 0 5  0 0
   put(vec2(dmat2(m)[1]));                      // => 4 5

   Pair pairs[] = {{n[1], {2, 3}}, Pair(4, ivec2(5)),};
   put(vec4(pairs.length(), pairs[0].first, pairs[0].second));   // => 2 1 2 3
   put(pairs[n[1]].second);                     // => 5 5
   mat2 listed = {{one, 2}, vec2(3, 4)};
   put(listed[1]);                              // => 3 4
   float jagged[][] = {{1, 2, 3}, {4, 5, one}};
   put(vec3(jagged.length(), jagged[0].length(), jagged[1][2]));   // => 2 3 1
   put(float[](7, 8, 9)[n[2]]);                 // => 9
   put(ivec2(m.length(), diagonal[0].length()));   // => 3 2
}
