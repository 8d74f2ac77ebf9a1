#include "compiler/targets/amd/cube_coordinates.h"

namespace tepui::amd {
namespace {

/// A direction on the face that it hits (Vulkan 1.3, "Cube Map Face Selection").
struct face_point {
   /// From -0.5 to 0.5.
   llvm_value s;
   llvm_value t;
   /// Twice the major axis, with its sign; and one over the size of that.
   llvm_value major;
   llvm_value scale;
   /// +x, -x, +y, -y, +z, -z, as a float from 0 to 5.
   llvm_value face;
};

/// By the quotient rule on s = sc / 2|ma|: ds = (dsc - 2 s d|ma|) / 2|ma|.
components project_gradient(llvm_builder &build, const face_point &point, const components &change)
{
   const auto number = [&](double value) { return build.real(build.f32, value); };
   llvm_value is_x = build.compare(comparison::less, point.face, number(2));
   llvm_value is_z = build.compare(comparison::less_equal, number(4), point.face);
   llvm_value is_negative = build.compare(comparison::less, point.major, number(0));
   const auto by_axis = [&](llvm_value x, llvm_value y, llvm_value z) {
      return build.select(is_x, x, build.select(is_z, z, y));
   };
   const auto with_sign = [&](llvm_value value) {
      return build.select(is_negative, build.negate(value), value);
   };

   llvm_value down = build.negate(change[1]);
   llvm_value across = with_sign(change[0]);
   llvm_value inwards = with_sign(change[2]);
   llvm_value sc = by_axis(build.negate(inwards), change[0], across);
   llvm_value tc = by_axis(down, inwards, down);
   llvm_value major = build.multiply(by_axis(across, with_sign(change[1]), inwards), number(2));
   return {build.multiply(build.subtract(sc, build.multiply(point.s, major)), point.scale),
           build.multiply(build.subtract(tc, build.multiply(point.t, major)), point.scale)};
}

} // namespace

components project_onto_cube(llvm_builder &build, const components &coordinate,
                             std::span<components> gradients)
{
   const auto on_direction = [&](std::string_view instruction) {
      return build.call(instruction, {coordinate[0], coordinate[1], coordinate[2]});
   };
   face_point point;
   point.major = on_direction("llvm.amdgcn.cubema");
   point.scale = build.call("llvm.amdgcn.rcp", {build.call("llvm.fabs", {point.major})});
   point.s = build.multiply(on_direction("llvm.amdgcn.cubesc"), point.scale);
   point.t = build.multiply(on_direction("llvm.amdgcn.cubetc"), point.scale);
   point.face = on_direction("llvm.amdgcn.cubeid");
   for (components &gradient : gradients) {
      if (!gradient.empty())
         gradient = project_gradient(build, point, gradient);
   }

   llvm_value slice = point.face;
   if (coordinate.size() > 3)
      slice = build.add(build.multiply(coordinate[3], build.real(build.f32, 8)), slice);
   llvm_value middle = build.real(build.f32, 1.5);
   return {build.add(point.s, middle), build.add(point.t, middle), slice};
}

} // namespace tepui::amd
