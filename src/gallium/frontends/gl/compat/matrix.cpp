#include "gallium/frontends/gl/compat/matrix.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tepui::gl {

vector4 transformed(const matrix4 &matrix, const vector4 &vector)
{
   vector4 result{};
   for (unsigned column = 0; column < 4; column++) {
      for (unsigned row = 0; row < 4; row++)
         result[row] += matrix[column][row] * vector[column];
   }
   return result;
}

matrix4 product(const matrix4 &left, const matrix4 &right)
{
   matrix4 result;
   for (unsigned column = 0; column < 4; column++)
      result[column] = transformed(left, right[column]);
   return result;
}

matrix4 transposed(const matrix4 &matrix)
{
   matrix4 result;
   for (unsigned column = 0; column < 4; column++) {
      for (unsigned row = 0; row < 4; row++)
         result[column][row] = matrix[row][column];
   }
   return result;
}

/// Gauss-Jordan elimination on the columns, with partial pivoting.
matrix4 inverted(const matrix4 &matrix)
{
   std::array<std::array<double, 8>, 4> work{};
   for (unsigned column = 0; column < 4; column++) {
      std::copy(matrix[column].begin(), matrix[column].end(), work[column].begin());
      work[column][4 + column] = 1;
   }
   for (unsigned step = 0; step < 4; step++) {
      for (unsigned other = step + 1; other < 4; other++) {
         if (std::abs(work[other][step]) > std::abs(work[step][step]))
            std::swap(work[other], work[step]);
      }
      const double pivot = work[step][step];
      if (pivot == 0)
         return identity_matrix;
      for (double &element : work[step])
         element /= pivot;
      for (unsigned other = 0; other < 4; other++) {
         const double factor = other == step ? 0 : work[other][step];
         for (unsigned i = 0; i < 8; i++)
            work[other][i] -= factor * work[step][i];
      }
   }
   matrix4 result;
   for (unsigned column = 0; column < 4; column++)
      std::copy(work[column].begin() + 4, work[column].end(), result[column].begin());
   return result;
}

} // namespace tepui::gl
