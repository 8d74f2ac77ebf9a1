// Arguments are copied in and out, so a callee sees the old global and its own write to it is lost.
// run: 5 0 -> 6 5 11 2
// run: 5 1 -> 6 5 1 12
float total;
int slot;

float bump(inout float x)
{
   x += 1.0;
   float seen = total;
   total = 100.0;
   return seen;
}

void add_ten(inout float x)
{
   slot = 1 - slot;
   x += 10.0;
}

void main()
{
   total = given[0];
   got[1] = bump(total);
   got[0] = total;

   float pair[2] = float[](1.0, 2.0);
   slot = int(given[1]);
   add_ten(pair[slot]);
   got[2] = pair[0];
   got[3] = pair[1];
}
