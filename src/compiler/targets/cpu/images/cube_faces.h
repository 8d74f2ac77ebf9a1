#pragma once

#include "compiler/targets/cpu/images/image_memory.h"

namespace tepui::host {

/// Vulkan, "Cube Map Face Selection" and the transformations that follow it.
class cube_projection {
public:
   explicit cube_projection(const lanes_list &direction);

   /// A uint32 from 0 to 5.
   lanes face() const;
   /// Two, from 0 to 1.
   lanes_list coordinates() const;
   /// Of the coordinates, from that of the direction.
   lanes_list gradient(const lanes_list &of_direction) const;

private:
   /// The components along the face's two axes and away from the centre.
   lanes_list on_face(const lanes_list &vector) const;

   lanes is_z;
   lanes is_y;
   lanes is_negative;
   lanes inverse_distance;
   /// From -1 to 1.
   lanes_list centred;
};

/// Moves a texel that is one step off its face, which is its slice, to the neighbouring face. One
/// that is off in both directions lands on some texel at that corner.
texel_place cross_cube_edge(const texel_place &place, const lanes &size);

} // namespace tepui::host
