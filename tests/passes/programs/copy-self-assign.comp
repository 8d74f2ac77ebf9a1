// After a self-assignment, a rebuild of the variable still reads its old component.
// run: 0 -> 1 2
// run: 1 -> 1 4
void main()
{
   vec2 r = vec2(5.0, 2.0);
   if (given[0] != 0.0)
      r = vec2(3.0, 4.0);
   r = r;
   r = vec2(1, r.y);
   got[0] = r.x;
   got[1] = r.y;
}
