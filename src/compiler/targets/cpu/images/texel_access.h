#pragma once

#include "compiler/targets/cpu/images/image_memory.h"

namespace tepui::host {

/// The texels that whole-number coordinates name.
class texel_access {
public:
   texel_access(lane_builder &code, const image_operation &operation, const format_info &format,
                const routine_arguments &arguments);

   /// The lanes whose texels exist.
   const lanes &is_inside() const { return inside; }
   lanes addresses() const { return image.address() + offsets.to(uint64); }
   /// The lanes of each run name neighbours in a row, whether or not those exist.
   lanes is_in_runs() const;

   // Texels are words. The forms for runs take all lanes.

   lanes_list load(const lanes &mask) const;
   void store(const lanes_list &words, const lanes &mask) const;
   lanes_list load_runs() const;
   void store_runs(const lanes_list &words) const;

private:
   /// Calls `part` for each piece of memory of each vector of words, in order.
   void for_each_part(const std::function<void(unsigned vector, unsigned first, unsigned count,
                                               lanes offset)> &part) const;
   base_type element_type() const;

   lane_builder &code;
   const image_fields image;
   const format_info &format;
   const unsigned run;
   lanes level;
   texel_place place;
   lanes inside;
   lanes offsets;
};

} // namespace tepui::host
