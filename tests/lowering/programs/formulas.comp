#version 460
layout(binding = 1) buffer Outputs { float got[]; };
int next = 0;
void put(float value) { got[next++] = value; }
void put(vec4 value) { for (int i = 0; i < 4; i++) put(value[i]); }

layout(binding = 0) readonly buffer Inputs { float given[]; };

// Each formula over its range, and relative to its value near 0.
void main()
{
   for (int i = 0; i < 41; i++) {
      float x = given[i];
      float y = given[i + 7];
      float unit = x / 6.25;
      put(vec4(asin(unit), acos(unit), atan(x), atan(y, x)));
      put(1e4 * vec4(asin(unit * 1e-4), atan(x * 1e-4), atan(y * 1e-4, 2.0), 0.0));
      put(vec4(sinh(x), cosh(x), tanh(x * 20.0), tan(unit)));
      put(vec4(asinh(x), acosh(abs(x) + 1.0), atanh(unit * 0.9), exp(x)));
      put(vec4(log(abs(x) + 0.1), pow(abs(x) + 0.1, y), mod(x, 1.75), mod(x, -1.75)));
      float whole;
      put(vec4(sign(x), step(x, y), smoothstep(-2.0, 3.0, x), modf(x, whole)));
      put(vec4(mix(x, y, unit), mix(x, y, 0.25), clamp(x, -1.0, 2.0), fract(x)));

      vec3 a = vec3(x, y, 1.5);
      vec3 n = normalize(vec3(0.5, unit, y));
      put(vec4(cross(a, vec3(y, 2.0, x)), dot(a, a.zxy)));
      put(vec4(reflect(a, n), distance(a, n)));
      put(vec4(refract(normalize(a), n, 1.2), length(a)));
      put(vec4(faceforward(a, n, a.yzx), length(x)));
   }
}
