#version 450
// Values that rotate through phis, every kind of exit, and cases that fall through.
layout(local_size_x = 8) in;
layout(binding = 0) buffer Given { int given[]; };
layout(binding = 1) buffer Got { int got[]; };

int search(int from, int wanted)
{
   for (int i = 0; i < 6; i++) {
      for (int j = 0; j < 4; j++) {
         switch (given[from + 4 * i + j] - wanted) {
         case 0: return 10 * i + j;
         case 1: continue;
         case 2: break;
         default: wanted ^= 1;
         }
         if (j > i)
            break;
      }
   }
   return -wanted;
}

void main()
{
   int id = int(gl_LocalInvocationIndex);
   int a = given[id], b = given[id + 8], c = given[id + 16];
   for (int i = 0; i < given[id + 24]; i++) {
      int t = a;
      a = b;
      b = c;
      c = t;
      if (a == 3)
         continue;
      if (b == 7) {
         c += 100;
         break;
      }
      a += i;
   }
   int n = 0;
   do {
      if (++n == 2)
         continue;
      switch (given[id + n]) {
      case 0:
      case 1: a++;
      default: b += a;
      case 5: c -= b; break;
      case 6: break;
      case 7: n++; continue;
      case 8: b = 0;
      }
      c += n;
   } while (n < 5);
   got[4 * id] = a;
   got[4 * id + 1] = b;
   got[4 * id + 2] = c;
   got[4 * id + 3] = search(id, id);
}
