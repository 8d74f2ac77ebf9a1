#pragma once

#include "compiler/targets/cpu/images/image_memory.h"

namespace tepui::host {

/// Where in any level each lane samples.
struct sample_point {
   /// One for each axis.
   lanes_list coordinates;
   /// The layer, or that of the cube's first face, as a uint32. Either may not exist.
   lanes layer;
   lanes face;
   /// The lanes that take the nearest texel, if only some do.
   lanes is_nearest;
};

/// The texels around a point in one level: one, or two along each axis. Whatever the coordinates,
/// they are inside the level, so lanes that are off need no care.
class footprint {
public:
   footprint(const image_fields &image, const routine_key &key, const routine_arguments &arguments,
             const sample_point &point, const lanes &level);

   /// The format's channels, or the result of the comparison.
   lanes_list filter() const;
   /// One swizzled component of each of four texels, in the order of a gather.
   lanes_list gather(unsigned component) const;

private:
   struct axis_taps {
      /// In uint32. The second exists if the filter is linear.
      lanes index[2];
      /// They exist if the address mode has a border.
      lanes is_border[2];
      /// Of the second.
      lanes weight;
   };

   axis_taps place_taps(unsigned axis, const sample_point &point, const lanes &size,
                        const lanes &extent) const;
   void wrap_repeating(axis_taps &taps, const lanes &first, const lanes &size, bool mirrors) const;
   void wrap_clamped(axis_taps &taps, const lanes &first, const lanes &size, unsigned axis) const;
   void cross_edges(const lanes &size);
   std::vector<lanes_list> read_words() const;
   /// With borders, comparisons and the corners of cubes applied.
   std::vector<lanes_list> read_texels() const;
   lanes border_channel(unsigned channel) const;
   lanes compare(const lanes &depth) const;
   void average_corners(std::vector<lanes_list> &texels) const;
   lanes blend(const lanes &first, const lanes &second, const lanes &weight) const;
   bool can_filter_bytes() const;
   lanes_list filter_bytes() const;

   lane_builder &code;
   const routine_key &key;
   const routine_arguments &arguments;
   const format_info &format;
   const image_level memory;
   const bool is_linear;
   std::vector<axis_taps> axes;
   /// Bit `i` of a texel's number says which of the two it is along axis `i`.
   std::vector<texel_place> places;
   /// By texel, in a seamless cube: it is off its face in both directions.
   lanes_list is_corner;
};

/// Whichever of two values a min or max reduction keeps.
lanes reduced(const filter_state &filter, const lanes &first, const lanes &second);

} // namespace tepui::host
