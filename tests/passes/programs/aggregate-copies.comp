// Whole copies of nested aggregates are values, which later stores to their source leave alone.
// run: 0 7 -> 7 2 1 2 4 3
// run: 1 7 -> 1 7 1 2 4 3
struct Inner {
   float only[1];
};

struct Outer {
   Inner parts[2];
   mat2 turn;
};

void main()
{
   Outer first = Outer(Inner[](Inner(float[](1.0)), Inner(float[](2.0))), mat2(1, 2, 3, 4));
   Outer second = first;
   first.parts[int(given[0])] = Inner(float[](given[1]));
   second.turn = mat2(second.turn[1].yx, second.turn[0]);
   Outer third = second;
   second = first;
   got[0] = second.parts[0].only[0];
   got[1] = second.parts[1].only[0];
   got[2] = third.parts[0].only[0];
   got[3] = third.parts[1].only[0];
   got[4] = third.turn[0][0];
   got[5] = third.turn[0][1];
}
