// A copy keeps its value when one component of its source is overwritten.
// run: 0 9 -> 2 9 1 1
// run: 1 7 -> 4 7 3 3
void main()
{
   vec2 a = vec2(1.0, 2.0);
   if (given[0] != 0.0)
      a = vec2(3.0, 4.0);
   vec2 b = a;
   a.y = given[1];
   got[0] = b.y;
   got[1] = a.y;
   got[2] = b.x;
   got[3] = a.x;
}
