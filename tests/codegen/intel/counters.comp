#version 460
layout(local_size_x = 24) in;
layout(binding = 0) uniform Inputs { uvec4 inputs[256]; uint trips; };
layout(binding = 1) buffer Results { uint results[]; };

void main()
{
   uint id = gl_GlobalInvocationID.x, x = inputs[id].x, sum = 0;
   // The counters are uniform inside their loops, and differ once channels have left.
   uint outer = trips % 3, inner = 0, stride = 1;
   for (; outer < 9; outer++, stride *= 3) {
      uvec4 row = inputs[outer * 2];
      for (inner = outer; inner < 12; inner += 2) {
         if ((x >> inner) % 4 == 0)
            break;
         if ((x + inner) % 3 == 0)
            continue;
         sum = sum * 5 + row.x + row.w + inputs[inner].y + inputs[200].z;
      }
      sum += inner;
      if ((x + outer) % 5 == 0)
         break;
   }

   // Values that take each other's places.
   uint a = x, b = sum, c = 7;
   for (uint i = 0; i < x % 6; i++) {
      uint old = a;
      a = b;
      if (a % 2 == 0)
         b = c;
      c = old + 1;
   }
   results[8 * id] = sum;
   results[8 * id + 1] = outer;
   results[8 * id + 2] = inner;
   results[8 * id + 3] = stride;
   results[8 * id + 4] = a;
   results[8 * id + 5] = b;
   results[8 * id + 6] = c;
}
