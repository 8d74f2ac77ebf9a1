#pragma once

#include <array>

namespace tepui::gl {

using vector4 = std::array<float, 4>;
/// By column.
using matrix4 = std::array<vector4, 4>;

constexpr matrix4 identity_matrix{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}, {0, 0, 0, 1}}};

vector4 transformed(const matrix4 &matrix, const vector4 &vector);
matrix4 product(const matrix4 &left, const matrix4 &right);
matrix4 transposed(const matrix4 &matrix);
/// The identity if it is singular.
matrix4 inverted(const matrix4 &matrix);

} // namespace tepui::gl
