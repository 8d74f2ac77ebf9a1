#version 460
layout(binding = 1) buffer Outputs { float got[]; };
int next = 0;
void put(float value) { got[next++] = value; }
void put(vec4 value) { for (int i = 0; i < 4; i++) put(value[i]); }

layout(binding = 0) buffer Inputs {
   mat4 a;
   layout(row_major) mat3x4 b;
   layout(row_major) mat4x2 c[2];
   mat3 d;
   vec4 v;
};

void put(mat4 m) { for (int i = 0; i < 4; i++) put(m[i]); }

void main()
{
   int which = int(v.x > -99.0);
   put(a * v);
   put(v * a);
   put(mat4(a * b));
   put(mat4(c[which] * a * 0.5));
   put(mat4(transpose(b)));
   put(mat4(outerProduct(v.xyz, v.zw)));
   put(vec4(determinant(a + mat4(3)), determinant(d), determinant(mat2(v)), 0));
   put(inverse(a + mat4(30)));
   put(mat4(inverse(d + mat3(20))));
   put(mat4(inverse(mat2(v) + mat2(20))));
   put((a * a)[which + 1]);

   mat4 m = a;
   m = transpose(m);
   m = m * m;
   put(m);

   b[which].zx = v.xy;
   b[2][which] = 7.0;
   c[which] = mat4x2(a);
   c[0][which + 2] = c[1][which].yx;
}
