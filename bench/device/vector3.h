#pragma once

#include <cmath>

namespace tepui::bench {

/// For the results that the host works out.
struct vector3 {
   double x = 0;
   double y = 0;
   double z = 0;

   vector3 operator+(vector3 other) const { return {x + other.x, y + other.y, z + other.z}; }
   vector3 operator-(vector3 other) const { return *this + other * -1; }
   vector3 operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
   double dot(vector3 other) const { return x * other.x + y * other.y + z * other.z; }
   double length() const { return std::sqrt(dot(*this)); }
   vector3 normalized() const { return *this * (1 / length()); }
};

} // namespace tepui::bench
