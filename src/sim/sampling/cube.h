#pragma once

#include <array>
#include <cmath>
#include <cstdint>

namespace tepui::sim {

using vector3 = std::array<float, 3>;

/// Where each face's major axis, s and t point.
struct face_axes {
   vector3 major, s, t;
};

constexpr face_axes cube_faces[] = {
   {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}, {{-1, 0, 0}, {0, 0, 1}, {0, -1, 0}},
   {{0, 1, 0}, {1, 0, 0}, {0, 0, 1}},   {{0, -1, 0}, {1, 0, 0}, {0, 0, -1}},
   {{0, 0, 1}, {1, 0, 0}, {0, -1, 0}},  {{0, 0, -1}, {-1, 0, 0}, {0, -1, 0}},
};

inline uint32_t cube_face_of(const vector3 &direction)
{
   const auto [x, y, z] = direction;
   const unsigned axis = std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y) ? 2
                         : std::abs(y) >= std::abs(x)                             ? 1
                                                                                  : 0;
   return 2 * axis + (direction[axis] < 0);
}

/// The direction of a point on a face, with s and t from -1 to 1.
inline vector3 cube_direction(uint32_t face, float s, float t)
{
   const face_axes &axes = cube_faces[face];
   vector3 direction;
   for (unsigned i = 0; i < 3; i++)
      direction[i] = axes.major[i] + s * axes.s[i] + t * axes.t[i];
   return direction;
}

/// The point of a direction on a face's plane, with s and t from 0 to 1 on the face.
inline vector3 onto_cube_face(uint32_t face, const vector3 &direction)
{
   const face_axes &axes = cube_faces[face];
   const auto along = [&](const vector3 &axis) {
      return axis[0] * direction[0] + axis[1] * direction[1] + axis[2] * direction[2];
   };
   return {(along(axes.s) / along(axes.major) + 1) / 2,
           (along(axes.t) / along(axes.major) + 1) / 2};
}

} // namespace tepui::sim
