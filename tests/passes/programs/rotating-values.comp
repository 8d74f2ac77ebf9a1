// Each trip reads what the trip before it left, whether or not the loop can be unrolled.
// run: 0 -> 1 2 3 3 5
// run: 1 -> 2 3 1 3 5
// run: 5 -> 3 1 2 3 5
void main()
{
   float a = 1.0, b = 2.0, c = 3.0;
   for (int i = 0; i < int(given[0]); i++) {
      float first = a;
      a = b;
      b = c;
      c = first;
   }
   got[0] = a;
   got[1] = b;
   got[2] = c;

   vec2 fibonacci = vec2(0.0, 1.0);
   for (int i = 0; i < 4; i++)
      fibonacci = vec2(fibonacci.y, fibonacci.x + fibonacci.y);
   got[3] = fibonacci.x;
   got[4] = fibonacci.y;
}
