// Arrays of more than 32 elements are compared in a loop.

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
}
