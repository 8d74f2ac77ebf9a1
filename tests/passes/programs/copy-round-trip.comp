// Copying a value to a temporary and back leaves it unchanged.
// run: 0 -> 2 1 2 1
// run: 1 -> 4 3 4 3
void main()
{
   vec2 r = vec2(1.0, 2.0);
   if (given[0] != 0.0)
      r = vec2(3.0, 4.0);
   vec2 copy = r;
   r = copy;
   got[0] = r.y;
   got[1] = r.x;
   got[2] = copy.y;
   got[3] = copy.x;
}
