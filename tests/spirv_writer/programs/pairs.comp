#version 450
// Operations that SPIR-V has in another shape than the IR.
layout(local_size_x = 4) in;
layout(binding = 0) buffer Given { int given[]; };
layout(binding = 1) buffer Got { int got[]; };

void main()
{
   int id = int(gl_LocalInvocationIndex), at = 16 * id;
   int n = given[id] - 6;
   uint high, low;
   umulExtended(uint(n), 0x90000000u, high, low);
   int signed_high, signed_low;
   imulExtended(n, 0x70000000, signed_high, signed_low);
   float whole;
   float fraction = modf(float(n) * 0.75, whole);
   int exponent;
   float significand = frexp(float(n) + 0.5, exponent);
   got[at++] = int(high);
   got[at++] = signed_high;
   got[at++] = int(fraction * 4.0) + 8 * int(whole);
   got[at++] = int(significand * 16.0) + 32 * exponent;
   got[at++] = int(dot(float(n), 3.0));
   got[at++] = int(dot(2.0 * vec2(n, 1), mat2(1, 2, n, 4) * vec2(3, n) * mat2(n)));
   got[at++] = int(bool(n)) + int(float(n > 0)) + int(uint(double(n + 6)));
   got[at++] = mix(ivec2(1, 2), ivec2(n), bvec2(n > 0)).y;
}
