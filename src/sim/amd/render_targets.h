#pragma once

#include "sim/amd/register_file.h"
#include "sim/amd/surface.h"

namespace tepui::sim::navi {

/// The depth block: the depth, stencil and bounds tests, and their writes.
class depth_block {
public:
   depth_block(const register_file &registers, const memory_port &memory);

   /// Takes the layer for `place.slice`. Returns whether the sample passes.
   bool test(texel_place place, float depth, bool is_front_facing,
             std::optional<uint32_t> exported_stencil) const;

private:
   const register_file &registers;
   memory_port memory;
   std::optional<surface> depths;
   std::optional<surface> stencils;
   uint32_t control;
   uint32_t view;
};

/// The colour block: blending, logic operations and masked writes, for one target.
class color_target {
public:
   color_target(const register_file &registers, const memory_port &memory, uint32_t index);

   bool is_written() const { return image.format && channel_mask != 0; }
   /// Takes the layer for `place.slice`.
   void write(texel_place place, texel_value color, const texel_value &second_color) const;

private:
   texel_value blend(texel_value source, texel_value second, const texel_value &stored) const;

   memory_port memory;
   surface image;
   uint32_t view = 0;
   /// Which component each stored channel is.
   std::array<uint8_t, 4> components{};
   uint32_t channel_mask = 0;
   uint32_t blend_control = 0;
   bool clamps = false;
   bool has_opaque_destination = false;
   texel_value constants{};
   uint32_t logic_operation = 0;
};

} // namespace tepui::sim::navi
