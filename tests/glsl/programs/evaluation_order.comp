// Operands, arguments and indices are evaluated from left to right, once each.
layout(binding = 2) buffer Scratch { int cell; int cells[4]; };

int counter;
int next() { return ++counter; }
int digits(int a, int b, int c) { return a * 100 + b * 10 + c; }
int bump_cell() { cell += 10; return 1; }
void set_to(out int target, int value) { target = value; }
void add_to(inout int target, int value) { target += value; }

void main()
{
   int x = n[3];
   put(x + x++);                    // => 6
   put(x++ + x);                    // => 9
   put(x - (x = 1));                // => 4
   put(digits(x, x++, x));          // => 112
   put(ivec3(x, ++x, x--));         // => 2 3 3
   put((x += 5, x * 2));            // => 14

   counter = n[0];
   put(digits(next(), next(), next()));   // => 123
   put(counter * 10 + next());            // => 34

   int a[4] = int[](10, 20, 30, 40);
   int i = n[0];
   a[i] = ++i;
   put(ivec2(a[0], a[1]));          // => 1 20
   a[i++] += 5;
   put(ivec2(a[1], i));             // => 25 2
   a[i] += i++;
   put(ivec3(a[2], a[3], i));       // => 32 40 3
   a[i--]++;
   put(ivec2(a[3], i));             // => 41 2
   set_to(a[i], i++);
   put(ivec2(a[2], a[3]));          // => 2 41
   add_to(a[i], i--);
   put(ivec2(a[3], a[2]));          // => 44 2

   int grid[2][2] = {{1, 2}, {3, 4}};
   i = n[0];
   put(grid[i][++i]);               // => 2

   cell = n[1];
   put(cell + bump_cell());         // => 2
   put(digits(cell, bump_cell(), cell));   // => 1131
   // A compound assignment reads its target last.
   cell += bump_cell();
   put(cell);                       // => 32
   i = n[1];
   cells[i] += i++;
   put(ivec2(cells[1], cells[2]));  // => 1 0
   put(cell + atomicAdd(cell, 8) + cell);   // => 104

   int p, q;
   p = q = n[7];
   put(ivec2(p, q));                // => 7 7
   put(p + (n[1] > 0 ? p++ : p--) + p);     // => 22
   put(p + int(n[1] > 0 && p++ > 0) + p);   // => 18
}
