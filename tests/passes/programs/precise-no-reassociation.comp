// 2^24 + 1 rounds back to 2^24, so adding 1 twice is not adding 2.
// run: 16777216 -> 16777216 16777216 16777216
// run: 1 -> 3 3 3
struct Pair {
   precise float exact;
   float loose;
};

float twice(float x)
{
   float once = x + 1.0;
   return once + 1.0;
}

void main()
{
   precise float direct = (given[0] + 1.0) + 1.0;
   precise float called = twice(given[0]);
   Pair pair = Pair((given[0] + 1.0) + 1.0, 0.0);
   got[0] = direct;
   got[1] = called;
   got[2] = pair.exact;
}
