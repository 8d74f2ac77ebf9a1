// Arrays of more than 32 elements are compared in a loop.

struct Row { vec2 cells[33]; int tag; };
layout(binding = 2) buffer Scratch { int stored[40]; };

#define TEN(v) v, v, v, v, v, v, v, v, v, v
const int zeros[40] = int[](TEN(0), TEN(0), TEN(0), TEN(0));
const int ones[40] = int[](TEN(1), TEN(1), TEN(1), TEN(1));
const bool folded = zeros != ones;

void main()
{
   put(folded);                              // => 1
   put(stored == zeros);                     // => 1
   stored[n[39]] = 1;
   put(vec2(stored == zeros, stored != zeros));   // => 0 1

   int a[40] = zeros;
   a[0] = n[1];
   put(a == zeros);                          // => 0
   // The left side is read before the right side writes it.
   put(a == (a = ones));                     // => 0
   put(n[0] > 0 && a == ones);               // => 0
   put(n[1] > 0 && a == ones);               // => 1

   int trips = 0;
   do
      a[trips++] = 0;
   while (a != zeros);
   put(trips);                               // => 40

   Row rows[33], others[33];
   for (int i = 0; i < n[33]; i++) {
      rows[i].tag = i;
      for (int j = 0; j < n[33]; j++)
         rows[i].cells[j] = vec2(i, j);
   }
   others = rows;
   put(rows == others);                      // => 1
   others[32].cells[32].y = 0;
   put(vec2(rows == others, rows[31] == others[31]));   // => 0 1
}
