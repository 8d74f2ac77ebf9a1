int classify(int x)
{
   int trail = 0;
   switch (x) {
   case 0:
      int shared_by_cases;
   case 1:
   case 2 - 4:
      shared_by_cases = 1;
      trail += shared_by_cases;
   default:
      trail += 10;
      if (x == 1)
         break;
   case 5u:
      trail += 100;
   }
   return trail;
}

void main()
{
   put(ivec4(classify(n[0]), classify(n[1]), classify(-n[2]), classify(n[5])));   // => 111 11 111 100
   put(classify(n[9]));             // => 110
   switch (n[1]) {}

   int total = 0;
   for (int i = 0, j = n[5]; bool goes_on = i < j; i++, j--)
      total += int(goes_on) * (j - i);
   put(total);                      // => 9

   int left = n[3];
   while (left-- > 0 && (total += 2) < 100) {
      if (left == 1)
         continue;
      put(left);                    // => 2 0
   }
   put(ivec2(left, total));         // => -1 15

   for (int i = 0; i < 20; i += i > 2 ? total++ : 1)
      put(i);                       // => 0 1 2 3 18
   do
      total = 0;
   while (n[0] > 0);
   put(total);                      // => 0

   if (n[0] > 0)
      if (n[1] > 0)
         put(1);
      else
         put(2);

   // A name is in scope after its initializer.
   int x = n[1];
   {
      int x = x + 1, y = x;
      put(ivec2(x, y));             // => 2 2
   }
   put(x);                          // => 1
}
