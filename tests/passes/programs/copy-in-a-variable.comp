// The copy is assigned twice, so it stays a variable, and only the timestamp rule keeps it apart
// from its source.
// run: 0 9 -> 2 9 1
// run: 1 7 -> 4 7 3
void main()
{
   vec2 a = vec2(1.0, 2.0);
   vec2 b = vec2(0.0);
   if (given[0] != 0.0)
      a = vec2(3.0, 4.0);
   b = a;
   a.y = given[1];
   got[0] = b.y;
   got[1] = a.y;
   got[2] = b.x;
}
