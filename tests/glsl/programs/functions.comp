int which(int a, int b) { return 1; }
int which(uint a, float b) { return 2; }
int which(float a, float b) { return 3; }
int which(double a, double b) { return 4; }

int later(int x);
void give(out int x) { x = 7; }
int spoil(int x) { x = 0; return x; }
void swap(inout int a, inout int b) { int t = a; a = b; b = t; }
int[2] both(int x) { return int[](x, -x); }
float sum(const float values[3]) { return values[0] + values[1] + values[2]; }
float halve(int x) { return x / 2; }
// An overload of a built-in leaves the others visible.
float length(int a, int b) { return b - a; }

int first_above(int limit)
{
   for (int i = 0; ; i++) {
      for (int j = 0; j < i; j++) {
         if (i * j > limit)
            return i * 10 + j;
      }
   }
}

int started = n[5];
int doubled = later(started);

void main()
{
   put(ivec4(which(1, 2), which(1u, 2.0), which(1.0, 2), which(1.0, 2.0lf)));   // => 1 2 3 4
   put(ivec2(started, doubled));          // => 5 10
   float converted;
   give(converted);
   put(converted);                        // => 7
   int a = n[1], b = n[2];
   put(spoil(a) + a);                     // => 1
   swap(a, b);
   put(ivec2(a, b));                      // => 2 1
   put(both(a)[n[1]]);                    // => -2
   put(sum(float[](a, b, 0.5)));          // => 3.5
   put(halve(n[5]));                      // => 2
   put(vec2(length(a, 9), length(vec2(3, n[4]))));   // => 7 5
   put(first_above(n[6]));                // => 42
   ivec2 exponents;
   put(frexp(vec2(n[8], 0.75), exponents.yx));
   put(exponents);                        // => 0.5 0.75  0 4
}

int later(int x) { return 2 * x; }
