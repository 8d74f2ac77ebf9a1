#include "compiler/targets/cpu/images/cube_faces.h"

namespace tepui::host {
namespace {

enum cube_edge : uint32_t { left_edge, right_edge, top_edge, bottom_edge };

/// What lies past an edge: a face, which of its edges, and whether that runs the other way.
constexpr uint32_t neighbour(uint32_t face, cube_edge edge, bool is_reversed)
{
   return face | edge << 3 | uint32_t(is_reversed) << 5;
}

/// By face, in the order +X, -X, +Y, -Y, +Z, -Z, and by cube_edge.
constexpr uint32_t cube_neighbours[6][4] = {
   {neighbour(4, right_edge, false), neighbour(5, left_edge, false), neighbour(2, right_edge, true),
    neighbour(3, right_edge, false)},
   {neighbour(5, right_edge, false), neighbour(4, left_edge, false), neighbour(2, left_edge, false),
    neighbour(3, left_edge, true)},
   {neighbour(1, top_edge, false), neighbour(0, top_edge, true), neighbour(5, top_edge, true),
    neighbour(4, top_edge, false)},
   {neighbour(1, bottom_edge, true), neighbour(0, bottom_edge, false),
    neighbour(4, bottom_edge, false), neighbour(5, bottom_edge, true)},
   {neighbour(1, right_edge, false), neighbour(0, left_edge, false),
    neighbour(2, bottom_edge, false), neighbour(3, top_edge, false)},
   {neighbour(0, right_edge, false), neighbour(1, left_edge, false), neighbour(2, top_edge, true),
    neighbour(3, bottom_edge, true)},
};

} // namespace

cube_projection::cube_projection(const lanes_list &direction)
{
   const lanes x = abs(direction[0]);
   const lanes y = abs(direction[1]);
   is_z = abs(direction[2]) >= max(x, y);
   is_y = (!is_z) & (y >= x);
   is_negative = select(is_z, direction[2], select(is_y, direction[1], direction[0])) < 0;
   const lanes_list turned = on_face(direction);
   inverse_distance = 1 / turned[2];
   centred = {turned[0] * inverse_distance, turned[1] * inverse_distance};
}

lanes_list cube_projection::on_face(const lanes_list &vector) const
{
   const auto outward = [&](const lanes &value) { return select(is_negative, -value, value); };
   const lanes &x = vector[0];
   const lanes &y = vector[1];
   const lanes &z = vector[2];
   return {select(is_y, x, outward(select(is_z, x, -z))), select(is_y, outward(z), -y),
           outward(select(is_z, z, select(is_y, y, x)))};
}

lanes cube_projection::face() const
{
   const lanes positive = select(is_z, 4U, select(is_y, 2U, 0U));
   return select(is_negative, positive + 1, positive);
}

lanes_list cube_projection::coordinates() const
{
   return {multiply_add(centred[0], 0.5, 0.5), multiply_add(centred[1], 0.5, 0.5)};
}

lanes_list cube_projection::gradient(const lanes_list &of_direction) const
{
   const lanes_list turned = on_face(of_direction);
   const lanes scale = inverse_distance * 0.5;
   return {(turned[0] - centred[0] * turned[2]) * scale,
           (turned[1] - centred[1] * turned[2]) * scale};
}

texel_place cross_cube_edge(const texel_place &place, const lanes &size)
{
   lane_builder &code = *size.code;
   const lanes last = size - 1;
   const lanes is_beside = place.x >= size;
   const lanes is_off = is_beside | (place.y >= size);
   const lanes edge = select(is_beside, uint32_t(left_edge), uint32_t(top_edge)) +
                      select(select(is_beside, place.x, place.y) == size, 1U, 0U);
   const lanes table =
      code.table({reinterpret_cast<const char *>(cube_neighbours), sizeof cube_neighbours});
   const lanes past = code.load(uint32, table, (place.slice * 4 + edge) * 4);
   const auto has = [&](uint32_t bits) { return (past & bits) != 0; };

   lanes along = clamp(select(is_beside, place.y, place.x).as(int32), 0, last.as(int32)).as(uint32);
   along = select(has(neighbour(0, left_edge, true)), last - along, along);
   const lanes across = select(has(neighbour(0, right_edge, false)), last, 0);
   const lanes is_row = has(neighbour(0, top_edge, false));
   return {select(is_off, select(is_row, along, across), place.x),
           select(is_off, select(is_row, across, along), place.y),
           select(is_off, past & 7, place.slice)};
}

} // namespace tepui::host
