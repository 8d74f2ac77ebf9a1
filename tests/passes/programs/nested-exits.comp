// A return from a switch in two loops, called from a loop's continuing part.
// run: 0 -> 0 0
// run: 2 -> 102 2
// run: 4 -> 1111 4
// run: 9 -> 3322 9
float score(int stop)
{
   float sum = 0.0;
   for (int row = 0; row < 2; row++) {
      for (int column = 0; column < 3; column++) {
         if (row * 3 + column == stop)
            return sum;
         switch (column) {
         case 0:
            sum += 1.0;
            continue;
         default:
            sum += row == 0 ? 1000.0 : 2000.0;
            break;
         case 1:
            sum += 100.0 + float(row) * 100.0;
            if (stop == 2)
               return sum + 1.0;
            sum += row == 0 ? 9.0 : 11.0;
         }
      }
   }
   return sum;
}

void main()
{
   int trips = 0;
   got[0] = 0.0;
   for (; trips < int(given[0]); got[0] = score(trips))
      trips++;
   got[1] = float(trips);
}
